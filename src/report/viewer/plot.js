import { freshContext, make, themeColour } from "./dom.js";
import { briefText } from "./numbers.js";

/** @typedef {{title: string, unit: string}} Caption */

/**
 * @param {HTMLElement} element It spans the whole run.
 * @param {number} clientX
 * @param {import("./player.js").Player} player
 */
export function frameUnder(element, clientX, player) {
  const box = element.getBoundingClientRect();
  return player.first + ((clientX - box.left) / box.width) * (player.last - player.first);
}

/**
 * Makes an element a scrubber. A drag stays with it wherever the pointer goes, and a finger may still scroll the page.
 * @param {HTMLElement} element
 * @param {import("./player.js").Player} player
 */
export function seekByDragging(element, player) {
  /** @param {MouseEvent} event */
  const seek = (event) => player.seek(frameUnder(element, event.clientX, player));
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") seek(event);
  });
  element.addEventListener("pointermove", (event) => {
    const isScrolling = event.pointerType === "touch" && Math.abs(event.movementY) >= Math.abs(event.movementX);
    if (element.hasPointerCapture(event.pointerId) && !isScrolling) seek(event);
  });
  element.addEventListener("click", seek);
}

/** Values over the whole run, with a cursor at the current frame. Clicking or dragging on it seeks. */
export class Plot {
  #canvas = make("canvas", "");
  #cursor = make("i", "cursor");
  #value = make("output", "");
  #range = make("div", "range");
  #player;
  #series;

  /**
   * @param {import("./player.js").Player} player
   * @param {Caption} caption
   * @param {Series[]} series
   */
  constructor(player, { title, unit }, series) {
    this.#player = player;
    this.#series = series;
    const chart = make("div", "chart", this.#canvas, this.#cursor);
    const label = make("span", "title", title, make("small", "", unit));
    label.title = title;
    this.element = make("figure", "plot", make("figcaption", "", label, this.#value), chart, this.#range);
    this.element.dataset.plot = title;
    seekByDragging(chart, player);
    new ResizeObserver(() => this.#drawCurves()).observe(this.#canvas);
  }

  /**
   * @param {string} text The value at the current frame.
   * @param {string} expected What the other run has there, if that differs.
   */
  show(text, expected = "") {
    this.#value.replaceChildren(...(expected ? [make("span", "expected", expected)] : []), text);
    this.#cursor.style.left = `${100 * this.#player.shareOf(this.#player.frame)}%`;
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
        const x = this.#player.shareOf(frames[i]) * width;
        const y = 4 + (height - 8) * (high > low ? (high - value) / (high - low) : 0.5);
        if (!Number.isFinite(values[i - 1])) context.moveTo(x - 0.1, y);
        context.lineTo(x, y);
      });
      context.strokeStyle = themeColour(colour);
      context.stroke();
    }
    this.#range.replaceChildren(make("span", "", briefText(high)), make("span", "", high > low ? briefText(low) : ""));
  }
}

/**
 * A plot of one value of the run, over the same of the expected run if there is one.
 * @param {import("./player.js").Player} player
 * @param {Caption} caption
 * @param {(track: import("./track.js").Track, frame: KeptFrame) => number | null | undefined} read
 * @param {(value: number | null | undefined) => string} toText
 */
export function plotOfBothRuns(player, caption, read, toText) {
  const tracks = player.expected ? [player.expected, player.actual] : [player.actual];
  const series = tracks.map((track) => ({
    colour: track === player.actual ? "awake" : "ghost",
    frames: track.numbers,
    values: track.frames.map((frame) => read(track, frame) ?? NaN),
  }));
  const plot = new Plot(player, caption, series);
  const update = () => {
    const [actual, expected] = [player.actual, player.expected].map((track) => {
      const frame = track?.frameAt(player.frame);
      return track && frame ? toText(read(track, frame)) : "";
    });
    plot.show(actual || "–", expected === actual ? "" : expected);
  };
  return { element: plot.element, update };
}
