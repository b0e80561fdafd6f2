import { byId } from "./dom.js";

/**
 * The bar below the stage: the scrubber, the clock and the speed.
 * @param {import("./player.js").Player} player
 */
export function showTransport(player) {
  const scrubber = byId("scrubber", HTMLInputElement);
  const speed = byId("speed", HTMLSelectElement);
  const play = byId("play", HTMLButtonElement);
  scrubber.min = String(player.first);
  scrubber.max = byId("last-frame", HTMLElement).textContent = String(player.last);
  scrubber.addEventListener("input", () => player.seek(scrubber.valueAsNumber));
  speed.addEventListener("change", () => {
    player.speed = Number(speed.value);
  });
  player.watch(() => {
    scrubber.value = byId("frame", HTMLElement).textContent = String(player.frame);
    byId("time", HTMLElement).textContent = `${(player.frame / player.data.rate).toFixed(3)} s`;
    play.classList.toggle("playing", player.playing);
    play.ariaLabel = player.playing ? "Pause" : "Play";
  });
}
