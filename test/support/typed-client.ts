// What the client's types must accept and reject. It is only compiled, against the packed client.
import { connect, type Client, type Dialogue } from "tilewire-client";
// @ts-expect-error: what only serves other types is not promised
import type { InputsOf } from "tilewire-client";
// @ts-expect-error: likewise
import type { RpgMethods } from "tilewire-client";

interface Fishing {
  inputs: { cast: { bait: number }; reel: void };
  messages: { bite: { weight: number }; hint: string };
  vars: { patience: number };
  custom: { ponds: string[] };
}

const client = connect<Fishing>({ token: async () => "token" });
client.send("cast", { bait: 1 });
client.send("reel");
client.send("moveTo", [1, 2]);
client.send("steer", null);
connect({ predict: true }).steer(1) satisfies number;
client.send("buy", { item: 1, count: 2 });
client.onMessage("bite", ({ weight }) => weight satisfies number);
client.onMessage("dialogue", (dialogue) => dialogue satisfies Dialogue | null);
client.on("message", (message) => message.name === "hint" && (message.value satisfies string));
client.vars.get("patience") satisfies number | undefined;
client.resources.custom?.ponds satisfies string[] | undefined;
for (const [name] of client.vars) name satisfies string;

// @ts-expect-error: no such input
client.send("cats", { bait: 1 });
// @ts-expect-error: a value of another type
client.send("cast", { bait: "worm" });
// @ts-expect-error: a missing value
client.send("cast");
// @ts-expect-error: a value for an input that has none
client.send("reel", 1);
// @ts-expect-error: no such message
client.onMessage("byte", () => {});
// @ts-expect-error: no such field
client.onMessage("bite", (bite) => bite.length);
// @ts-expect-error: another message's field
client.on("message", (message) => message.name === "hint" && message.value.weight);
// @ts-expect-error: no such Var
client.vars.get("patients");
// @ts-expect-error: a Var of another type
client.vars.get("patience") satisfies string | undefined;
// @ts-expect-error: no such field
client.resources.custom?.lakes;

// A game that gives no types may use any name, and the built-in ones are still checked.
const plain: Client = connect();
plain.send(String("anything"), { at: "all" });
plain.send("anything");
plain.onMessage("anything", (value) => value satisfies unknown);
plain.onMessage("said", ({ text }) => text satisfies string);
plain.vars.get("anything");
// @ts-expect-error: it is unknown, and not any
plain.vars.get("anything") satisfies number;
// @ts-expect-error: a number has no length
plain.on("event", (event) => event.damage.length);
// @ts-expect-error: it is null when it ends
plain.on("dialogue", (dialogue) => dialogue.text);
// @ts-expect-error: the revision is missing
plain.confirm();
