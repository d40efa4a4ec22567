// Builds images with buildah, in a store of their own, with no engine and no registry.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { run } from "./programs.mjs";
import { RECIPES, StandIn, recipeOf } from "./standins.mjs";

/**
 * @typedef {object} ImageConfig
 * @property {string[]} Env
 * @property {string} User
 * @property {string} WorkingDir
 * @property {string[] | null} Entrypoint
 * @property {string[] | null} Cmd
 * @property {NodeJS.Signals} [StopSignal]
 * @property {{Test: string[]}} [Healthcheck]
 *
 * @typedef {{context: string, dockerfile: string, args?: Record<string, string>}} Build
 */

export class Images {
  #home;
  /** Each stand-in's borrowed folders, by its recipe. @type {Map<string, Promise<string[]>>} */
  #standIns = new Map();

  /** @param {string} home a folder for the store */
  constructor(home) {
    this.#home = home;
    mkdirSync(join(home, "tmp"), { recursive: true });
  }

  /** @param {string[]} args */
  #buildah(...args) {
    const store = ["--root", join(this.#home, "store"), "--runroot", join(this.#home, "run"), "--storage-driver", "vfs"];
    return run(["buildah", ...store, ...args], { env: { ...process.env, TMPDIR: join(this.#home, "tmp"), BUILDAH_FORMAT: "docker", BUILDAH_ISOLATION: "chroot" } });
  }

  /**
   * Gives a public image's name to its stand-in, and returns the volumes that a build on it needs.
   * @param {string} name such as alpine:3.22
   */
  async standIn(name) {
    const recipe = recipeOf(name);
    if (!this.#standIns.has(recipe)) this.#standIns.set(recipe, this.#makeStandIn(recipe));
    const borrowed = await this.#standIns.get(recipe);
    await this.#buildah("tag", `stand-in-${recipe}`, name);
    return borrowed ?? [];
  }

  /** @param {string} recipe */
  async #makeStandIn(recipe) {
    const container = await this.#buildah("from", "--name", `making-${recipe}`, "scratch");
    const image = new StandIn(await this.#buildah("mount", container));
    await RECIPES[recipe](image);
    await this.#buildah("config", ...Object.entries(image.env).map(([key, value]) => `--env=${key}=${value}`), ...image.config, container);
    await this.#buildah("commit", "--quiet", "--rm", container, `stand-in-${recipe}`);
    return image.borrowed;
  }

  /** Builds a Dockerfile as it is, and returns the image's id. @param {Build} build */
  async build({ context, dockerfile, args = {} }) {
    const file = resolve(context, dockerfile);
    const borrowed = [];
    for (const base of new Set(basesOf(readFileSync(file, "utf8"), args))) borrowed.push(...(await this.standIn(base)));
    const output = await this.#buildah(
      "build", "--pull-never", "--file", file,
      ...(existsSync(`${file}.dockerignore`) ? ["--ignorefile", `${file}.dockerignore`] : []), // Docker finds it by itself
      ...Object.entries(args).map(([name, value]) => `--build-arg=${name}=${value}`),
      ...borrowed.map((volume) => `--volume=${volume}`),
      context,
    );
    return output.slice(output.lastIndexOf("\n") + 1);
  }

  /**
   * Makes a container's own copy of an image's files.
   * @param {string} image
   * @param {string} name
   * @returns {Promise<{root: string, config: ImageConfig}>}
   */
  async unpack(image, name) {
    const container = await this.#buildah("from", "--pull-never", "--quiet", "--name", name, image);
    const { Docker } = JSON.parse(await this.#buildah("inspect", "--type", "image", image));
    return { root: await this.#buildah("mount", container), config: Docker.config };
  }
}

/** Lists the images that a Dockerfile starts from. @param {string} dockerfile @param {Record<string, string>} args */
function basesOf(dockerfile, args) {
  const values = { ...Object.fromEntries([...dockerfile.matchAll(/^ARG (\w+)=(\S+)/gim)].map(([, name, value]) => [name, value])), ...args };
  const stages = [...dockerfile.matchAll(/^FROM (\S+)(?: AS (\S+))?/gim)];
  return stages
    .map(([, base]) => base.replace(/\$\{?(\w+)\}?/g, (_, name) => values[name]))
    .filter((base) => base !== "scratch" && !stages.some(([, , name]) => name === base));
}
