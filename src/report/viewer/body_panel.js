import { byId, make } from "./dom.js";
import { briefText, exactText } from "./numbers.js";
import { plotOfBothRuns } from "./plot.js";
import { FIELDS } from "./unpack.js";

/**
 * The selected body's values and their plots.
 * @param {import("./player.js").Player} player
 */
export function showBodyPanel(player) {
  const picker = byId("body-name", HTMLInputElement);
  const names = new Set([...player.actual.idsByName.keys(), ...(player.expected?.idsByName.keys() ?? [])]);
  for (const name of names) byId("body-names", HTMLDataListElement).append(new Option(name, name));
  picker.addEventListener("input", () => {
    if (names.has(picker.value) || !picker.value) player.select(picker.value);
  });

  let shown = "";
  /** @type {ReturnType<typeof fieldPlots>} */
  let plots = [];
  player.watch(() => {
    if (shown !== player.selected) {
      shown = picker.value = player.selected;
      plots = shown ? fieldPlots(player, shown) : [];
      byId("body-plots", HTMLElement).replaceChildren(...plots.map((plot) => plot.element));
    }
    for (const plot of plots) plot.update();
    const facts = byId("body-facts", HTMLElement);
    const fresh = make("p", "", ...bodyFacts(player));
    if (fresh.textContent !== facts.textContent) facts.replaceChildren(...fresh.childNodes);
  });
}

/**
 * @param {import("./player.js").Player} player
 * @param {string} name
 */
function fieldPlots(player, name) {
  return FIELDS.filter((field) => field !== "awake").map((field, index) =>
    plotOfBothRuns(player, field, (track, frame) => track.stateOf(name, frame)?.[index], exactText),
  );
}

/** @param {import("./player.js").Player} player */
function bodyFacts({ actual, frame, selected }) {
  if (!selected) return ["Click a body to see its values."];
  const figure = actual.castAt(frame).actors.get(selected)?.figure;
  const state = actual.stateOf(selected, actual.frameAt(frame));
  if (!figure || !state) return ["It isn't in this frame."];
  if (!actual.hasOutlines) return [];
  /** @type {string[]} */
  const facts = [figure.kind === "character" ? "character" : figure.motion];
  if (figure.motion === "dynamic") facts.push(state[FIELDS.indexOf("awake")] ? "awake" : "asleep");
  if (figure.mass > 0) facts.push(`${briefText(figure.mass)} kg`);
  if (!figure.enabled) facts.push("disabled");
  return [...facts, ...figure.tags.map((tag) => `#${tag}`)].map((fact) => make("span", "chip", fact));
}
