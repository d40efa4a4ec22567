// Stores a release, by running its code: node test/release/store.mjs NAME SOURCE
import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { startPostgres, tool } from "../support/services.mjs";
import { folder, serve } from "../support/tilewire.mjs";
import { until } from "../support/wait.mjs";
import { JWT_KEY, join } from "./play.mjs";
import { MODULE, apiFile, apidiff, release } from "./releases.mjs";
import { commandLine, describeServer, settingNames } from "./surface.mjs";

const [name, original] = process.argv.slice(2);
if (!/^v\d/.test(name) || !original) throw new Error("usage: node test/release/store.mjs v1.2.3 FOLDER-OF-ITS-SOURCE");
const { path } = release(name);
mkdirSync(path()); // fails if it is there: a stored release never changes

const source = folder();
cpSync(original, source, { recursive: true, filter: (file) => !/\/(node_modules|\.git|\.tools)$/.test(file) });
cpSync(joinPath(import.meta.dirname, "game"), joinPath(source, "test/release/game"), { recursive: true });
const trimmed = { GOFLAGS: "-trimpath" }; // keeps this machine's paths out of the API's files
/** @param {string[]} args */
const go = (...args) => execFileSync("go", args, { cwd: source, env: { ...process.env, ...trimmed }, encoding: "utf8" });
const programs = folder();
go("build", "-o", programs, "./cmd/tilewire", "./test/release/game");
const [tilewire, game] = [joinPath(programs, "tilewire"), joinPath(programs, "game")];

function storeAPI() {
  mkdirSync(path("api"));
  const libraries = go("list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, `${MODULE}/...`).trim().split("\n");
  for (const pkg of libraries.filter((pkg) => !/\/(internal|test)\b/.test(pkg))) {
    const description = joinPath(folder(), "api");
    apidiff(["-w", description, pkg], source, trimmed);
    writeFileSync(path("api", apiFile(pkg)), gzipSync(readFileSync(description)));
  }
}

async function storeSurface() {
  const commands = commandLine(tilewire);
  const settings = settingNames(commands).flatMap((name) => [`variable TILEWIRE_${name.toUpperCase().replaceAll("-", "_")}`, `key ${name}`]);
  const inAFile = (line) => line !== "key settings"; // no file can name another
  writeFileSync(path("surface.txt"), [...commands, ...settings.filter(inAFile), ...(await describeServer(tilewire, release(name))), ""].join("\n"));
}

function accountToken() {
  const claims = [{ alg: "HS256", typ: "JWT" }, { sub: "bo@example.com" }].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${claims}.${createHmac("sha256", JWT_KEY).update(claims).digest("base64url")}`;
}

/** A guest stays in the first instance, and an account moves to the second. @param {object} flags @param {string} signal ends the server */
async function play(flags, signal) {
  const server = await serve({ ...flags, "jwt-key": JWT_KEY }, { binary: game });
  const ada = await join(release(name), { url: server.url, name: "Ada" });
  const bo = await join(release(name), { url: server.url, name: "Bø", token: accountToken() });
  const slotOf = ({ client }, item) => [...client.inventory].find(([, stack]) => stack.item === item)?.[0];
  for (const [player, chest, worn] of [[ada, [1, 2], 1], [bo, [2, 1], 2]]) {
    player.client.use(player.at("usable", ...chest).id);
    await until(() => slotOf(player, worn) !== undefined);
    player.client.equip(slotOf(player, worn));
    await until(() => player.client.equipment.size === 1);
  }
  ada.client.pickUp(ada.at("item", 2, 3).id);
  ada.client.use(ada.at("usable", 3, 2).id);
  ada.client.ability(1, ada.all("monster")[0].id);
  await until(() => ada.client.medals.size === 1 && slotOf(ada, 4) !== undefined);
  bo.client.send("wish", "to travel");
  await new Promise((arrived) => {
    bo.client.on("map", arrived);
    bo.client.moveTo(1, 4);
  });
  for (const [player, x, y, coins, wish] of [[ada, 4, 3, 7, `a "quiet" life`], [bo, 5, 4, 5, "雪 and 🍀"]]) {
    await player.walkTo(x, y);
    player.client.drop(slotOf(player, 3), coins);
    player.client.send("wish", wish);
    await until(() => player.at("item", x, y));
    await player.walkTo(x, y - 1);
  }
  await sleep(6000); // for a checkpoint
  const players = [];
  for (const player of [ada, bo]) players.push({ token: player.client.token, sees: await player.look() });
  await server.stop(signal);
  for (const { client } of [ada, bo]) client.close();
  return players;
}

async function storeData() {
  const [data, record, players] = [folder(), folder(), {}];
  players.sqlite = await play({ data, record }, "SIGTERM");
  cpSync(data, path("sqlite"), { recursive: true, filter: (file) => !file.endsWith(".lock") });
  mkdirSync(path("recordings"));
  for (const file of readdirSync(record)) cpSync(joinPath(record, file), path("recordings", file.replace(/-\d{8}T.*Z/, "")));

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

cpSync(joinPath(source, "client/src"), path("client"), { recursive: true });
storeAPI();
await storeSurface();
await storeData();
