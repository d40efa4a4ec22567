// The client, fed packets by hand. The dictionary is not the default, so a literal key would fail.
import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { test } from "node:test";
import { connect } from "../client/src/client.js";
import { otherDictionary } from "./support/game.mjs";

const dictionary = {
  ...otherDictionary,
  input: { ...otherDictionary.input, wave: "w" },
  event: { ...otherDictionary.event, mood: "m" },
  eventKind: { ...otherDictionary.eventKind, waved: 7 },
  entity: { exports: ["mana", ...otherDictionary.entity.exports] },
};
const [RIGHT, DOWN] = [1, 2];

const pack = (section, values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [dictionary[section][name], value]));

function row(id, fields) {
  const { exports } = dictionary.entity;
  const mask = exports.map((name) => Number(name in fields)).join("").replace(/0+$/, "");
  return [id, mask, ...exports.filter((name) => name in fields).map((name) => fields[name])];
}

/** A client on a 40×20 map as entity 1, with its clock in the test's hands. */
function joined(t) {
  const clock = { now: 0 };
  t.mock.method(performance, "now", () => clock.now);
  const server = new EventEmitter();
  const sent = [];
  const client = connect({
    socket: { connected: true, connect() {}, disconnect() {}, emit: (...event) => sent.push(event), on: server.on.bind(server), off: server.off.bind(server) },
  });
  const init = (map) => {
    const segment = pack("segment", { static: pack("static", { layers: [[], [5, 6]], blocked: [17] }), dynamic: [row(1, { x: 4, type: "player", speed: 5 })] });
    server.emit(dictionary.game.gameMapInit, pack("mapInit", { map, tick: clock.now / 50, width: 40, height: 20, segmentSize: 16, self: 1, tileSize: [16, 16], segments: [segment] }));
  };
  const tick = (game, own) => server.emit(dictionary.game.id, pack("game", { tick: clock.now / 50, ...game, ...(own && { playerSpecificData: pack("player", own) }) }));
  const record = (name) => {
    const values = [];
    client.on(name, (value) => values.push(value));
    return values;
  };
  server.emit("network-dict", dictionary);
  server.emit(dictionary.handshakeResources.id, pack("handshakeResources", { tickRate: 20, items: { 1: { name: "Sword" } } }));
  init("yard");
  return { client, clock, sent, init, tick, record };
}

test("what the server leaves out has its default", (t) => {
  const { client } = joined(t);
  assert.deepEqual(client.resources, { medals: {}, abilities: {}, monsters: {}, items: { 1: { name: "Sword" } } });
  assert.deepEqual(client.self, {
    id: 1, x: 4, y: 0, direction: 0, destination: null, type: "player", health: 0, state: 0, resource: 0, name: "", maxHealth: 0, speed: 5, equipment: [], mana: 0,
  });
});

test("a later row changes only its fields, in place, and can restore a default", (t) => {
  const { client, tick } = joined(t);
  const { self } = client;
  tick({ entities: [row(1, { destination: [9, 0], mana: 3, equipment: [1] })] });
  assert.deepEqual([self.x, self.destination, self.mana, self.equipment], [4, [9, 0], 3, [1]]);
  tick({ entities: [row(1, { x: 0, destination: 0, equipment: 0 })] });
  assert.deepEqual([self.x, self.destination, self.mana, self.equipment], [0, null, 3, []]);
});

test("public and private entities share one mirror", (t) => {
  const { client, tick, record } = joined(t);
  const [added, removed] = [record("add"), record("remove")];
  tick({ entities: [row(2, { type: "monster" })] }, { entities: [row(3, { type: "item" })] });
  tick({ entities: [row(3, { x: 1 })] });
  assert.deepEqual([...client.entities.keys()], [1, 2, 3]);
  tick({ removed: [2] }, { removed: [3] });
  assert.deepEqual([...client.entities.keys()], [1]);
  assert.deepEqual([added, removed].map((list) => list.map(({ id }) => id)), [[2, 3], [2, 3]]);
});

test("a segment keeps its ground when it comes into view again", (t) => {
  const { client, tick } = joined(t);
  const { map } = client;
  assert.deepEqual([map.isBlocked(1, 1), map.isBlocked(2, 1), map.isBlocked(-1, 1), map.isBlocked(33, 1)], [true, false, true, true]);
  tick({ segments: [pack("segment", { x: 2, static: pack("static", { blocked: [18] }) })] });
  tick({ segments: [pack("segment", { x: 2, dynamic: [row(2, { x: 33 })] })] });
  assert.deepEqual([map.isBlocked(33, 1), map.isBlocked(34, 1), map.isBlocked(40, 1)], [false, true, true]);
  assert.deepEqual(map.segmentAt(3, 3).layers, [[], [5, 6]]);
  assert.equal(client.entities.get(2).x, 33);
});

test("belongings change by slot, and a map replaces everything", (t) => {
  const { client, tick, init } = joined(t);
  tick({ entities: [row(2, {})] }, { inventory: [[1, 1, 1], [2, 4, 9]], medals: [3] });
  tick({}, { inventory: [[1, 0, 0]], equipment: [[1, 1]] });
  assert.deepEqual([[...client.inventory], [...client.equipment], [...client.medals]], [[[2, { item: 4, count: 9 }]], [[1, 1]], [3]]);
  init("cellar");
  assert.deepEqual([client.map.name, client.entities.size, client.inventory.size, client.equipment.size], ["cellar", 1, 0, 0]);
});

test("events are named by kind, a game's own too", (t) => {
  const { tick, record } = joined(t);
  const events = record("event");
  const { damage, waved } = dictionary.eventKind;
  tick({ events: [pack("event", { kind: damage, target: 1, damage: 8, isCritical: 1 }), pack("event", { kind: waved, source: 1, mood: "glad" })] });
  assert.deepEqual(events, [
    { kind: "damage", source: 0, target: 1, damage: 8, isCritical: true, text: "", resource: 0 },
    { kind: "waved", source: 1, target: 0, damage: 0, isCritical: false, text: "", resource: 0, mood: "glad" },
  ]);
});

test("each input goes out under its key, and a refusal names it", (t) => {
  const { client, sent, tick, record } = joined(t);
  const refusals = record("refused");
  const inputs = [
    ["moveTo", [2, 3], [2, 3]], ["stop", [], 1], ["use", [5], 5], ["attack", [5], 5], ["pickUp", [5], 5], ["ability", [1, 5], [1, 5]],
    ["equip", [2], 2], ["unequip", [2], 2], ["useItem", [2], 2], ["drop", [2, 9], [2, 9]], ["chat", ["hi"], "hi"], ["resync", [], 1],
  ];
  for (const [action, args, value] of inputs) {
    const sequence = client[action](...args);
    assert.deepEqual(sent.at(-1), [dictionary.game.clientToSeverData, pack("input", { sequence, [action]: value })]);
  }
  const sequence = client.send("wave", "both hands");
  assert.deepEqual(sent.at(-1)[1], pack("input", { sequence, wave: "both hands" }));
  tick({}, { refused: [[sequence, "cooldown"]] });
  assert.deepEqual(refusals, [{ sequence, action: "wave", reason: "cooldown" }]);
  assert.throws(() => client.send("fly"), /no input "fly"/);
  client.close();
  assert.equal(client.stop(), 0);
});

test("a step is drawn as it happens, and never beyond its tile", (t) => {
  const { client, clock, tick } = joined(t);
  const at = (now) => client.position(client.self, now);
  tick({ entities: [row(1, { direction: RIGHT, destination: [5, 1] })] });
  assert.deepEqual([at(0), at(100), at(900)], [{ x: 4, y: 0 }, { x: 4.5, y: 0 }, { x: 5, y: 0 }]);
  clock.now = 1000;
  tick({ entities: [row(1, { x: 5, direction: DOWN })] });
  assert.deepEqual(at(1050), { x: 5, y: 0.25 });
  clock.now = 1100;
  tick({ entities: [row(1, { destination: [9, 9] })] });
  assert.deepEqual(at(1150), { x: 5, y: 0.75 }, "a new destination does not restart the step");
});

test("a pose has the facing and the gait of the moment that is drawn", (t) => {
  const { client, clock, tick } = joined(t);
  tick({ entities: [row(1, { direction: RIGHT, destination: [5, 1] })] });
  clock.now = 200;
  tick({ entities: [row(1, { x: 5, direction: DOWN })] });
  clock.now = 400;
  tick({ entities: [row(1, { y: 1, destination: 0 })] });
  assert.deepEqual([client.pose(client.self, 150), client.pose(client.self, 300), client.pose(client.self)], [
    { x: 4.75, y: 0, direction: RIGHT, isWalking: true }, { x: 5, y: 0.5, direction: DOWN, isWalking: true }, { x: 5, y: 1, direction: DOWN, isWalking: false },
  ]);
  assert.deepEqual(client.pose({ ...client.self, x: 7 }), { x: 7, y: 1, direction: DOWN, isWalking: false }, "an entity that is not the mirror's");
});

test("holds money, item data, channels and private Vars until the next map", (t) => {
  const { client, tick, init, record } = joined(t);
  const [changed, belongings] = [record("vars"), record("belongings")];
  tick({}, { inventory: [[30, 1, 2, { wear: 3 }]], equipment: [[1, 1, { wear: 4 }], [2, 5]], balances: { gold: 5, gems: 1 }, channels: [["a", "b"]], vars: { xp: 0, pet: "cat" } });
  tick({}, { balances: { gems: 0 }, channels: [["b"]] });
  tick({}, { vars: { pet: null } });
  assert.deepEqual([...client.inventory], [[30, { item: 1, count: 2, data: { wear: 3 } }]]);
  assert.deepEqual([...client.worn], [[1, { item: 1, count: 1, data: { wear: 4 } }], [2, { item: 5, count: 1 }]]);
  assert.deepEqual([[...client.balances], [...client.channels], [...client.vars]], [[["gold", 5]], ["b"], [["xp", 0]]]);
  assert.equal(belongings.length, 2);
  init("cellar");
  assert.deepEqual([client.worn.size, client.balances.size, client.channels.size, client.vars.size], [0, 0, 0, 0]);
  assert.deepEqual(changed, [["xp", "pet"], ["pet"], ["xp"]]);
  assert.deepEqual([client.quests, client.trading, client.mail, client.slots], [{}, undefined, [], { inventory: 24, equipment: 8 }]);
});

test("a message follows its packet's state, and a game's own is no event of the client", (t) => {
  const { client, tick, record } = joined(t);
  const [messages, closes, dialogues, events] = ["message", "close", "dialogue", "event"].map(record);
  const heard = [];
  const stop = client.onMessage("close", (value) => heard.push([value, client.balances.get("gold")]));
  tick({}, { messages: [["close", "the door"], ["dialogue", null]], balances: { gold: 1 }, events: [pack("event", { kind: 7 })] });
  stop();
  tick({}, { messages: [["close", "again"]] });
  assert.deepEqual(heard, [["the door", 1]]);
  assert.deepEqual([messages.length, messages[1], closes, dialogues], [3, { name: "dialogue", value: null }, [], [null]]);
  assert.deepEqual(events.map(({ kind }) => kind), ["waved"]);
});

test("a token function that hangs or gives no text is reported, and not called once the client is closed", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const pass = async (milliseconds) => {
    t.mock.timers.tick(milliseconds);
    await new Promise(setImmediate);
  };
  const socket = { connected: false, connect: t.mock.fn(), disconnect() {}, emit() {}, on() {}, off() {} };
  const answers = [new Promise(() => {}), { token: "wrapped" }, "unused"];
  const client = connect({ socket, token: () => answers.shift() });
  const warn = t.mock.method(console, "warn", () => {});
  await pass(20_000);
  assert.match(warn.mock.calls[0].arguments[1].message, /took over/);
  const errors = [];
  client.on("tokenError", (error) => errors.push(error.message) && client.close());
  await pass(375);
  await pass(60_000);
  assert.match(errors.join(), /must give a string/);
  assert.deepEqual([answers, socket.connect.mock.callCount()], [["unused"], 0]);
});
