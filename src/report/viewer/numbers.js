/**
 * The shortest text that reads back to the same 32-bit float, as in the dumps.
 * @param {number | null | undefined} value
 */
export function exactText(value) {
  if (typeof value !== "number" || Number.isNaN(value)) return "–";
  for (let digits = 1; digits <= 9; ++digits) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === Math.fround(value)) return String(rounded);
  }
  return String(value);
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
