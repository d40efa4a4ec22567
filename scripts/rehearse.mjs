#!/usr/bin/env node
// Builds a compose file's images on stand-in bases, and runs its services in namespaces until Ctrl-C.
// docs/deploying.md says what that shows, and what it does not.
import { parseArgs } from "node:util";
import { ENDING_SIGNALS, becomeRoot } from "./rehearsal/programs.mjs";
import { Project } from "./rehearsal/project.mjs";

const USAGE = "usage: scripts/rehearse.mjs [--build-arg NAME=VALUE]... FOLDER [SERVICE]...";

async function rehearse() {
  const { values, positionals: [folder, ...services] } = parseArgs({ allowPositionals: true, options: { "build-arg": { type: "string", multiple: true } } });
  if (!folder) throw new Error(USAGE);
  const buildArgs = Object.fromEntries((values["build-arg"] ?? []).map((pair) => pair.split(/=(.*)/s)));
  await becomeRoot();

  const interrupted = new Promise((resolve) => ENDING_SIGNALS.forEach((signal) => process.on(signal, resolve)));
  const project = new Project();
  try {
    await project.up(folder, { services, buildArgs, log: console.log });
    console.log(`All services are healthy. Published: ${project.urls.join(", ") || "nothing"}`);
    await interrupted;
  } finally {
    await project.down();
  }
}

await rehearse().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
