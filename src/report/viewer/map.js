import { byId } from "./dom.js";
import { INKS } from "./inks.js";

/**
 * Shows `explore`'s verdict and its routes. The address says which route is played.
 * @param {PageData} data
 * @returns {PackedTrack}
 */
export function chooseRoute({ map, actual }) {
  if (map.routes.length === 0) return actual;
  const verdict = byId("verdict", HTMLElement);
  verdict.hidden = false;
  verdict.textContent = map.passed ? "PASS" : "FAIL";
  verdict.style.color = `var(--${map.passed ? "sensor" : "alert"})`;

  const wanted = Number(new URLSearchParams(location.hash.slice(1)).get("route"));
  const index = map.routes[wanted] ? wanted : 0;
  const choice = byId("route", HTMLSelectElement);
  for (const { label } of map.routes) choice.add(new Option(label));
  choice.selectedIndex = index;
  byId("route-choice", HTMLElement).hidden = false;
  choice.addEventListener("change", () => {
    history.replaceState(null, "", `#route=${choice.selectedIndex}`);
    location.reload();
  });
  return map.routes[index].track ?? actual;
}

/**
 * @param {import("./pen.js").Pen} pen
 * @param {ReachMap} map
 */
export function drawMapGround(pen, map) {
  pen.fill(map.rock, INKS.static);
  pen.squares(map.squares, map.square, INKS.reached);
  pen.squares(map.trapped, map.square, INKS.trapped);
}

/**
 * @param {import("./pen.js").Pen} pen
 * @param {ReachMap} map
 */
export function drawMapMarks(pen, map) {
  const inks = { good: INKS.goal, bad: INKS.failure, neutral: INKS.selected };
  for (const { place, kind } of map.marks) pen.dot(place, 5, inks[kind]);
  for (const { place, label } of map.marks) if (label) pen.label(place, label);
}
