import { byId, make } from "./dom.js";

/** @type {Record<string, string>} The stage draws these at a joint's anchors. */
export const JOINT_GLYPHS = {
  revolute: "○",
  prismatic: "□",
  wheel: "◎",
  fixed: "×",
  distance: "●",
  spring: "∿",
  rope: "◇",
  motor: "▷",
  friction: "▽",
  gear: "✱",
  pulley: "△",
  mouse: "+",
};

/**
 * Lists what this run has, and nothing else.
 * @param {import("./player.js").Player} player
 */
export function showLegend({ actual, expected, data }) {
  /** @type {Map<string, {colour: string, glyph: string}>} */
  const entries = new Map();
  /** @type {(name: string, colour?: string, glyph?: string) => unknown} */
  const add = (name, colour = name, glyph = "■") => entries.set(name, { colour, glyph });
  for (const figure of [...actual.figures, ...(expected?.figures ?? [])]) {
    if (figure.kind === "body")
      (figure.motion === "dynamic" ? ["awake", "asleep"] : [figure.motion]).map((name) => add(name));
    if (figure.kind === "character" || figure.kind === "area") add(figure.kind);
    if (figure.kind === "query") add(figure.detail || "query", "query", "─");
    if (figure.kind === "joint") add(`${figure.detail} joint`, "joint", JOINT_GLYPHS[figure.detail] ?? "●");
    if (figure.sensor) add("sensor");
    if (figure.oneWay) add("one-way", "one-way", "╍");
  }
  if (actual.events.some((event) => event.type === "contact_begin")) add("new contact", "contact", "●");
  if (expected) add("expected", "ghost");
  if (data.map.squares.length > 0) add("reached", "sensor", "▒");
  for (const [name, { colour, glyph }] of entries) {
    const swatch = make("i", "", glyph);
    swatch.style.color = `var(--${colour})`;
    byId("legend", HTMLElement).append(make("li", "", swatch, name));
  }
}
