// Runs the real proxies, on loopback alone, with the settings under deploy/.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { freePort } from "./services.mjs";
import { ROOT, folder, start } from "./tilewire.mjs";
import { until } from "./wait.mjs";

/** Where the tests' players are, so that theirs is not the proxy's address. */
export const PLAYER = "127.0.0.7";

const keys = folder();
const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(keys, name));
execFileSync("openssl", [
  "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=game.example",
  "-addext", "subjectAltName=DNS:game.example,DNS:www.example", "-out", cert, "-keyout", key,
], { stdio: "pipe" });

const lookup = (_, { all }, found) => (all ? found(null, [{ address: "127.0.0.1", family: 4 }]) : found(null, "127.0.0.1", 4));
const protocolOf = (url) => (/^(http|ws)s:/.test(url) ? https : http);

/** It finds every name on this machine, and trusts the proxies' certificate. */
export const agentFor = (url) => new (protocolOf(url).Agent)({ lookup, localAddress: PLAYER, ca: readFileSync(cert) });

export async function request(url, { body, ...options } = {}) {
  const [response] = await once(protocolOf(url).request(url, { agent: agentFor(url), method: body ? "POST" : "GET", ...options }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** Returns a shipped file, with only its placeholders changed. */
function shipped(name, changes) {
  return Object.entries(changes).reduce((file, [from, to]) => {
    assert.ok(file.includes(from), `deploy/${name} has no ${from}`);
    return file.replaceAll(from, to);
  }, readFileSync(join(ROOT, "deploy", name), "utf8"));
}

/** Starts a program in a folder of its own, and waits until the game answers at each of `urls`. */
async function run([program, ...args], files, urls, env = {}) {
  const home = folder(files);
  const proxy = start(program, args, { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, ...env }, home);
  const answers = async () => {
    assert.equal(proxy.child.exitCode, null, `${program} is missing (see test/tools.sh) or has ended: ${proxy.output.stderr}${proxy.output.stdout}`);
    const checks = await Promise.all(Object.values(urls).map((url) => request(`${url}/healthz`).catch(() => ({}))));
    return checks.every(({ body }) => body === "ok\n");
  };
  await until(answers);
  return { ...urls, stop: () => proxy.stop("SIGKILL") };
}

/** One process, which writes nowhere but in its folder. */
export function nginx(servers, urls) {
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ");
  const whole = `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${paths}\n${servers} }`;
  return run(["nginx", "-e", "stderr", "-p", ".", "-c", "nginx.conf"], { "nginx.conf": whole }, urls);
}

/**
 * Shows a server in two folders of an nginx that has nothing else: `game`, and `bare`, which passes on no WebSocket. `strays` lists all other requests.
 * In `game`, `fail` has a file name `cut` off, `refused` or `garbled`, until the function that it returns is called.
 * Playwright's own interception would turn the browser's cache off.
 */
export async function behindProxy(t, { url }) {
  const [address, notes] = [`127.0.0.1:${await freePort()}`, folder()];
  const pass = `proxy_pass ${url}/; proxy_set_header Host $http_host;`;
  const proxy = await nginx(`
    map $uri $file { ~([^/]+)/?$ $1; }
    log_format paths $request_uri;
    server {
      listen ${address};
      location / { access_log ${notes}/strays paths; return 404; }
      location /bare/ { ${pass} }
      location /game/ {
        if (-f ${notes}/$file.cut) { return 444; }
        if (-f ${notes}/$file.refused) { return 502; }
        if (-f ${notes}/$file.garbled) { expires 10m; return 200 garbled; }
        ${pass} proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
      }
    }`, { game: `http://${address}/game` });
  t.after(proxy.stop);
  return {
    game: `${proxy.game}/`,
    bare: `http://${address}/bare/`,
    strays: () => readFileSync(join(notes, "strays"), "utf8").split("\n").filter(Boolean),
    fail(file, how) {
      const note = join(notes, `${file}.${how}`);
      writeFileSync(note, "");
      return () => rmSync(note);
    },
  };
}

const sites = (port) => ({ root: `https://game.example:${port}`, subPath: `https://www.example:${port}/game` });

/** Each takes a game's host and port. It resolves to the game's URL as `root` and, if the file has one, as `subPath`. */
export const SHIPPED = {
  async nginx(game) {
    const port = await freePort();
    return nginx(shipped("nginx.conf", { "listen 443": `listen 127.0.0.1:${port}`, "127.0.0.1:3000": game, "/etc/ssl/game": keys }), sites(port));
  },

  async Caddy(game) {
    const port = await freePort();
    const site = (name) => `https://${name}:${port} {\nbind 127.0.0.1\ntls ${cert} ${key}`;
    const Caddyfile = "{\nadmin off\nauto_https off\nskip_install_trust\nocsp_stapling off\nservers {\nprotocols h1 h2\n}\n}\n"
      + shipped("Caddyfile", { "127.0.0.1:3000": game, "game.example {": site("game.example"), "www.example {": site("www.example") });
    return run(["caddy", "run", "--config", "Caddyfile"], { Caddyfile }, sites(port));
  },

  async Traefik(game) {
    const port = await freePort();
    return run([
      "traefik", `--entryPoints.websecure.address=127.0.0.1:${port}`, "--providers.file.filename=routes.yml",
      "--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
    ], { "routes.yml": shipped("traefik.yml", { "127.0.0.1:3000": game, "/etc/ssl/game": keys }) }, sites(port));
  },

  async HAProxy(game) {
    const port = await freePort();
    const env = { LISTEN: `127.0.0.1:${port}`, NODES: game, DNS: `127.0.0.1:${port}`, MAX_CONNECTIONS: "100" }; // an address needs no DNS
    return run(["haproxy", "-db", "-f", "haproxy.cfg"], { "haproxy.cfg": shipped("haproxy.cfg", {}) }, { root: `http://game.example:${port}` }, env);
  },
};
