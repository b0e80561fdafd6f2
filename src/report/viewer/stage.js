import { bodiesAt, lookOf } from "./bodies.js";
import { Camera } from "./camera.js";
import { differingBody } from "./difference.js";
import { byId, freshContext } from "./dom.js";
import { INKS } from "./inks.js";
import { JOINT_GLYPHS } from "./legend.js";
import { drawMapGround, drawMapMarks } from "./map.js";
import { briefText, lastAtMost } from "./numbers.js";
import { AT_ORIGIN, Pen, placed } from "./pen.js";

/** @typedef {import("./bodies.js").ShownBody} ShownBody */

/** @typedef {{name: string, outline: Outline}} Shown A joint, an area or a query, placed in the world. */

const CONTACT_SECONDS = 0.2;
const BREAK_SECONDS = 0.5;

/** The picture of one frame. */
export class Stage {
  canvas = byId("stage", HTMLCanvasElement);
  #player;
  #eventFrames;
  /** @type {ShownBody[]} */
  #bodies = [];
  /** @type {ShownBody[]} */
  #ghosts = [];
  /** @type {Shown[]} Joints and rays, which are thin, and so are picked before bodies. */
  #lines = [];
  /** @type {Shown[]} Areas and shape queries, which are picked after bodies. */
  #regions = [];
  #differing;
  #pansSeen = 0;
  #pen;

  /** @param {import("./player.js").Player} player */
  constructor(player) {
    this.#player = player;
    this.#eventFrames = player.actual.events.map((event) => event.frame);
    this.#differing = differingBody(player);
    this.camera = new Camera(player.data);
    this.#pen = new Pen(freshContext(this.canvas), this.camera);
    byId("layers", HTMLElement).addEventListener("change", () => player.redraw());
    player.watch(() => this.#draw());
  }

  /**
   * The name of what is under a pixel; a body that moves, if there is a choice of bodies.
   * @param {Point} pixel
   */
  nameAt(pixel) {
    /** @type {(list: Shown[]) => string | undefined} */
    const among = (list) => list.find(({ outline }) => this.#pen.covers(outline, AT_ORIGIN, pixel))?.name;
    const under = [...this.#ghosts, ...this.#bodies].filter(({ parts, state }) =>
      this.#outlinesOf(parts).some((outline) => this.#pen.covers(outline, state, pixel)),
    );
    const body = under.filter((one) => !isStatic(one)).at(-1) ?? under.at(-1);
    return among(this.#lines) ?? body?.entity.name ?? among(this.#regions) ?? "";
  }

  #draw() {
    const { actual, expected, frame, selected } = this.#player;
    const ghosts = bodiesAt(expected, actual, frame);
    const own = bodiesAt(actual, expected, frame);
    const borrowed = actual.hasOutlines && own.length > 0 ? [] : ghosts.filter(isStatic);
    this.#bodies = [...borrowed, ...own.filter(isStatic), ...own.filter((body) => !isStatic(body))];
    const chosen = [...own, ...ghosts].find((body) => body.entity.name === selected);

    Object.assign(this.camera, { width: this.canvas.clientWidth, height: this.canvas.clientHeight });
    if (this.#pansSeen !== this.camera.pans) byId("show-follow", HTMLInputElement).checked = false;
    this.#pansSeen = this.camera.pans;
    if (chosen && showsLayer("follow")) this.camera.centre = [chosen.state[0], chosen.state[1]];
    this.#pen = new Pen(freshContext(this.canvas), this.camera);

    this.#drawGrid();
    const contents = actual.contentsAt(frame);
    [this.#ghosts, this.#lines] = [[], []];
    this.#regions = contents.areas.flatMap(({ name, outlines }) => outlines.map((outline) => ({ name, outline })));
    drawMapGround(this.#pen, this.#player.data.map);
    for (const { outline } of this.#regions) this.#pen.draw(outline, AT_ORIGIN, INKS.area);
    for (const body of this.#bodies) this.#drawBody(body);
    if (showsLayer("ghost")) this.#drawGhosts(ghosts);
    if (showsLayer("joints")) this.#drawJoints(contents.joints);
    if (showsLayer("contacts")) this.#drawContacts();
    if (showsLayer("queries")) this.#drawQueries();
    this.#drawBreaks();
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
   * @param {Entity[]} parts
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
      const ink = INKS[part.oneWay && look !== "disabled" ? "oneWay" : look];
      for (const outline of part.outlines) this.#pen.draw(outline, body.state, ink);
    }
  }

  /**
   * Scenery has a ghost only where it was moved or reshaped.
   * @param {ShownBody[]} ghosts
   */
  #drawGhosts(ghosts) {
    const scenery = new Map(this.#bodies.filter(isStatic).map((body) => [body.entity.name, body]));
    this.#ghosts = ghosts.filter((ghost) => {
      const own = scenery.get(ghost.entity.name);
      return !own?.state.every((value, field) => value === ghost.state[field]) || shapeKey(own) !== shapeKey(ghost);
    });
    for (const ghost of this.#ghosts) this.#drawWhole(ghost, INKS.ghost);
  }

  /** @param {Entity[]} joints */
  #drawJoints(joints) {
    if (joints.length === 0) return;
    const states = new Map(this.#bodies.map((body) => [body.entity.id, body.state]));
    for (const { name, detail, body, other, outlines } of joints) {
      const [a, b] = [body ? states.get(body) : AT_ORIGIN, states.get(other)];
      if (!a || !b || outlines.length === 0) continue;
      const anchors = [placed(a, outlines[0].points[0]), placed(b, outlines[0].points[1])];
      const points = [anchors[0], ...(outlines[1]?.points ?? []), anchors[1]];
      this.#pen.line(points, ["rope", "spring", "mouse"].includes(detail) ? INKS.slackJoint : INKS.joint);
      const isApart = Math.hypot(anchors[0][0] - anchors[1][0], anchors[0][1] - anchors[1][1]) * this.camera.scale > 16;
      for (const anchor of anchors.slice(isApart ? 0 : 1))
        this.#pen.glyph(anchor, JOINT_GLYPHS[detail] ?? "●", INKS.joint);
      this.#lines.push({
        name,
        outline: isApart
          ? { form: "line", points, radius: 0 }
          : { form: "round", points: [anchors[1]], radius: 5 / this.camera.scale },
      });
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
    for (const outline of actual.frameAt(frame)?.queryOutlines ?? []) {
      this.#pen.draw(outline, AT_ORIGIN, INKS.query);
      (outline.form === "line" ? this.#lines : this.#regions).push({ name: outline.name, outline });
    }
    for (const { numbers } of this.#recentEvents("query_hit", 1))
      this.#pen.dot([numbers[0], numbers[1]], 2.5, INKS.hit);
  }

  /** What broke is gone, so it is marked where it was last seen. */
  #drawBreaks() {
    const { actual, expected, data } = this.#player;
    const span = BREAK_SECONDS * data.rate;
    const MOST_MARKS = 5;
    for (const { frame, a } of [...this.#recentEvents("break", span), ...this.#recentEvents("joint_break", span)].slice(
      -MOST_MARKS,
    )) {
      const before = actual.numbers[lastAtMost(actual.numbers, frame - 1)];
      const joint = actual.contentsAt(before).joints.find(({ name }) => name === a);
      const body = bodiesAt(actual, expected, before).find(({ entity }) =>
        joint ? entity.id === joint.other : entity.name === a,
      );
      if (!body) continue;
      const place = placed(body.state, joint?.outlines[0]?.points[1] ?? [0, 0]);
      if (joint) this.#pen.dot(place, 6, INKS.differing);
      else this.#drawWhole(body, INKS.differing);
      this.#pen.label(place, `${a} broke`);
    }
  }

  /** @param {ShownBody | undefined} chosen */
  #drawMarks(chosen) {
    const { actual, data, frame } = this.#player;
    if (chosen) {
      const states = actual.frames.map((kept) => kept.number <= frame && actual.stateOf(chosen.entity.name, kept));
      this.#pen.line(
        states.flatMap((state) => (state ? [[state[0], state[1]]] : [])),
        INKS.trail,
      );
      this.#drawWhole(chosen, INKS.selected);
    }
    const shown = [...this.#lines, ...this.#regions].filter(({ name }) => name === this.#player.selected);
    for (const { outline } of shown) this.#pen.draw(outline, AT_ORIGIN, INKS.selected);
    if (shown.length > 0) this.#pen.label(shown[0].outline.points[0], shown[0].name);
    drawMapMarks(this.#pen, data.map);
    const differing = this.#bodies.find((body) => body.entity.name === this.#differing);
    if (differing) this.#drawWhole(differing, INKS.differing);
    if (chosen) this.#pen.label([chosen.state[0], chosen.state[1]], chosen.entity.name);
  }
}

/** @param {ShownBody} body */
function isStatic(body) {
  return body.entity.motion === "static";
}

/** @type {WeakMap<Entity[], string>} */
const shapeKeys = new WeakMap();

/**
 * Text that is equal for bodies of equal shape.
 * @param {ShownBody} body
 */
function shapeKey({ parts }) {
  if (!shapeKeys.has(parts)) shapeKeys.set(parts, JSON.stringify(parts.map((part) => part.outlines)));
  return shapeKeys.get(parts);
}

/** @param {string} name */
function showsLayer(name) {
  return byId(`show-${name}`, HTMLInputElement).checked;
}
