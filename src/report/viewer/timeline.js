import { byId, freshContext, make, themeColour } from "./dom.js";
import { seekByDragging } from "./plot.js";

/** @typedef {{name: string, colour: string, spans: {from: number, to: number, strength: number}[]}} Lane */

const MOST_INPUT_LANES = 4;

/**
 * Rows above the scrubber that show when inputs were pressed, actions fired and expectations failed.
 * @param {import("./player.js").Player} player
 */
export function showTimeline(player) {
  const { actual, data } = player;
  /** @type {(type: string, name: string, colour: string) => Lane} */
  const laneOfEvents = (type, name, colour) => ({
    name,
    colour,
    spans: actual.events.flatMap(({ frame, type: own }) =>
      own === type ? { from: frame, to: frame, strength: 1 } : [],
    ),
  });
  const lanes = [
    ...data.inputs.slice(0, MOST_INPUT_LANES).map((name) => inputLane(actual, name)),
    laneOfEvents("action", "actions", "kinematic"),
    laneOfEvents("failure", "failed", "alert"),
  ];
  for (const lane of lanes.filter(({ spans }) => spans.length > 0)) {
    const canvas = make("canvas", "");
    const row = make("div", "lane", canvas, make("span", "", lane.name));
    row.dataset.lane = lane.name;
    byId("timeline", HTMLElement).append(row);
    seekByDragging(row, player);
    new ResizeObserver(() => drawLane(canvas, lane, player)).observe(canvas);
  }
}

/**
 * @param {import("./track.js").Track} track
 * @param {string} name
 * @returns {Lane}
 */
function inputLane(track, name) {
  const column = track.probeNames.indexOf(name);
  const values = track.frames.map((frame) => frame.probes[column] ?? 0);
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const spans = values.flatMap((value, i) =>
    value ? { from: track.numbers[i], to: track.numbers[i + 1] ?? track.numbers[i], strength: value / largest } : [],
  );
  return { name, colour: "accent", spans };
}

/**
 * A negative input hangs below the middle of its lane.
 * @param {HTMLCanvasElement} canvas
 * @param {Lane} lane
 * @param {import("./player.js").Player} player
 */
function drawLane(canvas, { colour, spans }, player) {
  const context = freshContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const zero = spans.some((span) => span.strength < 0) ? height / 2 : height;
  context.fillStyle = themeColour(colour);
  for (const { from, to, strength } of spans) {
    const [left, right] = [from, to].map((frame) => Math.round(player.shareOf(frame) * (width - 2)));
    context.fillRect(left, zero, Math.max(right - left, 2), -strength * zero);
  }
}
