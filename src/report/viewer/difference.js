import { byId, make } from "./dom.js";
import { subjectOf } from "./events.js";
import { briefText, exactText, fullText, unitOf } from "./numbers.js";
import { Plot } from "./plot.js";
import { FIELDS } from "./unpack.js";

/**
 * The headline of a diff, and its plot of the error over time.
 * @param {import("./player.js").Player} player
 */
export function showDifference(player) {
  const { comparison } = player.data;
  if (!comparison || !player.expected) return;
  document.body.classList.add("is-diff");
  const headline = byId("difference", HTMLButtonElement);
  headline.classList.toggle("equal", !comparison.first);
  headline.append(...headlineOf(comparison));
  headline.addEventListener("click", () => goToDifference(player));

  const errors = positionErrors(player.actual, player.expected);
  const plot = new Plot(player, { title: "Largest position error", unit: unitOf("x", player.data) }, [errors]);
  byId("error", HTMLElement).append(plot.element);
  player.watch(() => {
    const index = errors.frames.indexOf(player.frame);
    plot.show(index < 0 ? "–" : `${errors.bodies[index]} ${briefText(errors.values[index])}`);
  });
  goToDifference(player);
}

/** @param {import("./player.js").Player} player */
function goToDifference(player) {
  const first = player.data.comparison?.first;
  if (!first) return;
  player.seek(first.frame);
  player.select(differingBody(player) ?? player.selected);
}

/**
 * The body that the first difference is about, if it is about one.
 * @param {import("./player.js").Player} player
 */
export function differingBody(player) {
  const { comparison } = player.data;
  if (!comparison?.first) return undefined;
  const { body, field, frame } = comparison.first;
  if (player.names.has(body)) return field === "probe" ? undefined : body;
  const description = `${body} ${comparison.eventDifference}`;
  const named = [...player.actual.events, ...(player.expected?.events ?? [])].find(
    (event) => event.frame === frame && [event.type, event.a, event.b].every((word) => description.includes(word)),
  );
  return named && subjectOf(player, named);
}

/** @param {Comparison} comparison */
function headlineOf({ first, valuesFrame, compared, eventDifference, tolerance }) {
  if (!first && tolerance) return [make("strong", "", "Within tolerance"), ` ${tolerance}`];
  if (!first) return [make("strong", "", "No difference"), ` in ${compared.join(", ")}`];
  const toText = first.field === "probe" ? fullText : exactText;
  const values = `is ${toText(first.actual)}, expected ${toText(first.expected)}`;
  const when = valuesFrame > first.frame ? ` (at frame ${valuesFrame})` : "";
  /** @type {Record<string, string>} */
  const details = {
    probe: `${first.body} ${values}${when}`,
    exists: `${first.body} is only in the ${first.actual ? "actual" : "expected"} run`,
    event: eventDifference,
    frames: `the ${first.actual ? "expected" : "actual"} run is shorter: it lacks this frame`,
    static: `${first.body} is static only in the ${first.actual ? "actual" : "expected"} run`,
    rate: `the rate ${values}`,
    probe_name: `the probes' names differ, at ${first.body}`,
    hash: "the hashes differ",
  };
  const limit = tolerance ? `; the tolerance is ${tolerance}` : "";
  const detail = FIELDS.includes(first.field) ? `${first.body}.${first.field} ${values}${when}` : details[first.field];
  return [
    make("strong", "", `First difference at frame ${first.frame}`),
    ` ${detail ?? `${first.body}: ${first.field} ${values}`}${limit}`,
  ];
}

/**
 * For each frame that both runs have, the body that is furthest from its ghost, and how far.
 * @param {import("./track.js").Track} actual
 * @param {import("./track.js").Track} expected
 */
function positionErrors(actual, expected) {
  /** @type {Series & {bodies: string[]}} */
  const errors = { colour: "alert", frames: [], values: [], bodies: [] };
  for (const frame of actual.frames) {
    const wanted = expected.frameAt(frame.number);
    if (!wanted) continue;
    let worst = { name: "", distance: 0 };
    for (const name of actual.contentsAt(frame.number).bodies.keys()) {
      const [a, b] = [actual.stateOf(name, frame), expected.stateOf(name, wanted)];
      // A table may lack x or y.
      const distance = a && b ? Math.hypot(a[0] - b[0] || 0, a[1] - b[1] || 0) : 0;
      if (distance > worst.distance) worst = { name, distance };
    }
    errors.frames.push(frame.number);
    errors.values.push(worst.distance);
    errors.bodies.push(worst.name);
  }
  return errors;
}
