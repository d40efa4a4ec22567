// Draws Tiled's tile ids.

const [FLIP_X, FLIP_Y, FLIP_DIAGONAL] = [1 << 31, 1 << 30, 1 << 29];
const ID_BITS = (1 << 28) - 1;
const RETRY_AFTER = 2000; // milliseconds, for an image that has failed to load

/** @type {Map<string, HTMLImageElement>} */
const images = new Map();

/** Returns an image once it has loaded. @param {string} url */
function loaded(url) {
  const image = images.get(url) ?? Object.assign(new Image(), { src: url, onerror: () => setTimeout(() => images.delete(url), RETRY_AFTER) });
  images.set(url, image);
  return image.complete && image.naturalWidth ? image : undefined;
}

/** Finds a tile in its tileset's one image, or in its collection. @param {tilewire.Tileset} tileset @param {number} id */
function locate(tileset, id) {
  const own = tileset.tiles?.find((/** @type {{id: number}} */ tile) => tile.id === id);
  const url = own?.image ?? tileset.image;
  const image = url && loaded(url);
  if (!image) return undefined;
  if (own) return { image, x: own.x ?? 0, y: own.y ?? 0, width: own.width ?? image.width, height: own.height ?? image.height };
  const { tilewidth: width, tileheight: height, margin, spacing } = tileset;
  const columns = tileset.columns || Math.floor((image.width - margin + spacing) / (width + spacing));
  return { image, x: margin + (id % columns) * (width + spacing), y: margin + Math.floor(id / columns) * (height + spacing), width, height };
}

/**
 * Draws a tile by its bottom left corner, and returns the box that it fills, if it could.
 * @param {CanvasRenderingContext2D} pen @param {readonly tilewire.Tileset[]} tilesets @param {number} tile @param {number} left @param {number} bottom
 */
export function drawTile(pen, tilesets, tile, left, bottom) {
  const id = tile & ID_BITS;
  const tileset = tilesets.findLast(({ firstgid }) => firstgid <= id);
  const found = tileset && locate(tileset, id - tileset.firstgid);
  if (!found) return undefined;
  const { image, x, y, width, height } = found;
  const box = new DOMRect(left + (tileset.tileoffset?.x ?? 0), bottom - height + (tileset.tileoffset?.y ?? 0), width, height);
  pen.save();
  pen.translate(box.x + width / 2, box.y + height / 2);
  pen.scale(tile & FLIP_X ? -1 : 1, tile & FLIP_Y ? -1 : 1);
  if (tile & FLIP_DIAGONAL) pen.transform(0, 1, 1, 0, 0, 0);
  pen.drawImage(image, x, y, width, height, -width / 2, -height / 2, width, height);
  pen.restore();
  return box;
}
