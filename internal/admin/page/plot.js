import { colour, fill, find, freshPen } from "./dom.js";

const SPAN = 60_000;
const LONGEST_GAP = 4000; // between two points that are joined
const MARGIN = { left: 72, right: 14, top: 8, bottom: 14 };

/** @typedef {{ time: number, value: number }} Point */

/** The last minute of one measure, with a line for each node. */
export class Plot {
  /** @type {Map<string, { tint: string, points: Point[] }>} */
  #lines = new Map();
  #section;
  #format;
  #combine;

  /** @param {HTMLElement} section @param {(value: number) => string} format @param {(a: number, b: number) => number} combine makes the headline of the nodes' values */
  constructor(section, format, combine) {
    this.#section = section;
    this.#format = format;
    this.#combine = combine;
  }

  /** @param {number} time @param {{ id: string, tint: string, value: number }[]} samples */
  add(time, samples) {
    for (const { id, tint, value } of samples) this.#lines.set(id, { tint, points: [...(this.#lines.get(id)?.points ?? []), { time, value }] });
    for (const [id, line] of this.#lines) {
      line.points = line.points.filter((point) => time - point.time <= SPAN);
      if (!line.points.length) this.#lines.delete(id);
    }
    fill(this.#section, { output: this.#format(samples.reduce((all, { value }) => this.#combine(all, value), 0)) });
    this.#draw(time);
  }

  /** @param {number} now */
  #draw(now) {
    const { pen, width, height } = freshPen(find("canvas", this.#section));
    const top = ceiling(Math.max(...[...this.#lines.values()].flatMap(({ points }) => points.map(({ value }) => value))));
    const x = (/** @type {number} */ time) => width - MARGIN.right - ((now - time) / SPAN) * (width - MARGIN.left - MARGIN.right);
    const y = (/** @type {number} */ value) => height - MARGIN.bottom - (value / top) * (height - MARGIN.top - MARGIN.bottom);

    Object.assign(pen, { textAlign: "right", textBaseline: "middle", lineWidth: 1.5, lineJoin: "round" });
    for (const value of [0, top / 2, top]) {
      pen.fillStyle = colour("line");
      pen.fillRect(MARGIN.left, Math.round(y(value)), x(now) - MARGIN.left, 1);
      pen.fillStyle = colour("muted");
      pen.fillText(this.#format(value), MARGIN.left - 8, y(value));
    }
    for (const { tint, points } of this.#lines.values()) {
      Object.assign(pen, { strokeStyle: tint, fillStyle: `${tint}1c` });
      for (const run of unbroken(points)) {
        pen.beginPath();
        for (const { time, value } of run) pen.lineTo(x(time), y(value));
        pen.stroke();
        for (const { time } of [run[run.length - 1], run[0]]) pen.lineTo(x(time), y(0));
        pen.fill();
      }
    }
  }
}

/** A round number above the given one, whose half is whole. @param {number} most */
function ceiling(most) {
  if (most < 2) return 2;
  const unit = 2 * 10 ** Math.floor(Math.log10(most / 2));
  return (Math.floor(most / unit) + 1) * unit;
}

/** Splits a line where its node was silent or the tab was hidden. @param {Point[]} points */
function unbroken(points) {
  /** @type {Point[][]} */
  const runs = [];
  points.forEach((point, i) => {
    if (i === 0 || point.time - points[i - 1].time > LONGEST_GAP) runs.push([]);
    runs[runs.length - 1].push(point);
  });
  return runs;
}
