// Stores a game's databases in a folder, and opens copies of them.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startPostgres, tool } from "../support/services.mjs";
import { folder } from "../support/tilewire.mjs";

/**
 * Plays once on SQLite, with recordings, and twice on PostgreSQL. players.json gets what each play returned, by the name of its database.
 * @param {(...parts: string[]) => string} path @param {(flags: object, signal: string) => Promise<unknown>} play ends its server with the signal
 */
export async function storeDatabases(path, play) {
  const [data, record, players] = [folder(), folder(), {}];
  players.sqlite = await play({ data, record }, "SIGTERM");
  cpSync(data, path("sqlite"), { recursive: true, filter: (file) => !file.endsWith(".lock") });
  storeRecordings(record, path("recordings"));

  const postgres = await startPostgres();
  for (const [dump, signal] of [["postgres-stopped.sql", "SIGTERM"], ["postgres-killed.sql", "SIGKILL"]]) {
    const { url } = await postgres.newDatabase();
    players[dump] = await play({ database: url }, signal);
    const sql = execFileSync(tool("pg_dump"), ["--no-owner", "--no-privileges", "--inserts", url], { encoding: "utf8" });
    // Comments, and what only some versions of psql and PostgreSQL know.
    writeFileSync(path(dump), sql.replace(/^(--|\\|SET (?!client_encoding|standard_conforming_strings)).*\n|^\n/gm, ""));
  }
  await postgres.stop();
  writeFileSync(path("players.json"), `${JSON.stringify(players, null, 2)}\n`);
}

/** Copies recordings, without the time in their names. @param {string} from @param {string} to */
export function storeRecordings(from, to) {
  mkdirSync(to);
  for (const file of readdirSync(from)) cpSync(join(from, file), join(to, file.replace(/-\d{8}T.*Z/, "")));
}

/** Copies a stored database, and returns the flags that open the copy. @param {string} path @param {Awaited<ReturnType<typeof startPostgres>>} postgres */
export async function restore(path, postgres) {
  if (!path.endsWith(".sql")) {
    const data = folder();
    cpSync(path, data, { recursive: true });
    return { data };
  }
  const database = await postgres.newDatabase();
  await database.run(readFileSync(path, "utf8"));
  await database.run("UPDATE nodes SET expires = 0"); // a killed node's lease has run out, whatever this machine's date
  return { database: database.url };
}

/** Replays each recording of a folder to its end, and returns their rooms. @param {string} program @param {string} recordings */
export function replayAll(program, recordings) {
  return readdirSync(recordings).map((name) => {
    const file = join(recordings, name);
    const said = execFileSync(program, ["replay", file], { cwd: folder(), encoding: "utf8" });
    const [, room, from, to] = said.match(/^(.+): (?:ticks|steps) (\d+) to (\d+) are as recorded\n$/) ?? [];
    const lines = readFileSync(file, "utf8").trim().split("\n").length - 1;
    if (to - from !== lines) throw new Error(`${name} has ${lines} lines after its first, but: ${said}`);
    return room;
  });
}
