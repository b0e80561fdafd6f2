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

  // Browsers limit how often the address may change, so this waits for a rest.
  const REST_MS = 150;
  let timer = 0;
  player.watch(() => {
    clearTimeout(timer);
    const link = new URLSearchParams({ frame: String(player.frame) });
    if (player.selected) link.set("body", player.selected);
    const route = new URLSearchParams(location.hash.slice(1)).get("route");
    if (route) link.set("route", route);
    if (!player.playing) timer = setTimeout(() => history.replaceState(null, "", `#${link}`), REST_MS);
  });
}
