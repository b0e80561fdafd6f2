import { exactText, unitOf } from "./numbers.js";

/**
 * The run's events, and in a diff also those that only the expected run has, in the order of their frames.
 * @param {import("./player.js").Player} player
 * @returns {RunEvent[]}
 */
export function eventsOfBothRuns({ actual, expected }) {
  if (!expected) return actual.events;
  /** @type {(event: RunEvent) => string} */
  const keyOf = ({ frame, type, a, b, numbers, text }) => JSON.stringify([frame, type, a, b, numbers, text]);
  const own = new Set(actual.events.map(keyOf));
  const missing = expected.events.filter((event) => !own.has(keyOf(event)));
  return [...actual.events, ...missing.map((event) => ({ ...event, isExpected: true }))].sort(
    (a, b) => a.frame - b.frame,
  );
}

/**
 * The side of an event that is worth selecting: one that moves, or else any that the page knows.
 * @param {import("./player.js").Player} player
 * @param {RunEvent} event
 */
export function subjectOf(player, { frame, a, b }) {
  const { bodies } = player.actual.contentsAt(frame);
  const moves = [a, b].find((name) => bodies.has(name) && bodies.get(name)?.entity.motion !== "static");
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
