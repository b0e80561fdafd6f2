import { FIELDS } from "./unpack.js";

/** @typedef {Actor & {state: Float32Array}} ShownBody */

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
  for (const { figure, parts } of track.castAt(number).actors.values()) {
    const slot = frame.slots.get(figure.id);
    if (slot !== undefined) bodies.push({ figure, parts, state: frame.values.subarray(slot, slot + FIELDS.length) });
  }
  if (track.hasOutlines) return bodies;
  return bodies.map((body) => {
    const lent = other?.stateOf(body.figure.name, other.frameAt(number));
    const state = body.state.map((value, field) => (Number.isNaN(value) ? (lent?.[field] ?? 0) : value));
    return { ...body, ...other?.castAt(number).actors.get(body.figure.name), state };
  });
}

/**
 * The word for its colour in the legend.
 * @param {ShownBody} body
 * @param {Figure} part
 */
export function lookOf({ figure, state }, part = figure) {
  if (!figure.enabled || !part.enabled) return "disabled";
  if (part.sensor) return "sensor";
  if (figure.kind === "character") return "character";
  if (figure.motion !== "dynamic") return figure.motion;
  return state[FIELDS.indexOf("awake")] ? "awake" : "asleep";
}
