// Files that the page cannot do without, so it asks until it has them.
import { setNotice } from "./notices.js";

const TIMEOUT = 15_000;
const FIRST_PAUSE = 500;
const LONGEST_PAUSE = 5000;

/** @type {Set<string>} the URLs that have failed, and not arrived since */
const missing = new Set();

/**
 * @template Content
 * @param {string} url @param {(answer: Response) => Promise<Content>} read throws if the content is of no use
 */
export async function download(url, read) {
  for (let pause = FIRST_PAUSE; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
    try {
      // What failed may be in the cache.
      const answer = await fetch(url, { cache: missing.has(url) ? "reload" : "default", signal: AbortSignal.timeout(TIMEOUT) });
      if (!answer.ok) throw new Error(`status ${answer.status}`);
      const content = await read(answer);
      if (missing.delete(url)) tell();
      return content;
    } catch (error) {
      if (!missing.has(url)) console.warn(`${url} did not load`, error);
      missing.add(url);
      tell();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}

/** @param {string} url */
export const downloadImage = (url) => download(url, async (answer) => {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(await answer.blob()) });
  await image.decode();
  return image;
});

function tell() {
  const names = [...missing].map((url) => url.replace(/^.*\//, "")).sort();
  setNotice("pictures", names.length > 0 ? `Some of the art did not load: ${names.join(", ")}. Trying again…` : "");
}
