import { byId } from "./dom.js";
import { plotOfBothRuns } from "./plot.js";

/** @param {import("./player.js").Player} player */
export function showProbePanel(player) {
  byId("probes", HTMLElement).hidden = player.actual.probeNames.length === 0;
  for (const name of player.actual.probeNames) {
    const plot = plotOfBothRuns(
      player,
      name,
      (track, frame) => frame.probes[track.probeNames.indexOf(name)],
      (value) => (typeof value === "number" ? String(Number(value.toPrecision(9))) : "–"),
    );
    byId("probe-plots", HTMLElement).append(plot.element);
    player.watch(plot.update);
  }
}
