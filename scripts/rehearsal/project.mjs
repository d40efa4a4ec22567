// Runs what a compose file describes, with no container engine.
import { existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Container } from "./container.mjs";
import { Images } from "./images.mjs";
import { Network } from "./network.mjs";
import { run } from "./programs.mjs";

/**
 * @typedef {object} Service as docker-compose config gives it
 * @property {string} image
 * @property {import("./images.mjs").Build} [build]
 * @property {string[] | null} command
 * @property {Record<string, string | null>} [environment]
 * @property {{target: number, published?: string}[]} [ports]
 * @property {(import("./container.mjs").Mount & {type: string})[]} [volumes]
 * @property {{test?: string[]}} [healthcheck]
 * @property {Record<string, unknown>} [depends_on]
 * @property {{replicas?: number}} [deploy]
 * @property {string} [stop_grace_period]
 *
 * @typedef {object} Options
 * @property {string[]} [services] those to start, with what they depend on; without any, all that have no profile
 * @property {NodeJS.ProcessEnv} [env] the variables that the compose file reads
 * @property {Record<string, string>} [buildArgs]
 * @property {(line: string) => void} [log]
 */

const FOLLOWED = ["image", "build", "command", "environment", "ports", "volumes", "healthcheck", "depends_on", "deploy", "stop_grace_period", "profiles"];
/** Every container has an init and this machine's platform and limits, and none is started again. */
const PASSED_OVER = ["init", "platform", "ulimits", "restart"];

/** Returns the services of a folder's compose file. @param {string} folder @param {Options} options @returns {Promise<Record<string, Service>>} */
export async function readCompose(folder, { services = [], env = process.env } = {}) {
  return JSON.parse(await run(["docker-compose", "config", "--format", "json", ...services], { cwd: folder, env })).services;
}

export class Project {
  /** @type {Record<string, Service>} */
  services = {};
  /** Each service's replicas. @type {Record<string, Container[]>} */
  containers = {};
  /** Of the published ports. @type {string[]} */
  urls = [];

  #home = mkdtempSync(join(tmpdir(), "tilewire-rehearsal-"));
  #images = new Images(this.#home);
  #network = new Network((name) => (Object.hasOwn(this.services, name) ? this.containers[name] : []).filter((c) => c.running).map((c) => c.address));
  /** @type {Record<string, string>} */
  #imageOf = {};
  /** @type {Map<string, Promise<unknown>>} */
  #volumes = new Map();
  /** @type {(line: string) => void} */
  #log = () => {};
  #made = 0;

  /** Builds and starts the services, and waits until all are healthy. Call `down` even if it fails. @param {string} folder @param {Options} options */
  async up(folder, options = {}) {
    this.#log = options.log ?? this.#log;
    await this.#network.open();
    this.services = await readCompose(folder, options);
    const names = Object.keys(this.services);
    for (const name of names) {
      checkSupported(name, this.services[name]);
      this.containers[name] = [];
    }
    /** @type {Record<string, Promise<unknown>>} */
    const started = {};
    /** @param {string} name @returns {Promise<unknown>} */
    const start = (name) => (started[name] ??= (async () => {
      const { depends_on = {}, deploy } = this.services[name];
      await all([this.#makeImage(name, options.buildArgs), ...Object.keys(depends_on).map(start)]);
      await all(Array.from({ length: deploy?.replicas ?? 1 }, () => this.addReplica(name)));
    })());
    await all(names.map(start));
  }

  /** @param {string} name @param {Record<string, string>} [args] */
  async #makeImage(name, args) {
    const { build, image } = this.services[name];
    this.#log(build ? `building ${name}` : `making a stand-in for ${image}`);
    if (!build) await this.#images.standIn(image);
    this.#imageOf[name] = build ? await this.#images.build({ ...build, args: { ...build.args, ...args } }) : image;
  }

  /** Starts one more container of a service, and waits until it is healthy. @param {string} serviceName */
  async addReplica(serviceName) {
    const service = this.services[serviceName];
    const name = `${serviceName}-${++this.#made}`;
    const { root, config } = await this.#images.unpack(this.#imageOf[serviceName], name);
    const host = await this.#network.addHost();
    const mounts = await all((service.volumes ?? []).map(async (mount) => (
      mount.type === "volume" ? { ...mount, source: await this.#volume(mount.source, join(root, mount.target)) } : mount
    )));
    const container = new Container({ name, service, root, config, host, mounts, log: (line) => this.#log(`${name} | ${line}`) });
    this.containers[serviceName].push(container);
    await container.start();
    for (const { published = 0, target } of service.ports ?? []) this.urls.push(await this.#network.publish(Number(published), host.address, target));
    return container;
  }

  /** Returns a named volume's folder. As in Docker, a new one gets the files and the owner of the folder that it covers. @param {string} name @param {string} covered */
  async #volume(name, covered) {
    const folder = join(this.#home, `volume-${name}`);
    if (!existsSync(covered)) mkdirSync(covered, { recursive: true });
    if (!this.#volumes.has(name)) this.#volumes.set(name, run(["cp", "-a", covered, folder]));
    await this.#volumes.get(name);
    return folder;
  }

  /** Stops each service before those that it depends on, and removes every image, volume and namespace. @param {NodeJS.Signals} [signal] in place of each image's own */
  async down(signal) {
    /** @type {Record<string, Promise<unknown>>} */
    const stopped = {};
    const names = Object.keys(this.containers);
    /** @param {string} name @returns {Promise<unknown>} */
    const stop = (name) => (stopped[name] ??= all(names.filter((other) => this.services[other].depends_on?.[name]).map(stop))
      .then(() => all(this.containers[name].map((container) => container.stop(signal)))));
    await all(names.map(stop));
    await this.#network.close();
    await rm(this.#home, { recursive: true, force: true });
  }
}

/** @param {string} name @param {Service} service */
function checkSupported(name, service) {
  const unknown = Object.entries(service).filter(([key, value]) => (
    value !== null && !FOLLOWED.includes(key) && !PASSED_OVER.includes(key) && !(key === "networks" && Object.keys(value).join() === "default")
  ));
  if (unknown.length) throw new Error(`service ${name}: a rehearsal cannot follow ${unknown.map(([key]) => key).join(", ")}`);
}

/**
 * Unlike Promise.all, it fails only when all have ended, so that nothing starts after the cleaning up.
 * @template T
 * @param {Promise<T>[]} promises
 */
async function all(promises) {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
