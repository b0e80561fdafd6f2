import { showBodyPanel } from "./body_panel.js";
import { listenToCommands } from "./commands.js";
import { showDifference } from "./difference.js";
import { byId, forgetThemeColours, make } from "./dom.js";
import { EventPanel } from "./event_panel.js";
import { showLegend } from "./legend.js";
import { syncWithAddress } from "./link.js";
import { chooseRoute } from "./map.js";
import { Player } from "./player.js";
import { listenToPointer } from "./pointer.js";
import { showProbePanel } from "./probe_panel.js";
import { Stage } from "./stage.js";
import { showTimeline } from "./timeline.js";
import { Track } from "./track.js";
import { showTransport } from "./transport.js";

/** @param {PageData} data */
function showHeading(data) {
  Object.assign(byId("scene", HTMLElement), { textContent: data.scene, title: data.scene });
  const description = byId("description", HTMLElement);
  description.textContent = description.title = data.description;
  byId("notices", HTMLElement).append(...data.notices.map((notice) => make("p", "", notice)));
  byId("report", HTMLElement).hidden = !data.report;
  byId("report-text", HTMLElement).textContent = data.report;
  Object.assign(byId("index", HTMLAnchorElement), { hidden: !data.index, href: data.index });
}

/**
 * A page about a failure opens where the run failed.
 * @param {Player} player
 */
function goToFailure(player) {
  const { data, actual } = player;
  const frame =
    actual.events.find((event) => event.type === "failure")?.frame ?? (data.hasBroken ? player.last : undefined);
  if (frame !== undefined && !data.comparison) player.seek(frame);
}

async function openViewer() {
  /** @type {PageData} */
  const data = JSON.parse(byId("data", HTMLScriptElement).text);
  showHeading(data);
  const player = new Player(
    data,
    await Track.load(chooseRoute(data)),
    data.expected && (await Track.load(data.expected)),
  );
  const stage = new Stage(player);
  showTransport(player);
  showTimeline(player);
  showLegend(player);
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
  if (data.follow) player.select(data.follow);
  byId("show-follow", HTMLInputElement).checked = Boolean(data.follow);
  goToFailure(player);
  syncWithAddress(player);
  player.watch(() => document.body.classList.add("is-ready"));
}

openViewer().catch((error) => {
  byId("notices", HTMLElement).append(make("p", "", `This page couldn't be opened: ${error}`));
  throw error;
});
