import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { Workbench, textOf } from "./browser.js";

const bench = await Workbench.start();
after(() => bench.close());
bench.write("ledge.toml", readFileSync(resolve("scenes/explore/ledge.toml"), "utf8"));

test("a map gives its verdict, explains its colours, and plays each route", () => {
  bench.restep("explore ledge.toml --set params.wall=3 -o map.html", 1);
  return bench.visit("map.html", async (page) => {
    assert.equal(await textOf(page, "#verdict"), "FAIL");
    assert.match(await textOf(page, "#legend"), /where the hero's centre has been/);
    const labels = await page.locator("#route option").allTextContents();
    assert.match(labels[0], /^failure( 1)?$/);
    assert.equal(labels.at(-1), "goal");
    assert.match(await textOf(page, "#event-rows"), /failure/);

    await Promise.all([page.waitForEvent("load"), page.selectOption("#route", "goal")]);
    await page.waitForSelector("body.is-ready");
    assert.equal(await page.inputValue("#route"), "goal");
    assert.doesNotMatch(await textOf(page, "#event-rows"), /failure/);
  });
});

test("a page that is no map has no verdict and no routes", () => {
  bench.restep("run ledge.toml -o run.html");
  return bench.visit("run.html", async (page) => {
    assert.ok(await page.isHidden("#verdict"));
    assert.ok(await page.isHidden("#route"));
  });
});
