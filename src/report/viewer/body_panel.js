import { byId, make } from "./dom.js";
import { briefText, exactText, unitOf } from "./numbers.js";
import { placed } from "./pen.js";
import { plotOfBothRuns } from "./plot.js";
import { FIELDS } from "./unpack.js";

/**
 * What is known of the selected body, joint, area or query, and a body's plots.
 * @param {import("./player.js").Player} player
 */
export function showBodyPanel(player) {
  const picker = byId("body-name", HTMLInputElement);
  for (const name of player.names) byId("body-names", HTMLDataListElement).append(new Option(name, name));
  picker.addEventListener("input", (event) => {
    player.select(picker.value);
    // After a choice from the list, the keys are shortcuts again.
    if (!(event instanceof InputEvent) || event.inputType === "insertReplacementText") picker.blur();
  });

  let shown = "";
  /** @type {ReturnType<typeof fieldPlots>} */
  let plots = [];
  player.watch(() => {
    if (shown !== player.selected) {
      shown = player.selected;
      if (picker.value !== shown) picker.value = shown;
      const isBody = [player.actual, player.expected].some((track) => track?.idsByName.has(shown));
      plots = isBody ? fieldPlots(player, shown) : [];
      byId("body-plots", HTMLElement).replaceChildren(...plots.map((plot) => plot.element));
    }
    for (const plot of plots) plot.update();
    const facts = byId("body-facts", HTMLElement);
    const fresh = make("p", "", ...selectionFacts(player));
    if (fresh.textContent !== facts.textContent) facts.replaceChildren(...fresh.childNodes);
  });
}

/**
 * @param {import("./player.js").Player} player
 * @param {string} name
 */
function fieldPlots(player, name) {
  return FIELDS.filter((field) => field !== "awake").map((field, index) => {
    /** @type {(track: import("./track.js").Track, frame: KeptFrame) => number | undefined} */
    const read = (track, frame) => track.stateOf(name, frame)?.[index];
    return plotOfBothRuns(player, { title: field, unit: unitOf(field, player.data) }, read, exactText);
  });
}

/** @param {import("./player.js").Player} player */
function selectionFacts(player) {
  const { actual, expected, frame, selected, names } = player;
  if (!selected) return ["Click a body, a joint, an area or a ray to see its values."];
  if (!names.has(selected)) return ["No such body."];
  const contents = actual.contentsAt(frame);
  const body = contents.bodies.get(selected);
  const state = actual.stateOf(selected, actual.frameAt(frame));
  const entity =
    body?.entity ?? [...contents.joints, ...contents.areas, ...contents.queries].find(({ name }) => name === selected);
  if (!entity || (body && !state))
    return [
      expected?.stateOf(selected, expected.frameAt(frame))
        ? "Only the expected run has it."
        : "It isn't in this frame.",
    ];
  if (body && !actual.hasOutlines) return [];
  const facts = body && state ? bodyFacts(body, state) : otherFacts(entity, player);
  if (entity.kind === "character") facts.push(...groundFacts(actual, selected, frame));
  return [...facts, ...entity.tags.map((tag) => `#${tag}`)].map((fact) => make("span", "chip", fact));
}

/**
 * @param {BodyWithParts} body
 * @param {Float32Array} state
 */
function bodyFacts({ entity, parts }, state) {
  /** @type {string[]} */
  const facts = [entity.kind === "character" ? "character" : entity.motion];
  if (entity.motion === "dynamic") facts.push(state[FIELDS.indexOf("awake")] ? "awake" : "asleep");
  if (entity.mass > 0) facts.push(`${briefText(entity.mass)} kg`);
  if (parts.some((part) => part.oneWay)) facts.push("one-way");
  if (parts.some((part) => part.sensor)) facts.push("sensor");
  if (!entity.enabled) facts.push("disabled");
  return facts;
}

/**
 * @param {Entity} entity A joint, an area or a query.
 * @param {import("./player.js").Player} player
 */
function otherFacts(entity, player) {
  if (entity.kind === "area") return ["area", ...entity.detail.split("; ").filter(Boolean)];
  const facts = entity.kind === "joint" ? jointFacts(entity, player) : queryFacts(entity, player);
  return [`${entity.detail} ${entity.kind}`.trim(), ...facts];
}

/**
 * How its second body stands to its first.
 * @param {Entity} joint
 * @param {import("./player.js").Player} player
 */
function jointFacts({ body, other, outlines }, { actual, frame, data }) {
  const bodies = [...actual.contentsAt(frame).bodies.values()];
  const names = [body, other].map((id) => bodies.find(({ entity }) => entity.id === id)?.entity.name);
  const [a, b] = names.map((name) => (name ? actual.stateOf(name, actual.frameAt(frame)) : FIELDS.map(() => 0)));
  const facts = [`joins ${names[0] ?? "the world"} and ${names[1] ?? "the world"}`];
  if (!a || !b || outlines.length === 0) return facts;
  const [from, to] = [placed(a, outlines[0].points[0]), placed(b, outlines[0].points[1])];
  /** @type {(field: string) => string} */
  const relative = (field) =>
    `${briefText(b[FIELDS.indexOf(field)] - a[FIELDS.indexOf(field)])} ${unitOf(field, data)}`;
  return [
    ...facts,
    `anchors ${briefText(Math.hypot(to[0] - from[0], to[1] - from[1]))} ${unitOf("distance", data)} apart`,
    `relative angle ${relative("angle")}`,
    `relative spin ${relative("omega")}`,
  ];
}

/**
 * What it hit in this frame.
 * @param {Entity} query
 * @param {import("./player.js").Player} player
 */
function queryFacts({ name }, { actual, frame, data }) {
  const MOST_HITS = 8;
  const kept = actual.frameAt(frame);
  if (!kept?.hasEvents) return [];
  const hits = actual.events.filter((event) => event.frame === frame && event.type === "query_hit" && event.a === name);
  if (hits.length === 0)
    return [kept.queryOutlines.some((outline) => outline.name === name) ? "hits nothing" : "doesn't run in this frame"];
  const distance = data.eventNumbers.query_hit.indexOf("distance");
  const facts = hits.map(
    ({ b, numbers }) => `hits ${b} at ${briefText(numbers[distance])} ${unitOf("distance", data)}`,
  );
  return facts.length > MOST_HITS ? [...facts.slice(0, MOST_HITS), `and ${facts.length - MOST_HITS} more`] : facts;
}

/**
 * From the character's latest landing or takeoff.
 * @param {import("./track.js").Track} track
 * @param {string} name
 * @param {number} frame
 */
function groundFacts(track, name, frame) {
  const own = track.groundEvents.filter((event) => event.a === name);
  const latest = own.filter((event) => event.frame <= frame).at(-1);
  if (own.length === 0 || !track.frameAt(frame)?.hasEvents) return [];
  return [latest?.type === "landing" ? `grounded on ${latest.b}` : "in the air"];
}
