// One replica of a service: its image's files and user, with its own processes, host name and address.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { run, tool } from "./programs.mjs";

/** How long a container may take to become healthy, in milliseconds. */
const PATIENCE = 90_000;
const DEVICES = ["null", "zero", "random", "urandom"];
const KEPT_LINES = 200;

// It runs as the first process of the new namespaces. Its mounts end with them, so the machine never sees one.
const SET_UP = `
root=$1
read -r pid _ </proc/self/stat && echo "$pid" >&3 && exec 3>&-
hostname "$2"
shift 2
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/dev/shm"
while [ "$1" != -- ]; do
  mount --bind -o "$1" "$2" "$root$3"
  shift 3
done
shift
exec "$@"`;

/** @typedef {{source: string, target: string, read_only?: boolean}} Mount */

export class Container {
  /** The last lines that it printed. @type {string[]} */
  lines = [];
  /** @type {{pid: number, ended: Promise<number | null>} | undefined} */
  #running;
  #service;
  #config;
  #host;
  #mounts;
  #log;

  /**
   * @param {object} parts
   * @param {string} parts.name
   * @param {import("./project.mjs").Service} parts.service
   * @param {string} parts.root
   * @param {import("./images.mjs").ImageConfig} parts.config
   * @param {import("./network.mjs").Host} parts.host
   * @param {Mount[]} parts.mounts
   * @param {(line: string) => void} parts.log
   */
  constructor({ name, service, root, config, host, mounts, log }) {
    this.name = name;
    this.root = root;
    this.address = host.address;
    this.#service = service;
    this.#config = config;
    this.#host = host;
    this.#mounts = [...DEVICES.map((device) => /** @type {Mount} */ ({ source: `/dev/${device}`, target: `/dev/${device}` })), ...mounts];
    this.#log = log;

    for (const folder of ["proc", "dev/shm", "etc"]) mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(join(root, "etc/hosts"), `127.0.0.1 localhost\n${host.address} ${name}\n`);
    writeFileSync(join(root, "etc/resolv.conf"), "nameserver 127.0.0.11\noptions ndots:0\n");
    for (const { source, target } of this.#mounts) {
      const [path, isFolder] = [join(root, target), statSync(source).isDirectory()];
      mkdirSync(isFolder ? path : dirname(path), { recursive: true });
      if (!existsSync(path)) writeFileSync(path, "");
    }
  }

  get running() {
    return this.#running !== undefined;
  }

  /** Returns a command that runs another in the image's files, as its user and with its variables. @param {string[]} command */
  #inside(command) {
    const [user, group] = (this.#config.User || "0").split(":");
    const accounts = readFileSync(join(this.root, "etc/passwd"), "utf8").split("\n").map((line) => line.split(":"));
    const [, , uid = user, gid = "0", , home = "/"] = accounts.find(([name, , id]) => user === name || user === id) ?? [];
    const variables = Object.entries(this.#service.environment ?? {}).map(([name, value]) => `${name}=${value ?? ""}`);
    return [
      tool("env"), "-i", `HOME=${home}`, `HOSTNAME=${this.name}`, ...this.#config.Env, ...variables,
      tool("unshare"), `--root=${this.root}`, `--wd=${this.#config.WorkingDir || "/"}`, `--setgid=${group ?? gid}`, `--setuid=${uid}`, "--", ...command,
    ];
  }

  /** Starts it, and waits until it is healthy. It dies with this process at the latest. */
  async start() {
    const command = [...(this.#config.Entrypoint ?? []), ...(this.#service.command ?? this.#config.Cmd ?? [])];
    const child = spawn(tool("setpriv"), [
      "--pdeathsig=KILL", tool("nsenter"), this.#host.flag, tool("unshare"), "--mount", "--uts", "--ipc", "--pid", "--kill-child",
      "sh", "-ec", SET_UP, "sh", this.root, this.name,
      ...this.#mounts.flatMap(({ source, target, read_only }) => [read_only ? "ro" : "rw", source, target]),
      "--", tool("tini"), "--", ...this.#inside(command), // tini is the init of Docker too
    ], { stdio: ["ignore", "pipe", "pipe", "pipe"], detached: true });
    const [, stdout, stderr, pidPipe] = /** @type {import("node:stream").Readable[]} */ (child.stdio);
    for (const input of [stdout, stderr]) createInterface({ input }).on("line", (line) => this.#printed(line));
    const ended = once(child, "close").then(([code]) => {
      this.#running = undefined;
      this.#printed(`exited with ${code}`);
      return code;
    });
    const pid = Number(await Promise.race([once(pidPipe, "data"), ended.then(() => 0)]));
    if (pid) this.#running = { pid, ended };
    await this.#waitUntilHealthy();
  }

  /** @param {string} line */
  #printed(line) {
    if (this.lines.push(line) > KEPT_LINES) this.lines.shift();
    this.#log(line);
  }

  async #waitUntilHealthy() {
    const [form = "NONE", ...check] = this.#service.healthcheck?.test ?? this.#config.Healthcheck?.Test ?? [];
    let failure;
    for (const deadline = Date.now() + PATIENCE; this.running && Date.now() < deadline; await sleep(200)) {
      if (form === "NONE") return;
      failure = await this.exec(...(form === "CMD-SHELL" ? ["/bin/sh", "-c"] : []), ...check).then(() => undefined, (error) => error);
      if (!failure) return;
    }
    throw new Error(`${this.name} did not become healthy:\n${this.lines.join("\n")}`, { cause: failure });
  }

  /** Runs a command in it, as docker exec does, and returns the output. @param {string[]} command */
  async exec(...command) {
    if (!this.#running) throw new Error(`${this.name} is not running`);
    return run(["nsenter", `--target=${this.#running.pid}`, "--net", "--mount", "--uts", "--ipc", "--pid", ...this.#inside(command)]);
  }

  /** Signals it, kills it after its grace period, and returns its exit code. @param {NodeJS.Signals} [signal] */
  async stop(signal = this.#config.StopSignal || "SIGTERM") {
    if (!this.#running) return undefined;
    const { pid, ended } = this.#running;
    const timer = setTimeout(() => send(pid, "SIGKILL"), milliseconds(this.#service.stop_grace_period ?? "10s"));
    send(pid, signal);
    return ended.finally(() => clearTimeout(timer));
  }
}

/** @param {number} pid @param {NodeJS.Signals} signal */
function send(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ESRCH") throw error; // it has just ended by itself
  }
}

/** @param {string} duration such as 1m30s */
function milliseconds(duration) {
  /** @type {Record<string, number>} */
  const units = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
  return [...duration.matchAll(/([\d.]+)(ms|h|m|s)/g)].reduce((sum, [, count, unit]) => sum + Number(count) * units[unit], 0);
}
