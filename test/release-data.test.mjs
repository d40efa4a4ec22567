// What a release has stored opens whole, and its recordings replay.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import { clerk } from "./release/clerk.mjs";
import { replayAll, restore } from "./release/databases.mjs";
import { INN, patron } from "./release/patron.mjs";
import { JWT_KEY, join } from "./release/play.mjs";
import { releases } from "./release/releases.mjs";
import { startPostgres } from "./support/services.mjs";
import { binary as tilewire, build, serve } from "./support/tilewire.mjs";
import { until } from "./support/wait.mjs";

// As a grace time, it keeps the stored players in their instances however old the database is.
const A_CENTURY = "876000h";
const COIN = 3;
const COINS_IN_CHESTS = [30, 12];

const binary = build("./test/release/game");
const postgres = await startPostgres();
after(() => postgres.stop());

/** Starts a server, and logs the stored players in. */
async function open(t, release, flags, stored) {
  const server = await serve({ ...flags, "jwt-key": JWT_KEY }, { binary });
  t.after(() => server.stop());
  const enter = async (options) => {
    const player = await join(release, { url: server.url, ...options });
    t.after(() => player.client.close());
    return player;
  };
  const players = [];
  for (const { token } of stored) players.push(await enter({ token }));
  return { server, players, enter, look: () => Promise.all(players.map((player) => player.look())) };
}

/** The first release had neither the RPG nor room types. */
const having = (game) => releases.filter(({ path }) => existsSync(path(game)));

// A killed node's lease is waited out, so several run at once.
describe("what was stored", { concurrency: 3 }, () => {
  test("a start that is refused for a setting leaves a release's database as it is", async () => {
    const stored = Object.keys(JSON.parse(readFileSync(releases[0].path("players.json"), "utf8"))).find((name) => !name.endsWith(".sql"));
    const { data } = await restore(releases[0].path(stored), postgres);
    const before = readFileSync(`${data}/tilewire.db`);
    for (const [flag, stderr] of Object.entries({ "--jwt-key=short": /32 bytes/, "--start-map=nowhere": /nowhere/, "--origins=what": /"what"/ })) {
      assert.throws(() => execFileSync(binary, ["serve", "--listen=127.0.0.1:0", "--data", data, flag], { stdio: "pipe", encoding: "utf8", env: {} }), { status: 1, stderr });
    }
    assert.ok(before.equals(readFileSync(`${data}/tilewire.db`)));
  });

  for (const release of releases) {
    for (const [name, stored] of Object.entries(JSON.parse(readFileSync(release.path("players.json"), "utf8")))) {
      test(`${name} of ${release.name} opens whole, and takes new saves`, async (t) => {
        const flags = { ...(await restore(release.path(name), postgres)), grace: A_CENTURY };
        const first = await open(t, release, flags, stored);
        assert.deepEqual(await first.look(), stored.map(({ sees }) => sees));

        const newcomer = await first.enter({ name: "Cy" });
        assert.deepEqual((await newcomer.look()).bag, []);
        newcomer.client.use(newcomer.at("usable", 1, 2).id);
        assert.equal(await newcomer.refusal(), "cooldown", "the chest is spent");
        for (const [i, { client, all }] of first.players.entries()) {
          client.pickUp(all("item")[0].id);
          await until(() => all("item").length === 0);
          const coins = [...client.inventory.values()].find(({ item }) => item === COIN);
          assert.equal(coins.count, COINS_IN_CHESTS[i], "the stack on the ground has its count");
          client.drop([...client.inventory.keys()][0], 1);
          client.send("wish", "more");
          await until(() => all("item").length === 1);
        }
        const changed = await first.look();
        assert.equal(await first.server.stop(), 0);
        assert.deepEqual(await (await open(t, release, flags, stored)).look(), changed);
      });

      test(`${name} of ${release.name} keeps its characters when their grace time is over`, async (t) => {
        const { look } = await open(t, release, await restore(release.path(name), postgres), stored);
        const own = ({ name, place, wishes, bag, equipment, medals }) => ({ name, place, wishes, bag, equipment, medals });
        assert.deepEqual((await look()).map(own), stored.map(({ sees }) => own(sees)));
      });
    }

    test(`the recordings of ${release.name} replay, tick for tick`, () => {
      assert.deepEqual(replayAll(binary, release.path("recordings")), ["vault#1", "vault#2"]);
    });
  }

  for (const release of having("inn")) {
    for (const [name, stored] of Object.entries(JSON.parse(readFileSync(release.path("inn", "players.json"), "utf8")))) {
      test(`the RPG in ${name} of ${release.name} opens whole, and its quest can be finished`, async (t) => {
        const server = await serve({ ...(await restore(release.path("inn", name), postgres)), game: INN, grace: A_CENTURY });
        t.after(() => server.stop());
        const patrons = await Promise.all(stored.map(({ token }) => patron(release, { url: server.url, token })));
        t.after(() => patrons.forEach(({ client }) => client.close()));
        assert.deepEqual(await Promise.all(patrons.map(({ look }) => look())), stored.map(({ sees }) => sees));

        const [{ client, walkTo, tellHost }] = patrons;
        await walkTo(0, 1);
        client.moveTo(3, 1);
        await until(() => client.map.name === "inn" && client.self);
        await walkTo(1, 1);
        assert.deepEqual(await tellHost("Done"), ["Done", "Ale"], "the quest is ready, and the tip was taken");
        client.claim(client.vars.get("tilewire.mail")[0].id);
        await until(() => client.balances.get("gold") === stored[0].sees.balances.gold + 20 + 4);
      });
    }

    test(`the recordings of the RPG of ${release.name} replay, tick for tick`, () => {
      assert.deepEqual(replayAll(tilewire(), release.path("inn", "recordings")).map((room) => room.split("#")[0]), ["cellar", "inn"]);
    });
  }

  for (const release of having("ledgers")) {
    const ledgers = build("./test/release/ledgers");
    for (const [name, { sees, list }] of Object.entries(JSON.parse(readFileSync(release.path("ledgers", "players.json"), "utf8")))) {
      test(`the named rooms in ${name} of ${release.name} open whole, and take new saves`, async (t) => {
        const server = await serve(await restore(release.path("ledgers", name), postgres), { binary: ledgers });
        t.after(() => server.stop());
        const [ada, bo, cy] = Object.keys(sees).map((name) => clerk(server.url, name));
        t.after(() => [ada, bo, cy].forEach(({ close }) => close()));
        assert.deepEqual(await Promise.all([ada, bo, cy].map(({ ask }) => ask("look"))), Object.values(sees));
        assert.deepEqual(await ada.ask("list"), list);

        assert.deepEqual(await cy.ask("open", "north"), { error: "the room is locked" });
        await cy.ask("post", "north", "thanks");
        await until(async () => (await bo.ask("look")).notes.at(-1) === "thanks");
      });
    }

    test(`the recordings of the named rooms of ${release.name} replay, step for step`, () => {
      assert.deepEqual(replayAll(ledgers, release.path("ledgers", "recordings")).sort(), [`ledger "north"`, `ledger "雪"`]);
    });
  }
});
