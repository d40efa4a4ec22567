// A Compose project's network: a bridge, and a namespace on it for each container.
// The bridge has a namespace too, so this machine's own interfaces and routes are never touched,
// and nothing inside can reach out. No namespace has a name, so each ends with its last process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { answer } from "./dns.mjs";
import { run, tool } from "./programs.mjs";

const SUBNET = "172.18.0";
const MAX_HOSTS = 253;

class Namespace {
  keeper = spawn(tool("unshare"), ["--net", process.execPath, join(import.meta.dirname, "keeper.mjs")], {
    stdio: ["ignore", "inherit", "inherit", "ipc"], detached: true,
  });
  /** The flag with which nsenter enters it. */
  flag = `--net=/proc/${this.keeper.pid}/ns/net`;
  #ended = once(this.keeper, "exit");

  /** Returns the handle that comes with the keeper's next message. */
  async next() {
    const failure = this.#ended.then(() => Promise.reject(new Error("a network namespace could not be made")));
    return (await Promise.race([once(this.keeper, "message"), failure]))[1];
  }

  /** @param {string[]} commands of ip */
  async configure(...commands) {
    for (const command of commands) await run(["nsenter", this.flag, tool("ip"), ...command.split(" ")]);
  }

  close() {
    this.keeper.kill();
    return this.#ended;
  }
}

/** @typedef {{address: string, flag: string}} Host */

export class Network {
  #bridge = new Namespace();
  #hosts = 0;
  /** @type {{close(): unknown}[]} */
  #opened = [this.#bridge];
  #lookUp;
  #ready;

  /** @param {(name: string) => string[]} lookUp returns a name's addresses */
  constructor(lookUp) {
    this.#lookUp = lookUp;
    this.#ready = this.#bridge.next();
  }

  async open() {
    await this.#ready;
    await this.#bridge.configure("link add name br0 up type bridge", `address add ${SUBNET}.1/24 dev br0`);
  }

  /** Adds a namespace with an address of its own, and DNS at 127.0.0.11. @returns {Promise<Host>} */
  async addHost() {
    if (this.#hosts === MAX_HOSTS) throw new Error(`the network has room for ${MAX_HOSTS} containers`);
    const number = ++this.#hosts + 1;
    const address = `${SUBNET}.${number}`;
    const host = new Namespace();
    this.#opened.push(host);
    await host.next();
    await this.#bridge.configure(`link add name veth${number} up master br0 type veth peer name eth0 netns ${host.keeper.pid}`);
    await host.configure("link set lo up", `address add ${address}/24 dev eth0`, "link set eth0 up");

    host.keeper.send({ dns: true });
    /** @type {import("node:dgram").Socket} */
    const dns = await host.next();
    this.#opened.push(dns);
    dns.on("message", (query, client) => {
      const reply = answer(query, this.#lookUp);
      if (reply) dns.send(reply, client.port, client.address);
    });
    return { address, flag: host.flag };
  }

  /**
   * Passes on connections to a port of this machine's loopback. As through Docker's proxy, they come from the bridge's address.
   * @param {number} published
   * @param {string} address
   * @param {number} port
   * @returns {Promise<string>} its URL
   */
  async publish(published, address, port) {
    const server = createServer({ pauseOnConnect: true }, (socket) => this.#bridge.keeper.send({ address, port }, socket, () => {}));
    await once(server.listen(published, "127.0.0.1"), "listening");
    this.#opened.push(server);
    return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  }

  async close() {
    for (const each of this.#opened.splice(0).reverse()) await each.close();
  }
}
