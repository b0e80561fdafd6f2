import { bodiesAt, lookOf } from "./bodies.js";
import { Camera } from "./camera.js";
import { byId, freshContext } from "./dom.js";
import { briefText, lastAtMost } from "./numbers.js";
import { AT_ORIGIN, Pen, placed } from "./pen.js";

/** @typedef {import("./bodies.js").ShownBody} ShownBody */

/** @type {Record<string, import("./pen.js").Ink>} */
const INKS = {
  awake: { colour: "awake", fill: 0.5 },
  asleep: { colour: "asleep", fill: 0.4 },
  static: { colour: "static", fill: 0.22, width: 1.5 },
  kinematic: { colour: "kinematic", fill: 0.4 },
  character: { colour: "character", fill: 0.5 },
  sensor: { colour: "sensor", fill: 0.12, dash: [5, 3] },
  disabled: { colour: "static", dash: [2, 4] },
  oneWay: { colour: "static", fill: 0.1, width: 1.5, dash: [8, 3] },
  area: { colour: "area", fill: 0.14 },
  ghost: { colour: "ghost", fill: 0.08, dash: [4, 3] },
  joint: { colour: "text", width: 1.5 },
  anchor: { colour: "text", fill: 1 },
  contact: { colour: "contact", fill: 1 },
  query: { colour: "query", fill: 0.1 },
  hit: { colour: "query", fill: 1 },
  selected: { colour: "text", width: 2 },
  differing: { colour: "alert", width: 2.5 },
  trail: { colour: "muted" },
  grid: { colour: "grid" },
};

const CONTACT_SECONDS = 0.2;

/** The picture of one frame. */
export class Stage {
  canvas = byId("stage", HTMLCanvasElement);
  #player;
  #eventFrames;
  /** @type {ShownBody[]} */
  #bodies = [];
  #pen;

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.#player = player;
    this.#eventFrames = player.actual.events.map((event) => event.frame);
    this.camera = new Camera(player.data);
    this.#pen = new Pen(freshContext(this.canvas), this.camera);
    byId("layers", HTMLElement).addEventListener("change", () => player.redraw());
    player.watch(() => this.#draw());
  }

  /**
   * The name of the body under a pixel; one that moves, if there is a choice.
   * @param {Point} pixel
   */
  bodyAt(pixel) {
    const under = this.#bodies.filter(({ parts, state }) =>
      this.#outlinesOf(parts).some((outline) => this.#pen.covers(outline, state, pixel)),
    );
    return (under.filter((body) => body.figure.motion !== "static").at(-1) ?? under.at(-1))?.figure.name ?? "";
  }

  #draw() {
    const { actual, expected, frame, selected } = this.#player;
    const ghosts = bodiesAt(expected, actual, frame);
    const own = bodiesAt(actual, expected, frame);
    const borrowed = actual.hasOutlines && own.length > 0 ? [] : ghosts.filter(isStatic);
    this.#bodies = [...borrowed, ...own.filter(isStatic), ...own.filter((body) => !isStatic(body))];
    const chosen = [...own, ...ghosts].find((body) => body.figure.name === selected);

    Object.assign(this.camera, { width: this.canvas.clientWidth, height: this.canvas.clientHeight });
    if (chosen && showsLayer("follow")) this.camera.centre = [chosen.state[0], chosen.state[1]];
    this.#pen = new Pen(freshContext(this.canvas), this.camera);

    this.#drawGrid();
    const cast = actual.castAt(frame);
    for (const outline of cast.areas.flatMap((area) => area.outlines)) this.#pen.draw(outline, AT_ORIGIN, INKS.area);
    for (const body of this.#bodies) this.#drawBody(body);
    if (showsLayer("ghost")) this.#drawGhosts(ghosts);
    if (showsLayer("joints")) this.#drawJoints(cast.joints);
    if (showsLayer("contacts")) this.#drawContacts();
    if (showsLayer("queries")) this.#drawQueries();
    this.#drawMarks(chosen);
  }

  #drawGrid() {
    const { camera } = this;
    const spacing = 10 ** Math.ceil(Math.log10(24 / camera.scale));
    const [left, top] = camera.toWorld([0, 0]);
    const [right, bottom] = camera.toWorld([camera.width, camera.height]);
    /** @type {(a: number, b: number) => number[]} */
    const between = (a, b) =>
      Array.from(
        { length: Math.abs(b - a) / spacing + 1 },
        (_, i) => (Math.ceil(Math.min(a, b) / spacing) + i) * spacing,
      );
    for (const x of between(left, right))
      this.#pen.line(
        [
          [x, top],
          [x, bottom],
        ],
        INKS.grid,
      );
    for (const y of between(top, bottom))
      this.#pen.line(
        [
          [left, y],
          [right, y],
        ],
        INKS.grid,
      );
    const unit = this.#player.data.unitsPerMeter === 1 ? "m" : "units";
    byId("grid-size", HTMLElement).textContent = `grid ${briefText(spacing)} ${unit}`;
  }

  /**
   * What has no outline gets a small circle.
   * @param {Figure[]} parts
   * @returns {Outline[]}
   */
  #outlinesOf(parts) {
    if (parts.length > 0) return parts.flatMap((part) => part.outlines);
    return [{ form: "round", points: [[0, 0]], radius: 5 / this.camera.scale }];
  }

  /**
   * @param {ShownBody} body
   * @param {import("./pen.js").Ink} ink
   */
  #drawWhole({ parts, state }, ink) {
    for (const outline of this.#outlinesOf(parts)) this.#pen.draw(outline, state, ink);
  }

  /** @param {ShownBody} body */
  #drawBody(body) {
    if (body.parts.length === 0) this.#drawWhole(body, INKS[lookOf(body)]);
    for (const part of body.parts) {
      const look = lookOf(body, part);
      const ink = INKS[look === "static" && part.oneWay ? "oneWay" : look];
      for (const outline of part.outlines) this.#pen.draw(outline, body.state, ink);
    }
  }

  /**
   * Scenery has a ghost only where it was moved.
   * @param {ShownBody[]} ghosts
   */
  #drawGhosts(ghosts) {
    const scenery = new Map(this.#bodies.filter(isStatic).map((body) => [body.figure.name, body.state]));
    for (const ghost of ghosts) {
      const same = scenery.get(ghost.figure.name)?.every((value, field) => value === ghost.state[field]);
      if (!same) this.#drawWhole(ghost, INKS.ghost);
    }
  }

  /** @param {Figure[]} joints */
  #drawJoints(joints) {
    if (joints.length === 0) return;
    const states = new Map(this.#bodies.map((body) => [body.figure.id, body.state]));
    for (const { body, other, outlines } of joints) {
      const [a, b] = [body ? states.get(body) : AT_ORIGIN, states.get(other)];
      if (!a || !b || outlines.length === 0) continue;
      const anchors = [placed(a, outlines[0].points[0]), placed(b, outlines[0].points[1])];
      this.#pen.line([anchors[0], ...(outlines[1]?.points ?? []), anchors[1]], INKS.joint);
      for (const anchor of anchors) this.#pen.dot(anchor, 2, INKS.anchor);
    }
  }

  /**
   * The events of one type in the latest `span` frames.
   * @param {string} type
   * @param {number} span
   */
  #recentEvents(type, span) {
    const { actual, frame } = this.#player;
    const [from, to] = [frame - span, frame].map((limit) => lastAtMost(this.#eventFrames, limit) + 1);
    return actual.events.slice(from, to).filter((event) => event.type === type);
  }

  /** Each new contact flashes where it began. */
  #drawContacts() {
    const span = CONTACT_SECONDS * this.#player.data.rate;
    for (const { frame, numbers } of this.#recentEvents("contact_begin", span)) {
      this.#pen.dot([numbers[0], numbers[1]], 2.5 * (1 - (this.#player.frame - frame) / span), INKS.contact);
    }
  }

  #drawQueries() {
    const { actual, frame } = this.#player;
    for (const look of actual.frameAt(frame)?.looks ?? []) this.#pen.draw(look, AT_ORIGIN, INKS.query);
    for (const { numbers } of this.#recentEvents("query_hit", 1))
      this.#pen.dot([numbers[0], numbers[1]], 2.5, INKS.hit);
  }

  /** @param {ShownBody | undefined} chosen */
  #drawMarks(chosen) {
    const { actual, data, frame } = this.#player;
    if (chosen) {
      const states = actual.frames.map((kept) => kept.number <= frame && actual.stateOf(chosen.figure.name, kept));
      this.#pen.line(
        states.flatMap((state) => (state ? [[state[0], state[1]]] : [])),
        INKS.trail,
      );
      this.#drawWhole(chosen, INKS.selected);
    }
    const differing = this.#bodies.find((body) => body.figure.name === data.comparison?.first?.body);
    if (differing) this.#drawWhole(differing, INKS.differing);
    if (chosen) this.#pen.label([chosen.state[0], chosen.state[1]], chosen.figure.name);
  }
}

/** @param {ShownBody} body */
function isStatic(body) {
  return body.figure.motion === "static";
}

/** @param {string} name */
function showsLayer(name) {
  return byId(`show-${name}`, HTMLInputElement).checked;
}
