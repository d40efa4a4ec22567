// Stand-ins for the public images that a compose file names, made from this machine's own programs.
// Each has what a Dockerfile or a compose file may count on in the real one, whatever its version.
import { chmodSync, chownSync, cpSync, existsSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { run, tool } from "./programs.mjs";

const CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt";

/** A root file system that is being made, and its image's settings. */
export class StandIn {
  env = { PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" };
  /** Further flags of buildah config. @type {string[]} */
  config = [];
  /** Folders of this machine that a build mounts, since they are too large to copy. @type {string[]} */
  borrowed = [];

  /** @param {string} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {string} path @param {string | NodeJS.ArrayBufferView} content */
  write(path, content, { flag = "w", mode = 0o644 } = {}) {
    this.folder(dirname(path));
    writeFileSync(join(this.root, path), content, { flag, mode });
  }

  /** @param {string} path */
  folder(path, owner = 0) {
    if (mkdirSync(join(this.root, path), { recursive: true })) chownSync(join(this.root, path), owner, owner);
  }

  /** @param {string} from @param {string} [to] */
  copy(from, to = from) {
    cpSync(realpathSync(from), join(this.root, to), { recursive: true, dereference: true });
  }

  /** @param {string} target @param {string} path */
  link(target, path) {
    this.folder(dirname(path));
    symlinkSync(target, join(this.root, path));
  }

  /** @param {string} name @param {number} id */
  user(name, id, home = `/home/${name}`) {
    this.write("/etc/passwd", `${name}:x:${id}:${id}::${home}:/bin/sh\n`, { flag: "a" });
    this.folder(home, id);
  }

  /** Copies a program and its libraries. @param {string} from */
  async program(from, to = `/usr/local/bin/${basename(from)}`) {
    this.copy(from, to);
    const libraries = await run(["ldd", from]).catch(() => ""); // it fails for a static one
    for (const [library] of libraries.matchAll(/\/\S+(?= \(0x)/g)) this.copy(library);
  }
}

/** A shell and its tools, without libc: so is Alpine to a program that needs glibc. @param {StandIn} image */
async function alpine(image) {
  await image.program(tool("busybox"), "/bin/busybox");
  for (const name of (await run(["busybox", "--list"])).split("\n")) if (name !== "busybox") image.link("busybox", `/bin/${name}`);
  image.link("/bin/env", "/usr/bin/env");
  image.user("root", 0, "/root");
  image.folder("/usr/local/bin");
  image.folder("/tmp");
  chmodSync(join(image.root, "tmp"), 0o1777);
  if (existsSync(CERTIFICATES)) image.copy(CERTIFICATES);
}

/** @param {StandIn} image */
async function debian(image) {
  await alpine(image);
  await image.program(tool("bash"), "/bin/bash");
  const libraries = dirname(String((await run(["ldd", tool("bash")])).match(/\/\S+libc\.so\S*/)));
  for (const name of ["libm.so.6", "libresolv.so.2", "libpthread.so.0", "libdl.so.2"]) image.copy(join(libraries, name));
}

/** @param {StandIn} image */
async function node(image) {
  await debian(image);
  for (const absent of ["/bin/wget", "/etc/ssl"]) rmSync(join(image.root, absent), { recursive: true, force: true }); // as in the slim one
  await image.program(process.execPath, "/usr/local/bin/node");
  image.copy(join(dirname(process.execPath), "../lib/node_modules/npm"), "/usr/local/lib/node_modules/npm");
  for (const name of ["npm", "npx"]) image.link(`../lib/node_modules/npm/bin/${name}-cli.js`, `/usr/local/bin/${name}`);
  image.user("node", 1000);
  // Packages come from where this machine's do.
  const registry = (await run(["npm", "config", "get", "registry"])).replace(/\/$/, "");
  Object.assign(image.env, { npm_config_registry: registry, YARN_REGISTRY: registry, YARN_NPM_REGISTRY_SERVER: registry });
  if (process.env.NODE_EXTRA_CA_CERTS) {
    image.copy(process.env.NODE_EXTRA_CA_CERTS, "/etc/extra-ca.crt");
    Object.assign(image.env, { NODE_EXTRA_CA_CERTS: "/etc/extra-ca.crt" });
  }
}

/** @param {StandIn} image */
async function golangOnAlpine(image) {
  await alpine(image);
  const { GOROOT, GOCACHE, ...settings } = JSON.parse(await run(["go", "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB"]));
  // The sources keep their paths, by which the build cache goes. That cache moves, or a Dockerfile's own mount would hide it.
  Object.assign(image.env, settings, { GOCACHE: "/go-cache", GOTOOLCHAIN: "local", PATH: `${GOROOT}/bin:${image.env.PATH}` });
  for (const cache of [GOCACHE, settings.GOMODCACHE]) mkdirSync(cache, { recursive: true });
  image.borrowed.push(`${GOROOT}:${GOROOT}:ro`, `${settings.GOMODCACHE}:${settings.GOMODCACHE}`, `${GOCACHE}:/go-cache`);
}

/** With a C compiler. @param {StandIn} image */
async function golang(image) {
  image.borrowed = ["/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/libexec", "/usr/include"].filter(existsSync).map((path) => `${path}:${path}:ro`);
  await golangOnAlpine(image);
}

/** @param {StandIn} image */
async function haproxy(image) {
  await alpine(image);
  await image.program(tool("haproxy"));
  image.user("haproxy", 99);
  Object.assign(image.env, { MAX_CONNECTIONS: "400" }); // within any limit on open files
  image.config = ["--user", "haproxy", "--cmd", "haproxy -W -db -f /usr/local/etc/haproxy/haproxy.cfg"];
}

/** @param {StandIn} image */
async function redis(image) {
  await alpine(image);
  for (const name of ["redis-server", "redis-cli"]) await image.program(tool(name));
  image.user("redis", 999, "/data");
  // The real one is built with protected mode off.
  image.write("/entrypoint", '#!/bin/sh\nexec "$@" --protected-mode no\n', { mode: 0o755 });
  image.config = ["--user", "redis", "--workingdir", "/data", "--entrypoint", '["/entrypoint"]', "--cmd", "redis-server"];
}

const POSTGRES_ENTRYPOINT = `#!/bin/sh -e
if [ ! -e "$PGDATA/PG_VERSION" ]; then
  echo "\${POSTGRES_PASSWORD:?}" >/tmp/password
  initdb --username "$POSTGRES_USER" --pwfile /tmp/password --auth trust --encoding UTF8 --no-sync
  echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
  echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
  echo "CREATE DATABASE \\"$POSTGRES_DB\\"" | postgres --single -F postgres
fi
exec "$@"
`;

/** @param {StandIn} image */
async function postgres(image) {
  await alpine(image);
  // Its programs find their files by their own place.
  const bin = dirname(realpathSync(tool("initdb")));
  for (const name of ["postgres", "initdb", "psql", "pg_isready"]) await image.program(join(bin, name), join(bin, name));
  const [modules, shared] = (await run([join(bin, "pg_config"), "--pkglibdir", "--sharedir"])).split("\n");
  for (const name of ["plpgsql.so", "dict_snowball.so"]) image.copy(join(modules, name));
  for (const name of ["postgres.bki", "tsearch_data", "timezonesets", "extension"]) image.copy(join(shared, name));
  cpSync(shared, join(image.root, shared), { recursive: true, dereference: true, filter: (path) => path === shared || /\.(sql|txt|sample)$/.test(path) });
  image.folder("/usr/share/zoneinfo");
  image.user("postgres", 70, "/var/lib/postgresql");
  for (const path of ["/var/lib/postgresql/data", "/var/run/postgresql"]) image.folder(path, 70);
  image.write("/entrypoint", POSTGRES_ENTRYPOINT, { mode: 0o755 });
  Object.assign(image.env, { PGDATA: "/var/lib/postgresql/data", PATH: `${bin}:${image.env.PATH}` });
  image.config = ["--user", "postgres", "--stop-signal", "SIGINT", "--entrypoint", '["/entrypoint"]', "--cmd", "postgres"];
}

/** What fills each stand-in. @type {Record<string, (image: StandIn) => Promise<void>>} */
export const RECIPES = { alpine, debian, "buildpack-deps": debian, node, golang, "golang-alpine": golangOnAlpine, haproxy, redis, postgres };

/** Returns the name of an image's recipe. @param {string} image such as golang:1.26-alpine */
export function recipeOf(image) {
  const [repository] = image.split(":");
  const recipe = [...(image.endsWith("-alpine") ? [`${repository}-alpine`] : []), repository].find((name) => Object.hasOwn(RECIPES, name));
  if (!recipe) throw new Error(`there is no stand-in for ${image}, only for ${Object.keys(RECIPES).join(", ")}`);
  return recipe;
}
