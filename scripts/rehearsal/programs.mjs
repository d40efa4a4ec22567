// Runs this machine's programs.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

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
export function becomeRoot() {
  if (process.platform !== "linux") throw new Error("namespaces need Linux");
  if (process.getuid?.() === 0) return;
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {}); // a terminal signals the other too, which cleans up
  const { status } = spawnSync(tool("buildah"), ["unshare", "--", process.execPath, ...process.execArgv, ...process.argv.slice(1)], { stdio: "inherit" });
  process.exit(status ?? 1);
}
