const CLICK_SLACK = 4;

/**
 * Dragging pans, the wheel zooms, and a click selects.
 * @param {import("./stage.js").Stage} stage
 * @param {import("./player.js").Player} player
 */
export function listenToPointer(stage, player) {
  const { canvas, camera } = stage;
  /** @type {Point} */
  let last = [0, 0];
  let travelled = 0;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 2) return;
    canvas.setPointerCapture(event.pointerId);
    last = [event.offsetX, event.offsetY];
    travelled = 0;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    /** @type {Point} */
    const moved = [event.offsetX - last[0], event.offsetY - last[1]];
    last = [event.offsetX, event.offsetY];
    travelled += Math.hypot(...moved);
    camera.pan(moved);
    player.redraw();
  });
  canvas.addEventListener("click", (event) => {
    if (travelled < CLICK_SLACK) player.select(stage.bodyAt([event.offsetX, event.offsetY]));
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
      camera.zoomBy(Math.exp(-pixels / 500), [event.offsetX, event.offsetY]);
      player.redraw();
    },
    { passive: false },
  );
}
