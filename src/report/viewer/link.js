/**
 * Keeps the address, such as `page.html#frame=43&body=crate`, and the player in step.
 * @param {import("./player.js").Player} player
 */
export function syncWithAddress(player) {
  const follow = () => {
    const link = new URLSearchParams(location.hash.slice(1));
    if (/^\d+$/.test(link.get("frame") ?? "")) player.seek(Number(link.get("frame")));
    player.select(link.get("body") ?? player.selected);
  };
  addEventListener("hashchange", follow);
  follow();

  const write = () => {
    timer = 0;
    const link = new URLSearchParams({ frame: String(player.frame) });
    if (player.selected) link.set("body", player.selected);
    const route = new URLSearchParams(location.hash.slice(1)).get("route");
    if (route) link.set("route", route);
    history.replaceState(null, "", `#${link}`);
  };
  // Safari lets the address change 100 times in 30 seconds.
  const PERIOD_MS = 320;
  let timer = 0;
  player.watch(() => (timer ||= setTimeout(write, PERIOD_MS)));
  // As when the user goes to copy it.
  addEventListener("blur", write);
}
