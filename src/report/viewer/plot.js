import { freshContext, make, themeColour } from "./dom.js";
import { briefText } from "./numbers.js";

/** Values over the whole run, with a cursor at the current frame. Clicking or dragging on it seeks. */
export class Plot {
  #canvas = make("canvas", "");
  #cursor = make("i", "cursor");
  #value = make("output", "");
  #player;
  #series;

  /**
   * @param {import("./player.js").Player} player
   * @param {string} title
   * @param {Series[]} series
   */
  constructor(player, title, series) {
    this.#player = player;
    this.#series = series;
    const chart = make("div", "chart", this.#canvas, this.#cursor);
    this.element = make("figure", "plot", make("figcaption", "", make("span", "", title), this.#value), chart);
    this.element.dataset.plot = title;
    for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
      chart.addEventListener(type, (event) => {
        const box = chart.getBoundingClientRect();
        const share = (event.clientX - box.left) / box.width;
        if (event.buttons === 1) player.seek(player.first + share * (player.last - player.first));
      });
    }
    new ResizeObserver(() => this.#drawCurves()).observe(this.#canvas);
  }

  /**
   * @param {string} text The value at the current frame.
   * @param {string} expected What the other run has there, if that differs.
   */
  show(text, expected = "") {
    this.#value.replaceChildren(...(expected ? [make("span", "expected", expected)] : []), text);
    this.#cursor.style.left = `${100 * this.#share(this.#player.frame)}%`;
  }

  /** @param {number} frame */
  #share(frame) {
    return (frame - this.#player.first) / (this.#player.last - this.#player.first || 1);
  }

  #drawCurves() {
    const context = freshContext(this.#canvas);
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const finite = this.#series.flatMap((series) => series.values).filter(Number.isFinite);
    const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
    const high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
    context.lineWidth = 1.5;
    context.lineCap = context.lineJoin = "round";
    for (const { colour, frames, values } of this.#series) {
      context.beginPath();
      values.forEach((value, i) => {
        if (!Number.isFinite(value)) return;
        const x = this.#share(frames[i]) * width;
        const y = 4 + (height - 8) * (high > low ? (high - value) / (high - low) : 0.5);
        if (!Number.isFinite(values[i - 1])) context.moveTo(x - 0.1, y);
        context.lineTo(x, y);
      });
      context.strokeStyle = themeColour(colour);
      context.stroke();
    }
    this.#canvas.parentElement?.setAttribute("data-high", briefText(high));
    this.#canvas.parentElement?.setAttribute("data-low", high > low ? briefText(low) : "");
  }
}

/**
 * A plot of one value of the run, over the same of the expected run if there is one.
 * @param {import("./player.js").Player} player
 * @param {string} title
 * @param {(track: import("./track.js").Track, frame: KeptFrame) => number | null | undefined} read
 * @param {(value: number | null | undefined) => string} toText
 */
export function plotOfBothRuns(player, title, read, toText) {
  const tracks = player.expected ? [player.expected, player.actual] : [player.actual];
  const series = tracks.map((track) => ({
    colour: track === player.actual ? "awake" : "ghost",
    frames: track.numbers,
    values: track.frames.map((frame) => read(track, frame) ?? NaN),
  }));
  const plot = new Plot(player, title, series);
  const update = () => {
    const [actual, expected] = [player.actual, player.expected].map((track) => {
      const frame = track?.frameAt(player.frame);
      return track && frame ? toText(read(track, frame)) : "";
    });
    plot.show(actual || "–", expected === actual ? "" : expected);
  };
  return { element: plot.element, update };
}
