import { byId } from "./dom.js";
import { clamp } from "./numbers.js";

/** @typedef {{keys: string[], run: (many: boolean) => void}} ViewerCommand `many` is Shift. */

/**
 * Each command has keys, and the page may have a button with its name as `data-command`.
 * @param {import("./player.js").Player} player
 * @param {import("./camera.js").Camera} camera
 * @returns {Record<string, ViewerCommand>}
 */
function viewerCommands(player, camera) {
  return {
    play: { keys: [" ", "k"], run: () => player.togglePlay() },
    back: { keys: ["arrowleft", ","], run: (many) => player.step(many ? -10 : -1) },
    forward: { keys: ["arrowright", "."], run: (many) => player.step(many ? 10 : 1) },
    first: { keys: ["home"], run: () => player.seek(player.first) },
    last: { keys: ["end"], run: () => player.seek(player.last) },
    slower: { keys: ["["], run: () => shiftSpeed(-1) },
    faster: { keys: ["]"], run: () => shiftSpeed(1) },
    zoomIn: { keys: ["+", "="], run: () => camera.zoomBy(1.4) },
    zoomOut: { keys: ["-"], run: () => camera.zoomBy(1 / 1.4) },
    fit: { keys: ["f", "0"], run: () => camera.fit() },
    left: { keys: ["a"], run: () => camera.pan([60, 0]) },
    right: { keys: ["d"], run: () => camera.pan([-60, 0]) },
    up: { keys: ["w"], run: () => camera.pan([0, 60]) },
    down: { keys: ["s"], run: () => camera.pan([0, -60]) },
    deselect: { keys: ["escape"], run: () => player.select("") },
    help: { keys: ["?"], run: () => byId("help", HTMLDialogElement).showModal() },
  };
}

/** @param {number} steps */
function shiftSpeed(steps) {
  const speeds = byId("speed", HTMLSelectElement);
  speeds.selectedIndex = clamp(speeds.selectedIndex + steps, 0, speeds.length - 1);
  speeds.dispatchEvent(new Event("change"));
}

/**
 * Whether the key belongs to the browser, or to the control that has the focus.
 * @param {KeyboardEvent} event
 */
function isTaken(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || byId("help", HTMLDialogElement).open) return true;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("[type=search]") && ["Enter", "Escape"].includes(event.key)) target.blur();
  // A menu keeps ↑, ↓ and Enter, which are no commands.
  return target.matches("[type=search]") || (event.key === " " && target.matches("button, summary, [type=checkbox]"));
}

/**
 * @param {import("./player.js").Player} player
 * @param {import("./camera.js").Camera} camera
 */
export function listenToCommands(player, camera) {
  const commands = viewerCommands(player, camera);
  addEventListener("keydown", (event) => {
    const command = Object.values(commands).find(({ keys }) => keys.includes(event.key.toLowerCase()));
    if (isTaken(event) || !command) return;
    event.preventDefault();
    command.run(event.shiftKey);
    player.redraw();
  });
  addEventListener("click", (event) => {
    const control = event.target instanceof Element && event.target.closest("button, [type=checkbox]");
    if (!(control instanceof HTMLElement)) return;
    // After a click with the mouse, Space should play, not press the control again.
    if (event.detail > 0) control.blur();
    if (control.dataset.command) commands[control.dataset.command].run(event.shiftKey);
    player.redraw();
  });
}
