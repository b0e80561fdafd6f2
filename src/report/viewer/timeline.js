import { byId, freshContext, make, themeColour } from "./dom.js";
import { frameUnder, seekByDragging } from "./plot.js";

/** @typedef {{name: string, colour: string, spans: {from: number, to: number, strength: number}[]}} Lane */

/**
 * Rows above the scrubber that show when inputs were pressed, actions fired, a game made its calls or began another
 * world, and expectations failed.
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
    ...data.inputs.map((name) => inputLane(actual, name)),
    laneOfEvents("action", "actions", "kinematic"),
    laneOfEvents("call", "calls", "kinematic"),
    laneOfEvents("world", "worlds", "sensor"),
    laneOfEvents("failure", "failed", "alert"),
  ];
  for (const lane of lanes.filter(({ spans }) => spans.length > 0)) {
    const canvas = make("canvas", "");
    const row = make("div", "lane", canvas, make("span", "", lane.name));
    row.dataset.lane = lane.name;
    byId("timeline", HTMLElement).append(row);
    seekByDragging(row, player);
    row.addEventListener(
      "pointermove",
      ({ clientX }) => (row.title = `frame ${Math.round(frameUnder(row, clientX, player))}`),
    );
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
 * A negative input hangs below the middle of its lane. Each press has its first frame beside it, where there is room.
 * @param {HTMLCanvasElement} canvas
 * @param {Lane} lane
 * @param {import("./player.js").Player} player
 */
function drawLane(canvas, { name, colour, spans }, player) {
  const context = freshContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const zero = spans.some((span) => span.strength < 0) ? height / 2 : height;
  context.fillStyle = themeColour(colour);
  context.globalAlpha = 0.5;
  for (const { from, to, strength } of spans) {
    const [left, right] = [from, to].map((frame) => Math.round(player.shareOf(frame) * (width - 2)));
    context.rect(left, zero - Math.max(strength, 0) * zero, Math.max(right - left, 2), Math.abs(strength) * zero);
  }
  context.fill();
  Object.assign(context, { globalAlpha: 1, fillStyle: themeColour("text"), font: "9px sans-serif" });
  let free = context.measureText(name).width * 1.3 + 12; // Clear of the lane's name.
  spans.forEach(({ from, strength }, i) => {
    const goesOn = spans[i - 1]?.to === from && spans[i - 1].strength === strength;
    const left = player.shareOf(from) * (width - 2) + 3;
    if (goesOn || left < free) return;
    context.fillText(String(from), left, height - 4);
    free = left + context.measureText(String(from)).width + 6;
  });
}
