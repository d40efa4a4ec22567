import { element, penOf } from "./dom.js";

/** @import { Camera } from "./camera.js" */

const COARSENESS = 2; // map pixels to one of the shade's
const shade = element("canvas", {});

/**
 * Darkens the view, but for pools of light.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {string} gloom what white looks like in the dark
 * @param {{ x: number, y: number, radius: number, colour: string }[]} lights
 */
export function drawLighting(pen, camera, gloom, lights) {
  const [left, top] = [camera.left, camera.top].map((edge) => edge - (edge % COARSENESS));
  shade.width = camera.width / COARSENESS + 2;
  shade.height = camera.height / COARSENESS + 2;
  const brush = penOf(shade);
  brush.fillStyle = gloom;
  brush.fillRect(0, 0, shade.width, shade.height);
  brush.scale(1 / COARSENESS, 1 / COARSENESS);
  brush.translate(-left, -top);
  brush.globalCompositeOperation = "lighter";
  for (const { x, y, radius, colour } of lights) {
    const glow = brush.createRadialGradient(x, y, 0, x, y, radius);
    glow.addColorStop(0, colour);
    glow.addColorStop(1, "#000");
    brush.fillStyle = glow;
    brush.fillRect(x - radius, y - radius, radius * 2, radius * 2);
  }
  pen.globalCompositeOperation = "multiply";
  pen.drawImage(shade, left, top, shade.width * COARSENESS, shade.height * COARSENESS);
  pen.globalCompositeOperation = "source-over";
}
