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
  for (const entity of [...actual.entities, ...(expected?.entities ?? [])]) {
    if (entity.kind === "body")
      (entity.motion === "dynamic" ? ["awake", "asleep"] : [entity.motion]).map((name) => add(name));
    if (entity.kind === "character" || entity.kind === "area") add(entity.kind);
    if (entity.kind === "query") add(entity.detail || "query", "query", "─");
    if (entity.kind === "joint") add(`${entity.detail} joint`, "joint", JOINT_GLYPHS[entity.detail] ?? "●");
    if (entity.sensor) add("sensor");
    if (entity.oneWay) add("one-way", "one-way", "╍");
  }
  if (actual.events.some((event) => event.type === "contact_begin")) add("new contact", "contact", "●");
  if (expected) add("expected", "ghost");
  if (data.map.squares.length > 0) add("where the hero's centre has been", "sensor", "▒");
  if (data.map.trapped.length > 0) add("soft lock", "alert", "▒");
  for (const [name, { colour, glyph }] of entries) {
    const swatch = make("i", "", glyph);
    swatch.style.color = `var(--${colour})`;
    byId("legend", HTMLElement).append(make("li", "", swatch, name));
  }
}
