import { byId } from "./dom.js";
import { fullText } from "./numbers.js";
import { plotOfBothRuns } from "./plot.js";

/** @param {import("./player.js").Player} player */
export function showProbePanel(player) {
  byId("probes", HTMLElement).hidden = player.actual.probeNames.length === 0;
  for (const name of player.actual.probeNames) {
    const plot = plotOfBothRuns(
      player,
      { title: name, unit: player.data.inputs.includes(name) ? "input" : "" },
      (track, frame) => frame.probes[track.probeNames.indexOf(name)],
      // A diff may be about the last digit.
      (value) => fullText(value && !player.expected ? Number(value.toPrecision(9)) : value),
    );
    byId("probe-plots", HTMLElement).append(plot.element);
    player.watch(plot.update);
  }
}
