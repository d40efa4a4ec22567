import { setTimeout as sleep } from "node:timers/promises";

/** It only bounds a failure: a test that passes never waits it out. */
export const PATIENCE = 45_000;

/** Returns the first truthy value of a condition. */
export async function until(condition) {
  const failure = new Error(`never became true: ${condition}`);
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(10)) {
    const value = await condition();
    if (value) return value;
  }
  throw failure;
}
