import { byId, make } from "./dom.js";
import { exactText, lastAtMost } from "./numbers.js";

/** As in panels.css. */
const EVENT_ROW_HEIGHT = 24;
/** While playing: nobody reads faster, and laying out the rows costs as much as drawing a pile. */
const EVENT_REFRESH_MS = 400;

/** The events, as a list that filters and seeks. Only the rows in sight exist, so its length costs nothing. */
export class EventPanel {
  #list = byId("event-list", HTMLElement);
  #rows = byId("event-rows", HTMLElement);
  #text = byId("event-text", HTMLInputElement);
  #type = byId("event-type", HTMLSelectElement);
  #player;
  /** @type {RunEvent[]} */
  #events = [];
  /** @type {number[]} */
  #frames = [];
  #shownFrame = NaN;
  #shownAt = -Infinity;

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.#player = player;
    for (const type of new Set(player.actual.events.map((event) => event.type))) this.#type.add(new Option(type));
    for (const control of [this.#text, this.#type]) control.addEventListener("input", () => this.#filter());
    this.#list.addEventListener("scroll", () => this.#drawRows());
    new ResizeObserver(() => this.#drawRows()).observe(this.#list);
    this.#filter();
    player.watch(() => this.#follow());
  }

  #filter() {
    const words = this.#text.value.toLowerCase().split(/\s+/);
    const all = this.#player.actual.events;
    this.#events = all.filter(({ type, a, b }) => {
      const text = `${type} ${a} ${b}`.toLowerCase();
      return ["", type].includes(this.#type.value) && words.every((word) => text.includes(word));
    });
    this.#frames = this.#events.map((event) => event.frame);
    const count = this.#events.length;
    byId("event-count", HTMLElement).textContent = count === all.length ? `${count}` : `${count} of ${all.length}`;
    this.#rows.style.height = `${count * EVENT_ROW_HEIGHT}px`;
    this.#shownFrame = NaN;
    this.#follow();
  }

  /** Scrolls to the current frame's events, unless the pointer is on the list. */
  #follow() {
    if (this.#shownFrame === this.#player.frame) return;
    if (this.#player.playing && performance.now() - this.#shownAt < EVENT_REFRESH_MS) return;
    this.#shownAt = performance.now();
    this.#shownFrame = this.#player.frame;
    const next = lastAtMost(this.#frames, this.#shownFrame - 1) + 1;
    if (!this.#list.matches(":hover")) this.#list.scrollTop = (next - 2) * EVENT_ROW_HEIGHT;
    this.#drawRows();
  }

  #drawRows() {
    const first = Math.floor(this.#list.scrollTop / EVENT_ROW_HEIGHT);
    const visible = this.#events.slice(first, first + this.#list.clientHeight / EVENT_ROW_HEIGHT + 2);
    this.#rows.style.paddingTop = `${first * EVENT_ROW_HEIGHT}px`;
    this.#rows.replaceChildren(...visible.map((event) => this.#row(event)));
  }

  /** @param {RunEvent} event */
  #row({ frame, type, a, b, numbers }) {
    const player = this.#player;
    const sides = b ? `${a} / ${b}` : a;
    const row = make(
      "button",
      ["past", "now", "future"][Math.sign(frame - player.frame) + 1],
      make("span", "frame", String(frame)),
      make("span", "type", type),
      make("span", "sides", sides),
    );
    const values = player.data.eventNumbers[type].map((name, i) => `${name} ${exactText(numbers[i])}`);
    row.title = [sides, ...values].join("\n");
    const jump = () => {
      player.seek(frame);
      const { actors } = player.actual.castAt(player.frame);
      const mover = [a, b].find((name) => actors.has(name) && actors.get(name)?.figure.motion !== "static");
      if (mover) player.select(mover);
    };
    // While playing, a row is replaced before a click on it could end.
    row.addEventListener("pointerdown", jump);
    row.addEventListener("click", jump);
    return row;
  }
}
