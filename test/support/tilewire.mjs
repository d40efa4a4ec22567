// Runs the tilewire command.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { PATIENCE, until } from "./wait.mjs";

export const ROOT = resolve(import.meta.dirname, "../..");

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

function binary() {
  if (process.env.TILEWIRE_BINARY) return resolve(process.env.TILEWIRE_BINARY);
  if (!built) {
    const path = join(folder(), "tilewire");
    execFileSync("go", ["build", "-o", path, "./cmd/tilewire"], { cwd: ROOT });
    built = path;
  }
  return built;
}

/** Runs a command that ends by itself. */
export function run(...args) {
  const { error, status, stdout, stderr } = spawnSync(binary(), args, { cwd: folder(), encoding: "utf8", timeout: PATIENCE });
  if (error) throw error;
  return { status, stdout, stderr };
}

/** Starts a server with the given flags. Without `game`, it runs the demo. */
export async function serve(flags = {}) {
  const all = { listen: "127.0.0.1:0", data: folder(), ...flags };
  const child = spawn(binary(), ["serve", ...Object.entries(all).flatMap(([name, value]) => [`--${name}`, value])], { cwd: folder() });
  const output = { stdout: "", stderr: "" };
  for (const stream of Object.keys(output)) child[stream].on("data", (text) => (output[stream] += text));
  process.on("exit", () => child.kill("SIGKILL"));
  await once(child, "spawn");
  const ended = once(child, "close");
  const url = await until(() => {
    if (child.exitCode !== null) throw new Error(`tilewire ended with ${child.exitCode}: ${output.stderr}`);
    return output.stdout.match(/http:\/\/[\d.]+:\d+(?=\D)/)?.[0];
  });
  return {
    url,
    data: all.data,
    async stop() {
      child.kill();
      await ended;
    },
  };
}
