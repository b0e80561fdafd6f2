import { FIELDS } from "./unpack.js";

/** @typedef {BodyWithParts & {state: Float32Array}} ShownBody */

/**
 * A track's bodies in one frame. Another program's table borrows outlines, and the columns it lacks, from the other run.
 * @param {import("./track.js").Track | undefined} track
 * @param {import("./track.js").Track | undefined} other
 * @param {number} number
 * @returns {ShownBody[]}
 */
export function bodiesAt(track, other, number) {
  const frame = track?.frameAt(number);
  if (!track || !frame) return [];
  const bodies = [];
  for (const { entity, parts } of track.contentsAt(number).bodies.values()) {
    const slot = frame.slots.get(entity.id);
    if (slot !== undefined) bodies.push({ entity, parts, state: frame.values.subarray(slot, slot + FIELDS.length) });
  }
  if (track.hasOutlines) return bodies;
  return bodies.map((body) => {
    const lent = other?.stateOf(body.entity.name, other.frameAt(number));
    const state = body.state.map((value, field) => (Number.isNaN(value) ? (lent?.[field] ?? 0) : value));
    return { ...body, ...other?.contentsAt(number).bodies.get(body.entity.name), state };
  });
}

/**
 * The word for its colour in the legend.
 * @param {ShownBody} body
 * @param {Entity} part
 */
export function lookOf({ entity, state }, part = entity) {
  if (!entity.enabled || !part.enabled) return "disabled";
  if (part.sensor) return "sensor";
  if (entity.kind === "character") return "character";
  if (entity.motion !== "dynamic") return entity.motion;
  return state[FIELDS.indexOf("awake")] ? "awake" : "asleep";
}
