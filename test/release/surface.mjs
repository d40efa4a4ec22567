// What a binary offers an operator, as lines of text: commands, flags, routes and metrics.
import { execFileSync } from "node:child_process";
import { folder, serve } from "../support/tilewire.mjs";
import { join } from "./play.mjs";

/** @param {string} binary @returns {string[]} each command with its arguments, each flag, and each flag's default */
export function commandLine(binary) {
  /** @param {string[]} command */
  const help = (...command) => execFileSync(binary, [...command, "--help"], { encoding: "utf8" });
  const commands = help().split("\nCommands:\n")[1].match(/(?<=^ {2})[a-z-]+/gm);
  return commands.flatMap((command) => {
    const text = help(command);
    const lines = [`command ${command} ${(text.split("\n")[0].match(/(?<!\[)<\w+>/g) ?? []).join(" ")}`.trim()];
    for (const [, short, negatable, name, value, about] of text.matchAll(/^ {2}(?:(-\w), | {4})?--(\[no-\])?([a-z0-9-]+)(?:=(\S+))?(.*(?:\n {8,}[^ ].*)*)/gm)) {
      const spellings = [`--${name}${value ? "=" : ""}`, short, negatable && `--no-${name}`].filter(Boolean);
      // The help shows a default in place of the placeholder, which is in capitals, or at its end.
      const usual = about.match(/Default:\s+(\S+)\.$/)?.[1] ?? (value && !/^[A-Z]/.test(value) ? value : "(none)");
      lines.push(...spellings.map((spelling) => `flag ${command} ${spelling}`), `default ${command} --${name} ${usual}`);
    }
    return lines;
  });
}

/** @param {string[]} lines from commandLine @returns {string[]} the flags of serve, each of which is also a variable and a key */
export function settingNames(lines) {
  return lines.flatMap((line) => line.match(/^default serve --(?!help )(\S+)/)?.[1] ?? []);
}

// The dashboard's own requests are not promised.
const ROUTES = {
  public: ["/", "/healthz", "/readyz", "/tilewire.js", "/tilesets/art/tiles.png", "/socket.io/?EIO=4&transport=polling", "/socket.io/?EIO=3&transport=polling", "/socket.io/socket.io.js"],
  admin: ["/", "/metrics", "/v1/characters?name=Ada", "/v1/characters?search=a", "/v1/characters?account=ada", "/v1/characters/1", "/debug/pprof/", "/debug/pprof/heap", "/debug/pprof/goroutine?debug=1", "/debug/pprof/profile?seconds=0.1", "/debug/pprof/trace?seconds=0.1"],
};

/** Serves the game of `init` to one player. @param {string} binary @returns {Promise<string[]>} each route's answer, and each metric and series */
export async function describeServer(binary, release) {
  const game = folder({ "node_modules/socket.io-client/dist/socket.io.js": "// the game's own" });
  execFileSync(binary, ["init", game]);
  const server = await serve({ game }, { binary });
  let player;
  try {
    player = await join(release, { url: server.url });
    player.client.moveTo(-1, -1);
    await player.refusal(); // some series start with their first event
    return await probe(server);
  } finally {
    player?.client.close();
    await server.stop();
  }
}

/** @param {{url: string, adminUrl: string}} server */
async function probe({ url, adminUrl }) {
  const lines = [];
  for (const [address, base] of Object.entries({ public: url, admin: adminUrl })) {
    for (const path of ROUTES[address]) {
      const response = await fetch(base + path);
      await response.arrayBuffer();
      lines.push(`route ${address} ${path} ${response.status} ${response.headers.get("content-type")?.split(/[/;]/)[1]}`);
    }
  }
  const metrics = await (await fetch(`${adminUrl}/metrics`)).text();
  return [
    ...lines,
    ...metrics.match(/(?<=^# TYPE )tilewire_.*/gm).map((metric) => `metric ${metric}`),
    ...metrics.match(/^tilewire_\w+(?<!_bucket)\{.*\}/gm).map((series) => `series ${series}`),
  ];
}
