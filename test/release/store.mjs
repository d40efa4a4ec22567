// Stores a release, by running its code: node test/release/store.mjs NAME SOURCE
import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join as joinPath, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { folder, serve } from "../support/tilewire.mjs";
import { until } from "../support/wait.mjs";
import { clerk } from "./clerk.mjs";
import { storeDatabases } from "./databases.mjs";
import { INN, patron } from "./patron.mjs";
import { JWT_KEY, join } from "./play.mjs";
import { MODULE, apiFile, apidiff, release } from "./releases.mjs";
import { commandLine, describeServer, settingNames } from "./surface.mjs";

const [name, original] = process.argv.slice(2);
if (!/^v\d/.test(name) || !original) throw new Error("usage: node test/release/store.mjs v1.2.3 FOLDER-OF-ITS-SOURCE");
const { path } = release(name);
mkdirSync(path()); // fails if it is there: a stored release never changes

const source = folder();
cpSync(resolve(original), source, { recursive: true, filter: (file) => !/\/(node_modules|\.git|\.tools)$/.test(file) });
const trimmed = { GOFLAGS: "-trimpath" }; // keeps this machine's paths out of the API's files
/** @param {string[]} args */
const go = (...args) => execFileSync("go", args, { cwd: source, env: { ...process.env, ...trimmed }, encoding: "utf8" });
const programs = folder();
go("build", "-o", programs, "./cmd/tilewire", "./test/release/game", "./test/release/ledgers");
const [tilewire, game, ledgers] = ["tilewire", "game", "ledgers"].map((program) => joinPath(programs, program));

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

/** Two clerks share a locked ledger, and post to a third clerk's. @param {object} flags @param {string} signal ends the server */
async function keepLedgers(flags, signal) {
  const server = await serve(flags, { binary: ledgers });
  const clerks = Object.fromEntries(["Ada", "Bø", "Cy"].map((name) => [name, clerk(server.url, name)]));
  const { Ada, Bø, Cy } = clerks;
  for (const [who, ...event] of [[Ada, "open", "north"], [Bø, "open", "north"], [Cy, "open", "雪"], [Ada, "note", `a "quiet" day`], [Ada, "lock"], [Bø, "post", "雪", "🍀"]]) {
    const refusal = await who.ask(...event);
    if (refusal) throw new Error(refusal.error);
  }
  await until(async () => (await Cy.ask("look")).notes.length === 1);
  const sees = {};
  for (const [name, { ask }] of Object.entries(clerks)) sees[name] = await ask("look");
  const list = await Ada.ask("list");
  await server.stop(signal);
  for (const { close } of Object.values(clerks)) close();
  return { sees, list };
}

/** Two patrons shop, trade and form a party, and stop in their own cellar with a quest half done. @param {object} flags @param {string} signal ends the server */
async function visitInn(flags, signal) {
  const server = await serve({ ...flags, game: INN }, { binary: tilewire });
  const patrons = [await patron(release(name), { url: server.url, name: "Ada" }), await patron(release(name), { url: server.url, name: "Bø" })];
  const [ada, bo] = patrons.map(({ client }) => client);
  const command = (name, value) => fetch(`${server.adminUrl}/v1/characters/${ada.self.character}/commands`, { method: "POST", body: JSON.stringify({ name, value }) });
  await command("grant", { goods: [{ item: 3, count: 1, data: { engraved: "雪" } }] });
  await command("mail", { from: "Cy", text: `a "gift"`, money: { gold: 4 } });
  await until(() => ada.inventory.size === 1 && ada.vars.get("tilewire.mail")?.length);
  for (const answer of ["Work", "Tip", "Ale"]) await patrons[0].tellHost(answer);
  ada.buy(1, 3);
  await until(() => ada.inventory.size === 2);

  ada.trade(bo.self.id);
  bo.trade(ada.self.id);
  await until(() => ada.vars.get("tilewire.trade"));
  ada.offer({ slots: [{ slot: 2, count: 1 }], money: { gold: 1 } });
  const { revision } = await until(() => bo.vars.get("tilewire.trade")?.theirs.goods.length && bo.vars.get("tilewire.trade"));
  for (const client of [ada, bo]) client.confirm(revision);
  await until(() => bo.inventory.size === 1);

  const invitation = patrons[1].next("invitation");
  ada.invite("party", "Bø");
  bo.accept((await invitation).channel);
  await until(() => [...bo.channels].length === 1);
  for (const client of [ada, bo]) {
    client.moveTo(5, 2);
    await until(() => client.map.name === "cellar" && client.self);
  }
  ada.use(patrons[0].all("usable")[0].id);
  await until(() => ada.inventory.size === 3);
  await sleep(6000); // for a checkpoint
  const players = [];
  for (const { client, look } of patrons) players.push({ token: client.token, sees: await look() });
  await server.stop(signal);
  for (const client of [ada, bo]) client.close();
  return players;
}

cpSync(joinPath(source, "client/src"), path("client"), { recursive: true });
storeAPI();
await storeSurface();
await storeDatabases(path, play);
await storeDatabases((...parts) => path("ledgers", ...parts), keepLedgers);
await storeDatabases((...parts) => path("inn", ...parts), visitInn);
