const CLICK_SLACK = 4;

/**
 * Dragging pans, the wheel or two fingers zoom, and a click selects.
 * @param {import("./stage.js").Stage} stage
 * @param {import("./player.js").Player} player
 */
export function listenToPointer(stage, player) {
  const { canvas, camera } = stage;
  /** @type {Map<number, Point>} Where each pressed pointer was last. */
  const pressed = new Map();
  let travelled = 0;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 2) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
    travelled = 0;
  });
  canvas.addEventListener("lostpointercapture", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pressed.get(pointerId);
    if (!last) return;
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    travelled += Math.hypot(x - last[0], y - last[1]);
    if (travelled < CLICK_SLACK) return;
    pressed.set(pointerId, [x, y]);
    if (other) {
      camera.zoomBy(
        Math.hypot(x - other[0], y - other[1]) / (Math.hypot(last[0] - other[0], last[1] - other[1]) || 1),
        other,
      );
    } else {
      camera.pan([x - last[0], y - last[1]]);
    }
    player.redraw();
  });
  canvas.addEventListener("click", (event) => {
    if (travelled < CLICK_SLACK) player.select(stage.nameAt([event.offsetX, event.offsetY]));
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
