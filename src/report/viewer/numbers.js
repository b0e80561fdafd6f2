/**
 * The shortest text that reads back to the same 32-bit float, as in the dumps.
 * @param {number | null | undefined} value
 */
export function exactText(value) {
  if (typeof value !== "number" || Number.isNaN(value)) return "–";
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; digits <= 9; ++digits) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === Math.fround(value)) return String(rounded);
  }
  return String(value);
}

/**
 * Every digit of a 64-bit value, such as a probe.
 * @param {number | null | undefined} value
 */
export function fullText(value) {
  return typeof value === "number" && value !== 0 && !Number.isNaN(value) ? String(value) : exactText(value);
}

/**
 * The unit of a body's field or an event's number; empty if it has none.
 * @param {string} name
 * @param {PageData} data
 */
export function unitOf(name, data) {
  const length = data.unitsPerMeter === 1 ? "m" : "units";
  if (["x", "y", "distance"].includes(name)) return length;
  if (["vx", "vy", "speed"].includes(name)) return `${length}/s`;
  return { angle: "rad", omega: "rad/s", impulse: `kg ${length}/s`, force: `kg ${length}/s²` }[name] ?? "";
}

/** @param {number} value */
export function briefText(value) {
  if (!Number.isFinite(value)) return "–";
  return value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

/**
 * The index of the last of the rising `numbers` that isn't above `limit`, or -1.
 * @param {number[]} numbers
 * @param {number} limit
 */
export function lastAtMost(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
