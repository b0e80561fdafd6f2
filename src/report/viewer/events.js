import { briefText, exactText, unitOf } from "./numbers.js";

/**
 * An event for each change of an input. On a thinned page it stands at the first kept frame that shows it.
 * @param {import("./track.js").Track} track
 * @param {string[]} inputs
 * @returns {RunEvent[]}
 */
function inputChanges(track, inputs) {
  return inputs.flatMap((name) => {
    const column = track.probeNames.indexOf(name);
    return track.frames.flatMap(({ number, probes }, i) => {
      const [value, before] = [probes[column] ?? 0, track.frames[i - 1]?.probes[column] ?? 0];
      return value === before
        ? []
        : { frame: number, type: "input", a: "", b: "", numbers: [], text: `${name} = ${briefText(value)}` };
    });
  });
}

/**
 * The run's events and inputs, and in a diff also the events that only the expected run has, in the order of their frames.
 * @param {import("./player.js").Player} player
 * @returns {RunEvent[]}
 */
export function eventsOfBothRuns({ actual, expected, data }) {
  /** @type {(event: RunEvent) => string} */
  const keyOf = ({ frame, type, a, b, numbers, text }) => JSON.stringify([frame, type, a, b, numbers, text]);
  const own = new Set(expected ? actual.events.map(keyOf) : []);
  const missing = expected?.events.filter((event) => !own.has(keyOf(event))) ?? [];
  return [
    ...inputChanges(actual, data.inputs),
    ...actual.events,
    ...missing.map((event) => ({ ...event, isExpected: true })),
  ].sort((a, b) => a.frame - b.frame);
}

/**
 * The side of an event that is worth selecting: one that moves, or else any that the page knows.
 * @param {import("./player.js").Player} player
 * @param {RunEvent} event
 */
export function subjectOf(player, { frame, a, b }) {
  const { actual } = player;
  const moves = [a, b].find((name) => {
    const body = actual.contentsAt(actual.nearestFrameWith(name, frame) ?? frame).bodies.get(name);
    return body && body.entity.motion !== "static";
  });
  return moves ?? [a, b].find((name) => player.names.has(name));
}

/** @param {RunEvent} event */
export function sidesOf({ a, b, text }) {
  return [b ? `${a} / ${b}` : a, text].filter(Boolean).join(": ");
}

/**
 * As in "impulse 2.5 kg m/s".
 * @param {RunEvent} event
 * @param {PageData} data
 */
export function valuesOf({ type, numbers }, data) {
  return (data.eventNumbers[type] ?? []).map((name, i) =>
    `${name} ${exactText(numbers[i])} ${unitOf(name, data)}`.trim(),
  );
}
