// A Go program that was written against a release still compiles.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { MODULE, apidiff, packageOf, releases } from "./release/releases.mjs";
import { ROOT, folder } from "./support/tilewire.mjs";

/** No outside program can name an internal type, so its package may change. */
function onlyMovesInternalTypes(line) {
  const [, before, after] = line.match(/: changed from (.*) to (.*)$/) ?? [];
  const anywhere = (type) => type.replaceAll(new RegExp(`${MODULE}/[\\w/]*internal/[\\w/]+`, "g"), "internal");
  return before !== after && anywhere(before) === anywhere(after);
}

test("a release is stored", () => assert.notEqual(releases.length, 0));

for (const { name, path } of releases) {
  test(`the Go API of ${name} has no incompatible change`, () => {
    const changes = readdirSync(path("api")).map((file) => {
      const stored = join(folder(), "api");
      writeFileSync(stored, gunzipSync(readFileSync(path("api", file))));
      const report = apidiff(["-incompatible", stored, packageOf(file)]).split("\n");
      return [packageOf(file), report.filter((line) => line && !onlyMovesInternalTypes(line))];
    });
    assert.ok(changes.some(([pkg]) => pkg === MODULE));
    assert.deepEqual(changes.filter(([, report]) => report.length > 0), []);
  });
}

test("the structs that programs write without keys have their fields", () => {
  execFileSync("go", ["build", "./test/release/unkeyed"], { cwd: ROOT, stdio: "pipe" });
});
