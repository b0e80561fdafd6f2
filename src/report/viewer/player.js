import { clamp, lastAtMost } from "./numbers.js";

/** @typedef {import("./track.js").Track} Track */

/** All that the user can change about what is shown. Each view redraws from it, at most once a screen frame. */
export class Player {
  playing = false;
  speed = 1;
  /** The name of a body, a joint, an area or a query; or nothing. */
  selected = "";
  /** In frames; it moves smoothly while playing. */
  #position;
  /** @type {(() => void)[]} */
  #views = [];
  #drawPending = false;
  /** @type {number | undefined} */
  #lastTick;

  /**
   * @param {PageData} data
   * @param {Track} actual
   * @param {Track | undefined} expected
   */
  constructor(data, actual, expected) {
    this.data = data;
    this.actual = actual;
    this.expected = expected;
    const entities = [...actual.entities, ...(expected?.entities ?? [])];
    /** All that can be selected. */
    this.names = new Set(entities.filter(({ kind }) => kind !== "collider").map(({ name }) => name));
    /** The frames that can be shown. */
    this.timeline = timelineOf(actual, expected, data.comparison?.first?.frame);
    this.first = this.timeline[0];
    this.last = this.timeline[this.timeline.length - 1];
    this.#position = this.first;
  }

  get frame() {
    return this.timeline[lastAtMost(this.timeline, this.#position)];
  }

  /**
   * How far along the run a frame is, from 0 to 1.
   * @param {number} frame
   */
  shareOf(frame) {
    return (frame - this.first) / (this.last - this.first || 1);
  }

  /** @param {() => void} view */
  watch(view) {
    this.#views.push(view);
  }

  /**
   * Pauses at that frame or, if the page lacks it, at the next that it has.
   * @param {number} frame
   */
  seek(frame) {
    const before = lastAtMost(this.timeline, Math.round(frame) - 1);
    this.#position = this.timeline[before + 1] ?? this.last;
    this.playing = false;
    this.redraw();
  }

  /** @param {number} count */
  step(count) {
    this.seek(this.timeline[clamp(lastAtMost(this.timeline, this.#position) + count, 0, this.timeline.length - 1)]);
  }

  togglePlay() {
    this.playing = !this.playing;
    if (this.playing && this.frame === this.last) this.#position = this.first;
    this.#lastTick = undefined;
    this.redraw();
  }

  /** @param {string} name */
  select(name) {
    this.selected = name;
    this.redraw();
  }

  redraw() {
    if (!this.#drawPending) requestAnimationFrame((now) => this.#tick(now));
    this.#drawPending = true;
  }

  /** @param {number} now */
  #tick(now) {
    this.#drawPending = false;
    if (this.playing) {
      // A tab that was hidden goes on from where it was.
      const seconds = Math.min((now - (this.#lastTick ?? now)) / 1000, 0.25);
      this.#lastTick = now;
      this.#position = Math.min(this.#position + seconds * this.data.rate * this.speed, this.last);
      this.playing = this.#position < this.last;
      this.redraw();
    }
    for (const view of this.#views) view();
  }
}

/**
 * The actual run's frames, and the expected one's where it goes on for longer or shows the difference.
 * @param {Track} actual
 * @param {Track | undefined} expected
 * @param {number | undefined} differing
 */
function timelineOf(actual, expected, differing) {
  const [start, end] = [actual.numbers[0] ?? Infinity, actual.numbers.at(-1) ?? Infinity];
  const extra = expected?.numbers.filter((number) => number < start || number > end || number === differing) ?? [];
  const numbers = [...new Set([...actual.numbers, ...extra])].sort((a, b) => a - b);
  return numbers.length > 0 ? numbers : [0];
}
