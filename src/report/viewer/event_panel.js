import { byId, make } from "./dom.js";
import { eventsOfBothRuns, sidesOf, subjectOf, valuesOf } from "./events.js";
import { clamp, lastAtMost } from "./numbers.js";

/** As in panels.css. */
const EVENT_ROW_HEIGHT = 24;
/** While playing: nobody reads faster, and laying out the rows costs as much as drawing a pile. */
const EVENT_REFRESH_MS = 400;

/**
 * The events, as a list that filters and seeks. Only the rows in sight exist, so its length costs nothing. The list is
 * one stop for the Tab key, and ↑ and ↓ move within it.
 */
export class EventPanel {
  #list = byId("event-list", HTMLElement);
  #rows = byId("event-rows", HTMLElement);
  #text = byId("event-text", HTMLInputElement);
  #type = byId("event-type", HTMLSelectElement);
  #player;
  #all;
  /** @type {RunEvent[]} */
  #events = [];
  /** @type {number[]} */
  #frames = [];
  /** @type {RunEvent | undefined} */
  #chosen;
  #shownFrame = NaN;
  #shownSelection = "";
  #shownAt = -Infinity;

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.#player = player;
    this.#all = eventsOfBothRuns(player);
    for (const type of new Set(this.#all.map((event) => event.type))) this.#type.add(new Option(type));
    for (const control of [this.#text, this.#type]) control.addEventListener("input", () => this.#filter());
    this.#list.addEventListener("scroll", () => this.#drawRows());
    this.#list.addEventListener("keydown", (event) => this.#moveByKey(event));
    // The rows must hold still until the press ends.
    this.#list.addEventListener("pointerdown", () => {
      player.playing = false;
    });
    new ResizeObserver(() => this.#drawRows()).observe(this.#list);
    this.#filter();
    player.watch(() => this.#follow());
  }

  #filter() {
    const words = this.#text.value.toLowerCase().split(/\s+/);
    this.#events = this.#all.filter((event) => {
      const text = `${event.type} ${sidesOf(event)}`.toLowerCase();
      return ["", event.type].includes(this.#type.value) && words.every((word) => text.includes(word));
    });
    this.#frames = this.#events.map((event) => event.frame);
    const [count, total] = [this.#events.length, this.#all.length];
    byId("event-count", HTMLElement).textContent = count === total ? `${count}` : `${count} of ${total}`;
    this.#rows.style.height = `${count * EVENT_ROW_HEIGHT}px`;
    this.#shownFrame = NaN;
    this.#follow();
  }

  /** The place of the first event at or after the current frame. */
  get #next() {
    return lastAtMost(this.#frames, this.#player.frame - 1) + 1;
  }

  /** Scrolls to the current frame's events, unless the pointer is on the list. */
  #follow() {
    const { frame, selected } = this.#player;
    if (this.#shownFrame === frame && this.#shownSelection === selected) return;
    if (this.#player.playing && performance.now() - this.#shownAt < EVENT_REFRESH_MS) return;
    this.#shownAt = performance.now();
    [this.#shownFrame, this.#shownSelection] = [frame, selected];
    // Another body's event would be taken for the selected one's.
    const now = this.#events.slice(this.#next, lastAtMost(this.#frames, frame) + 1);
    this.#chosen =
      now.find(({ type }) => type === "failure") ?? now.find(({ a, b }) => !selected || [a, b].includes(selected));
    // First, since the list's height depends on it.
    this.#drawDetail();
    const place = this.#next + Math.max(0, this.#chosen ? now.indexOf(this.#chosen) : 0);
    if (!this.#list.matches(":hover")) this.#list.scrollTop = (place - 2) * EVENT_ROW_HEIGHT;
    this.#drawRows();
  }

  /** @param {KeyboardEvent} key */
  #moveByKey(key) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key.key];
    if (!step || this.#events.length === 0) return;
    key.preventDefault();
    const from = this.#chosen ? this.#events.indexOf(this.#chosen) : this.#next - Math.max(step, 0);
    const place = clamp(from + step, 0, this.#events.length - 1);
    this.#list.scrollTop = (place - 2) * EVENT_ROW_HEIGHT;
    this.#choose(this.#events[place]);
  }

  /** @param {RunEvent} event */
  #choose(event) {
    const player = this.#player;
    const subject = subjectOf(player, event);
    // A page may lack the event's own frame, and the body may be gone by the next.
    const isKept = player.timeline.includes(event.frame);
    player.seek((subject && !isKept ? player.actual.nearestFrameWith(subject, event.frame) : undefined) ?? event.frame);
    player.select(subject ?? player.selected);
    this.#shownSelection = player.selected;
    this.#chosen = event;
    this.#shownFrame = player.frame;
    this.#drawDetail();
    this.#drawRows();
  }

  #drawRows() {
    const first = Math.floor(this.#list.scrollTop / EVENT_ROW_HEIGHT);
    const visible = this.#events.slice(first, first + this.#list.clientHeight / EVENT_ROW_HEIGHT + 2);
    this.#rows.style.paddingTop = `${first * EVENT_ROW_HEIGHT}px`;
    this.#rows.replaceChildren(...visible.map((event) => this.#row(event)));
  }

  #drawDetail() {
    const chosen = this.#chosen;
    byId("event-detail", HTMLElement).replaceChildren(
      chosen
        ? make("b", "", `${chosen.isExpected ? "expected: " : ""}${chosen.type} ${sidesOf(chosen)} `)
        : "Choose an event.",
      ...(chosen ? valuesOf(chosen, this.#player.data) : []).map((value) => make("span", "chip", value)),
    );
  }

  /** @param {RunEvent} event */
  #row(event) {
    const row = make(
      "button",
      ["past", "now", "future"][Math.sign(event.frame - this.#player.frame) + 1],
      make("span", "frame", String(event.frame)),
      make("span", "type", event.type),
      make("span", "sides", `${event.isExpected ? "expected: " : ""}${sidesOf(event)}`),
    );
    row.tabIndex = -1;
    row.classList.toggle("chosen", event === this.#chosen);
    row.classList.toggle("failure", event.type === "failure");
    row.classList.toggle("expected", Boolean(event.isExpected));
    row.addEventListener("click", () => this.#choose(event));
    return row;
  }
}
