import { lastAtMost } from "./numbers.js";
import { FIELDS, inflate, PoseDecoder } from "./unpack.js";

/** One run: the frames that the page keeps of it, its figures and its events. */
export class Track {
  /** @type {KeptFrame[]} */
  frames = [];
  /** @type {number[]} */
  numbers = [];
  /** @type {RunEvent[]} */
  events = [];
  /** @type {RunEvent[]} Those of `events` that are landings and takeoffs. */
  groundEvents = [];
  /** @type {string[]} */
  probeNames = [];
  /** @type {Map<string, Set<number>>} A name has several ids if its body is spawned again. */
  idsByName = new Map();
  /** Another program's table has none. */
  hasOutlines = false;

  /** @type {{figure: Figure, from: number, until: number}[]} The epochs for which each figure holds. */
  #spans = [];
  /** @type {Map<number, {until: number}>} */
  #openSpans = new Map();
  #epoch = 0;
  /** @type {{epoch: number, cast: Cast} | undefined} */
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
        track.events.push(event);
        if (type === "landing" || type === "takeoff") track.groundEvents.push(event);
      } else {
        track.#addFrame(note, decoder.next());
      }
    }
    return track;
  }

  /**
   * @param {FrameNote} note
   * @param {Poses} poses
   */
  #addFrame(note, poses) {
    const ended = [...note.gone, ...note.figures.map((figure) => figure.id)];
    if (ended.length > 0) ++this.#epoch;
    for (const id of ended) {
      const span = this.#openSpans.get(id);
      if (span) span.until = this.#epoch;
    }
    for (const figure of note.figures) {
      const span = { figure, from: this.#epoch, until: Infinity };
      this.#spans.push(span);
      this.#openSpans.set(figure.id, span);
      this.hasOutlines ||= figure.outlines.length > 0;
      if (isActor(figure))
        this.idsByName.set(figure.name, (this.idsByName.get(figure.name) ?? new Set()).add(figure.id));
    }
    this.frames.push({ ...note, ...poses, epoch: this.#epoch });
    this.numbers.push(note.number);
  }

  /** Every figure that the run ever has. */
  get figures() {
    return this.#spans.map((span) => span.figure);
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
  castAt(number) {
    const epoch = this.frames[Math.max(0, lastAtMost(this.numbers, number))]?.epoch ?? 0;
    if (this.#cached?.epoch !== epoch) {
      const current = this.#spans.filter((span) => span.from <= epoch && epoch < span.until);
      this.#cached = { epoch, cast: castOf(current.map((span) => span.figure)) };
    }
    return this.#cached.cast;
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

/** @param {Figure} figure */
function isActor(figure) {
  return figure.kind === "body" || figure.kind === "character";
}

/**
 * @param {Figure[]} figures
 * @returns {Cast}
 */
function castOf(figures) {
  const actors = figures.filter(isActor).map((figure) => ({ figure, parts: figure.outlines.length ? [figure] : [] }));
  const actorsById = new Map(actors.map((actor) => [actor.figure.id, actor]));
  for (const figure of figures) {
    if (figure.kind === "collider") actorsById.get(figure.body)?.parts.push(figure);
  }
  return {
    actors: new Map(actors.map((actor) => [actor.figure.name, actor])),
    joints: figures.filter((figure) => figure.kind === "joint" && figure.enabled),
    queries: figures.filter((figure) => figure.kind === "query"),
    areas: figures.filter((figure) => figure.kind === "area" && figure.enabled),
  };
}
