import { showBodyPanel } from "./body_panel.js";
import { listenToCommands } from "./commands.js";
import { showDifference } from "./difference.js";
import { byId, forgetThemeColours, make } from "./dom.js";
import { EventPanel } from "./event_panel.js";
import { Player } from "./player.js";
import { listenToPointer } from "./pointer.js";
import { showProbePanel } from "./probe_panel.js";
import { Stage } from "./stage.js";
import { Track } from "./track.js";
import { showTransport } from "./transport.js";

/** @param {PageData} data */
function showHeading(data) {
  byId("scene", HTMLElement).textContent = data.scene;
  const description = byId("description", HTMLElement);
  description.textContent = description.title = data.description;
  byId("notices", HTMLElement).append(...data.notices.map((notice) => make("p", "", notice)));
}

/**
 * `page.html#frame=43&body=crate` opens there.
 * @param {Player} player
 */
function followLink(player) {
  const link = new URLSearchParams(location.hash.slice(1));
  if (/^\d+$/.test(link.get("frame") ?? "")) player.seek(Number(link.get("frame")));
  player.select(link.get("body") ?? player.selected);
}

async function openViewer() {
  /** @type {PageData} */
  const data = JSON.parse(byId("data", HTMLScriptElement).text);
  showHeading(data);
  const player = new Player(data, await Track.load(data.actual), data.expected && (await Track.load(data.expected)));
  const stage = new Stage(player);
  showTransport(player);
  showBodyPanel(player);
  showProbePanel(player);
  new EventPanel(player);
  showDifference(player);
  listenToPointer(stage, player);
  listenToCommands(player, stage.camera);

  new ResizeObserver(() => player.redraw()).observe(stage.canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    forgetThemeColours();
    player.redraw();
  });
  addEventListener("hashchange", () => followLink(player));
  followLink(player);
  player.watch(() => document.body.classList.add("is-ready"));
}

openViewer().catch((error) => {
  byId("notices", HTMLElement).append(make("p", "", `This page couldn't be opened: ${error}`));
  throw error;
});
