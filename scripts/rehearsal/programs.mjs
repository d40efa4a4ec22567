// Runs this machine's programs.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

/** @type {NodeJS.Signals[]} */
export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Returns a program's path. @param {string} name */
export function tool(name) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...versions.map((version) => join(DEBIAN_POSTGRES, version, "bin")), "/usr/sbin"];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} is not on PATH; test/tools.sh names its package`);
  return path;
}

/**
 * Runs a command to its end, and returns its output. A failure has all that it printed.
 * @param {string[]} command
 * @param {{cwd?: string, env?: NodeJS.ProcessEnv}} [options]
 * @returns {Promise<string>}
 */
export function run([program, ...args], options = {}) {
  return new Promise((resolve, reject) => {
    execFile(program.includes("/") ? program : tool(program), args, { maxBuffer: 64 << 20, ...options }, (error, stdout) => {
      if (error) reject(new Error(error.message + stdout));
      else resolve(stdout.trim());
    });
  });
}

/** For any user but root, it runs this process again as the root of a user namespace, and exits with that. */
export async function becomeRoot() {
  if (process.platform !== "linux") throw new Error("namespaces need Linux");
  // buildah would not wait for this process after a signal. So it gets none, and the end of its input stands for one.
  if (process.env.REHEARSAL_UNSHARED) process.stdin.on("end", () => process.kill(process.pid)).resume().unref();
  delete process.env.REHEARSAL_UNSHARED;
  if (process.getuid?.() === 0) return;
  const child = spawn(tool("buildah"), ["unshare", "--", process.execPath, ...process.execArgv, ...process.argv.slice(1)], {
    stdio: ["pipe", "inherit", "inherit"], detached: true, env: { ...process.env, REHEARSAL_UNSHARED: "1" },
  });
  for (const signal of ENDING_SIGNALS) process.on(signal, () => child.stdin.end());
  const [code] = await once(child, "exit");
  process.exit(code ?? 1);
}
