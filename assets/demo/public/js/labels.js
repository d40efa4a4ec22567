// Text and bars on the canvas, in map pixels.

const INK = "#221d33";
const FONT = 'ui-rounded, "Trebuchet MS", system-ui, sans-serif';
const BUBBLE_LETTERS = 40;
const NAME_LETTERS = 20;

/** @param {string} text @param {number} most letters */
function shorten(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most).join("")}…` : text;
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y @param {string} colour */
export function drawText(pen, text, x, y, colour, size = 4.5) {
  Object.assign(pen, { font: `bold ${size}px ${FONT}`, textAlign: "center", lineJoin: "round", lineWidth: size / 3.5, strokeStyle: INK, fillStyle: colour });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/** @param {CanvasRenderingContext2D} pen @param {string} name @param {number} x @param {number} y @param {string} colour */
export function drawName(pen, name, x, y, colour) {
  drawText(pen, shorten(name, NAME_LETTERS), x, y, colour);
}

/** @param {CanvasRenderingContext2D} pen @param {number} part @param {number} x @param {number} y @param {string} colour */
export function drawBar(pen, part, x, y, colour) {
  pen.fillStyle = INK;
  pen.fillRect(x - 8, y - 3, 16, 3);
  pen.fillStyle = colour;
  pen.fillRect(x - 7.25, y - 2.25, 14.5 * part, 1.5);
}

/** A speech bubble that points at x,y. The chat log has the whole of a long text. @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y */
export function drawBubble(pen, text, x, y) {
  const shown = shorten(text, BUBBLE_LETTERS);
  Object.assign(pen, { font: `4.5px ${FONT}`, textAlign: "center", lineJoin: "round", lineWidth: 1.4, strokeStyle: INK, fillStyle: "#fffaf0" });
  const width = pen.measureText(shown).width + 6;
  pen.beginPath();
  pen.roundRect(x - width / 2, y - 10, width, 8, 2);
  pen.moveTo(x + 2, y - 2.5);
  pen.lineTo(x, y);
  pen.lineTo(x - 2, y - 2.5);
  pen.stroke();
  pen.fill();
  pen.fillStyle = INK;
  pen.fillText(shown, x, y - 4.5);
}
