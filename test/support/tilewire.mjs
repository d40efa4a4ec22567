// Runs the tilewire command.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { PATIENCE, until } from "./wait.mjs";

export const ROOT = resolve(import.meta.dirname, "../..");

process.setMaxListeners(0); // each running program has one

let scratch;
let built;

/** Makes a folder that lasts as long as this process. A file's content is text, or a value to write as JSON. */
export function folder(files = {}) {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "tilewire-test-"));
    process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  }
  const path = mkdtempSync(join(scratch, "d"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), typeof content === "string" ? content : JSON.stringify(content, null, 1));
  }
  return path;
}

/** Builds a Go package, and returns the program's path. */
export function build(pkg) {
  const program = join(folder(), basename(pkg));
  execFileSync("go", ["build", "-buildvcs=false", "-o", program, pkg], { cwd: ROOT });
  return program;
}

export function binary() {
  return process.env.TILEWIRE_BINARY ? resolve(process.env.TILEWIRE_BINARY) : (built ??= build("./cmd/tilewire"));
}

/** The command reads every TILEWIRE_ variable as a flag, and this one is only the tests'. */
function environment(extra = {}) {
  return { ...process.env, TILEWIRE_BINARY: undefined, ...extra };
}

/** Runs a command that ends by itself. */
export function run(...args) {
  const { error, status, stdout, stderr } = spawnSync(binary(), args, { cwd: folder(), env: environment(), encoding: "utf8", timeout: PATIENCE });
  if (error) throw error;
  return { status, stdout, stderr };
}

/** Starts a program, which ends with this process at the latest. `output` grows as it prints. */
export function start(program, args = [], env = {}, cwd = folder()) {
  const child = spawn(program, args, { cwd, env: environment(env) });
  const output = { stdout: "", stderr: "" };
  for (const stream of Object.keys(output)) child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  const kill = () => child.kill("SIGKILL");
  process.on("exit", kill);
  let closed = false;
  const ended = new Promise((resolve) => child.on("close", resolve)).finally(() => {
    closed = true;
    process.off("exit", kill);
  });
  child.on("error", (error) => (output.stderr += error.message));
  return {
    child,
    output,
    /** Waits until one of the streams matches a pattern, and returns the match. */
    logged(pattern, streams = ["stdout", "stderr"]) {
      const check = () => {
        const match = streams.map((stream) => output[stream].match(pattern)).find(Boolean);
        if (!match && closed) throw new Error(`${basename(program)} ended with ${child.exitCode}: ${output.stderr}`);
        return match;
      };
      return until(Object.assign(check, { toString: () => `${pattern} in ${output.stdout}${output.stderr}` }));
    },
    /** Resolves to the exit code, which is null if the signal ended it. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const code = await ended;
      if (output.stderr.includes("DATA RACE")) throw new Error(output.stderr);
      return code;
    },
  };
}

/** Starts a server with the given flags; one that is undefined is left out. Without `game` or a `command` to host, it runs the demo. */
export async function serve(flags = {}, { env, cwd, command, binary: program = binary() } = {}) {
  const all = { listen: "127.0.0.1:0", admin: "127.0.0.1:0", data: command ? undefined : folder(), ...flags };
  const args = Object.entries(all).filter(([, value]) => value !== undefined).map(([name, value]) => `--${name}=${value}`);
  const server = start(program, ["serve", ...args, ...(command ? ["--", ...command] : [])], env, cwd);
  const [url] = await server.logged(/(?<!dashboard is at )https?:\/\/[\d.]+:\d+(?=\D)/, ["stdout"]);
  return {
    ...server,
    url,
    data: all.data,
    get adminUrl() {
      return server.output.stdout.match(/its dashboard is at (\S+)\s/)?.[1];
    },
  };
}
