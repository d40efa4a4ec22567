// Builds and runs the Go programs that the server's and the examples' tests talk to.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Returns a folder that is removed when the tests end. */
export function scratch() {
  const folder = mkdtempSync(path.join(tmpdir(), "tilewire-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Builds a Go package, and returns the program's path. */
export function build(pkg) {
  const program = path.join(scratch(), path.basename(pkg));
  execFileSync("go", ["build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, pkg], { cwd: root, stdio: "inherit" });
  return program;
}

/** Starts a program. `logged` waits until all its output so far matches a pattern. */
export function run(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  const exited = once(child, "close");
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  child.once("close", () => process.off("exit", kill));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => child.emit("output", (output += chunk)));
  }
  return {
    async logged(pattern) {
      const failed = exited.then(() => Promise.reject(new Error(`${program} ended:\n${output}`)));
      failed.catch(() => {});
      while (!pattern.test(output)) await Promise.race([once(child, "output"), failed]);
      return output.match(pattern);
    },
    /** Resolves to the exit code. */
    async stop(signal = "SIGKILL") {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}

/** Starts a server, and adds the `url` that it prints. */
export async function serve(program, args = [], env = {}) {
  const server = run(program, args, env);
  const [, url] = await server.logged(/listening on (\S+)\s/);
  return { ...server, url };
}

/** Connects a client, and keeps its events so that `next(name)` misses none. */
export function connect(t, io, url, options = {}) {
  const socket = io(url, { forceNew: true, reconnection: false, ...options });
  t.after(() => socket.close());
  const seen = [];
  const waiting = new Set();
  const note = (name, args) => {
    seen.push({ name, args });
    for (const wake of waiting) wake();
    waiting.clear();
  };
  const onevent = socket.onevent;
  socket.names = [];
  socket.onevent = function (packet) {
    socket.names.push(packet.data[0]);
    note(packet.data[0], packet.data.slice(1));
    onevent.call(this, packet);
  };
  for (const name of ["connect", "connect_error", "error", "disconnect"]) {
    socket.on(name, (...args) => note(`(${name})`, args));
  }
  /** Resolves to the arguments of the oldest such event. Those of the client itself are in brackets. */
  socket.next = async (name) => {
    for (;;) {
      const at = seen.findIndex((event) => event.name === name);
      if (at >= 0) return seen.splice(at, 1)[0].args;
      await new Promise((wake) => waiting.add(wake));
    }
  };
  socket.ask = (...args) => new Promise((resolve) => socket.emit(...args, (...answer) => resolve(answer)));
  return socket;
}
