import { lastAtMost } from "./numbers.js";
import { FIELDS, inflate, PoseDecoder } from "./unpack.js";

/** One run: the frames that the page keeps of it, its entities and its events. */
export class Track {
  /** @type {KeptFrame[]} */
  frames = [];
  /** @type {number[]} */
  numbers = [];
  /** @type {RunEvent[]} */
  events = [];
  /** @type {RunEvent[]} Landings and takeoffs. Those of the first frame say how things stand, and aren't in `events`. */
  groundEvents = [];
  /** @type {string[]} */
  probeNames = [];
  /** @type {Map<string, Set<number>>} A name has several ids if its body is spawned again. */
  idsByName = new Map();
  /** Another program's table has none. */
  hasOutlines = false;

  /** @type {{entity: Entity, from: number, until: number}[]} The revisions for which each entity holds. */
  #spans = [];
  /** @type {Map<number, {until: number}>} */
  #openSpans = new Map();
  #revision = 0;
  /** @type {{revision: number, contents: SceneContents} | undefined} */
  #cached;

  /** @param {PackedTrack} packed */
  static async load(packed) {
    const [notes, poses] = await Promise.all([inflate(packed.notes), inflate(packed.poses)]);
    const track = new Track();
    const decoder = new PoseDecoder(poses);
    track.probeNames = packed.probes;
    for (const line of new TextDecoder().decode(notes).split("\n").filter(Boolean)) {
      const note = JSON.parse(line);
      if (Array.isArray(note)) {
        const [frame, type, a, b, ...rest] = note;
        const hasText = typeof rest[0] === "string";
        const event = { frame, type, a, b, numbers: hasText ? [] : rest, text: hasText ? rest[0] : "" };
        const isGround = type === "landing" || type === "takeoff";
        if (isGround) track.groundEvents.push(event);
        if (!isGround || track.frames.length > 0) track.events.push(event);
      } else {
        track.#addFrame(note, decoder.next());
      }
    }
    track.events.sort((a, b) => a.frame - b.frame);
    return track;
  }

  /**
   * @param {FrameNote} note
   * @param {Poses} poses
   */
  #addFrame(note, poses) {
    const ended = [...note.gone, ...note.entities.map((entity) => entity.id)];
    if (ended.length > 0) ++this.#revision;
    for (const id of ended) {
      const span = this.#openSpans.get(id);
      if (span) span.until = this.#revision;
    }
    for (const entity of note.entities) {
      const span = { entity, from: this.#revision, until: Infinity };
      this.#spans.push(span);
      this.#openSpans.set(entity.id, span);
      this.hasOutlines ||= entity.outlines.length > 0;
      if (isBody(entity))
        this.idsByName.set(entity.name, (this.idsByName.get(entity.name) ?? new Set()).add(entity.id));
    }
    this.frames.push({ ...note, ...poses, revision: this.#revision });
    this.numbers.push(note.number);
  }

  /** Every entity that the run ever has. */
  get entities() {
    return this.#spans.map((span) => span.entity);
  }

  /** @param {number} number */
  frameAt(number) {
    const index = lastAtMost(this.numbers, number);
    return this.numbers[index] === number ? this.frames[index] : undefined;
  }

  /**
   * What there is at the latest kept frame up to this one.
   * @param {number} number
   */
  contentsAt(number) {
    const revision = this.frames[Math.max(0, lastAtMost(this.numbers, number))]?.revision ?? 0;
    if (this.#cached?.revision !== revision) {
      const current = this.#spans.filter((span) => span.from <= revision && revision < span.until);
      this.#cached = { revision, contents: contentsOf(current.map((span) => span.entity)) };
    }
    return this.#cached.contents;
  }

  /**
   * Of the kept frames on either side of a frame, one that has this body: the later if both do.
   * @param {string} name
   * @param {number} number
   */
  nearestFrameWith(name, number) {
    const before = lastAtMost(this.numbers, number - 1);
    return this.frames.slice(Math.max(before, 0), before + 2).findLast((frame) => this.stateOf(name, frame))?.number;
  }

  /**
   * A body's values in the order of FIELDS, if the frame has it.
   * @param {string} name
   * @param {KeptFrame | undefined} frame
   */
  stateOf(name, frame) {
    for (const id of this.idsByName.get(name) ?? []) {
      const slot = frame?.slots.get(id);
      if (slot !== undefined) return frame?.values.subarray(slot, slot + FIELDS.length);
    }
    return undefined;
  }
}

/** @param {Entity} entity */
function isBody(entity) {
  return entity.kind === "body" || entity.kind === "character";
}

/**
 * @param {Entity[]} entities
 * @returns {SceneContents}
 */
function contentsOf(entities) {
  const bodies = entities.filter(isBody).map((entity) => ({ entity, parts: entity.outlines.length ? [entity] : [] }));
  const bodiesById = new Map(bodies.map((body) => [body.entity.id, body]));
  for (const entity of entities) {
    if (entity.kind === "collider") bodiesById.get(entity.body)?.parts.push(entity);
  }
  return {
    bodies: new Map(bodies.map((body) => [body.entity.name, body])),
    joints: entities.filter((entity) => entity.kind === "joint" && entity.enabled),
    queries: entities.filter((entity) => entity.kind === "query"),
    areas: entities.filter((entity) => entity.kind === "area" && entity.enabled),
  };
}
