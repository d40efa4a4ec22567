// What the tests of the stored releases share with store.mjs, which writes them.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/tilewire.mjs";

// Built with the race detector, a program would wait a second at each exit.
process.env.GORACE ??= "atexit_sleep_ms=0";

/** Each stored release, with the way to a file of it. */
export const releases = readdirSync(import.meta.dirname).filter((name) => /^v\d/.test(name)).map(release);

/** @param {string} name */
export function release(name) {
  return { name, /** @param {string[]} parts */ path: (...parts) => join(import.meta.dirname, name, ...parts) };
}

export const MODULE = "github.com/tilewire/tilewire";

/** @param {string} pkg an import path @returns {string} the name of the file that describes its API */
export const apiFile = (pkg) => `${pkg.replace("github.com/tilewire/", "").replaceAll("/", ".")}.gz`;

/** @param {string} file @returns {string} the import path that a file describes */
export const packageOf = (file) => `github.com/tilewire/${file.replace(/\.gz$/, "").replaceAll(".", "/")}`;

/** Runs apidiff, which test/tools.sh pins, and returns what it prints. @param {string[]} args */
export function apidiff(args, cwd = ROOT, env = {}) {
  try {
    return execFileSync(join(ROOT, ".tools/bin/apidiff"), args, { cwd, env: { ...process.env, ...env }, encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    throw error.code === "ENOENT" ? new Error("these tests need apidiff: run `source test/tools.sh && install_apidiff`") : error;
  }
}
