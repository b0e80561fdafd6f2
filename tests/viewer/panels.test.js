import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { drawn, patchOf, textOf, Workbench } from "./browser.js";

const bench = await Workbench.start();
after(() => bench.close());
bench.write("scene.toml", readFileSync(new URL("scene.toml", import.meta.url), "utf8"));
bench.restep("run scene.toml -o run.html");
bench.write("ledge.toml", readFileSync(resolve("scenes/explore/ledge.toml"), "utf8"));

async function middleOf(page, selector) {
  await drawn(page);
  const box = await page.locator(selector).first().boundingBox();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

test("a press on an event that moves by a pixel, a double click and a tap all go to its frame", () =>
  bench.visit("run.html", async (page) => {
    await page.selectOption("#event-type", "spawn");
    const [x, y] = await middleOf(page, "#event-rows button");
    const sloppyPress = async () => {
      await page.mouse.move(x, y);
      await page.mouse.down();
      await drawn(page);
      await page.mouse.move(x + 1, y);
      await page.mouse.up();
    };
    const presses = [sloppyPress, () => page.mouse.dblclick(x, y, { delay: 40 })];
    // Playwright can't tap in Firefox.
    if (!process.env.RESTEP_BROWSER) presses.push(() => page.touchscreen.tap(x, y));
    for (const press of presses) {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Home");
      await drawn(page);
      await press();
      assert.equal(await textOf(page, "#frame"), "101");
    }
  }));

test("the keyboard chooses an event, whose values have units, and Tab leaves the list", () =>
  bench.visit("run.html", async (page) => {
    await page.selectOption("#event-type", "contact_begin");
    await page.focus("#event-list");
    await page.keyboard.press("ArrowDown");
    assert.match(await textOf(page, "#event-detail"), /normal_y 1speed [\d.]+ m\/simpulse [\d.]+ kg m\/s/);
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.id), "scrubber");
  }));

test("a character says what it stands on, and inputs, actions and failures are on the timeline", () => {
  bench.write("fails.toml", 'include = "ledge.toml"\nexpect = [{ name = "stays low", always = "hero.y < 3" }]');
  bench.restep("run fails.toml -o ledge.html", 1);
  return bench.visit("ledge.html#body=hero", async (page) => {
    assert.match(await textOf(page, "#event-detail"), /failure.*stays low/);
    assert.match(await textOf(page, "#body-facts"), /in the air/);
    assert.deepEqual(await page.locator(".lane").allTextContents(), ["move", "jump", "actions", "failed"]);
    await page.keyboard.press("End");
    assert.match(await textOf(page, "#body-facts"), /grounded on cave/);
    await page.selectOption("#event-type", "landing");
    assert.match(await textOf(page, "#event-rows"), /hero \/ cave/);
  });
});

const PARTS = `frames = 60
body = [
  { name = "bob", shape = "circle", radius = 0.3, position = [0, -3] },
  { name = "shelf", type = "static", shape = "box", size = [2, 0.2], position = [-4, 0], one_way = true },
  { name = "vase", shape = "box", size = [0.6, 0.6], position = [-4, 1], break_speed = 1 },
]
joint = [{ name = "cord", type = "distance", b = "bob", anchor_a = [0, 0] }]
area = [{ name = "wind", shape = "box", size = [2, 2], position = [4.3, -1.3], drag = 1 }]
query = [{ name = "eye", type = "ray", origin = [1.5, 0], end = [2.5, -3] }]`;

test("joints, areas, rays and one-way colliders are in the legend and can be selected; a break is marked", () => {
  bench.write("parts.toml", PARTS);
  bench.restep("run parts.toml -o parts.html --view=-6,-4,6,2");
  return bench.visit("parts.html#frame=1", async (page) => {
    const facts = {
      joint: /distance jointjoins the world and bob/,
      area: /areadrag = 1/,
      query: /ray query/,
      "one-way": /one-way/,
    };
    for (const [colour, pattern] of Object.entries(facts)) {
      assert.match(await textOf(page, "#legend"), colour === "query" ? /ray/ : new RegExp(colour));
      const { x, y } = await patchOf(page, colour);
      await page.mouse.click(x, y);
      assert.match(await textOf(page, "#body-facts"), pattern);
      await page.keyboard.press("Escape");
    }
    assert.equal((await patchOf(page, "alert")).pixels, 0);
    await page.selectOption("#event-type", "break");
    await page.click("#event-rows button");
    assert.ok((await patchOf(page, "alert")).pixels > 0);
  });
});

test("the address follows the frame and the body, and controls give the keys back", () =>
  bench.visit("run.html", async (page) => {
    await page.fill("#body-name", "ball");
    await page.keyboard.press("Enter");
    await page.keyboard.press("ArrowRight");
    await page.focus("#speed");
    await page.keyboard.press("ArrowRight");
    await page.waitForFunction(() => location.hash === "#frame=2&body=ball");
    await page.fill("#body-name", "balloon");
    assert.equal(await textOf(page, "#body-facts"), "No such body.");
    assert.equal(await textOf(page, "#body-plots"), "");
  }));

test("a drag stays with its plot, and panning ends Follow", () =>
  bench.visit("run.html#body=ball", async (page) => {
    assert.equal(await textOf(page, '[data-plot="vy"] small'), "m/s");
    const [x, y] = await middleOf(page, '[data-plot="x"] .chart');
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + 150, y, { steps: 3 });
    await page.mouse.up();
    assert.equal(await textOf(page, "#frame"), "180");
    await page.check("#show-follow");
    await page.keyboard.press("a");
    await drawn(page);
    assert.ok(!(await page.isChecked("#show-follow")));
  }));

test("at 390 px the scrubber and the plots are usable", () =>
  bench.visit("run.html#body=ball", async (page) => {
    await page.setViewportSize({ width: 390, height: 800 });
    assert.ok((await page.locator("#scrubber").boundingBox()).width > 300);
    assert.ok((await page.locator(".chart").first().boundingBox()).width > 100);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 390);
  }));

test("a page says what its run left out", () => {
  bench.restep("run scene.toml -o thin.html --every 10 --bodies ball");
  return bench.visit("thin.html", async (page) => {
    assert.match(await textOf(page, "#notices"), /19 of 181 frames.*but ball/);
  });
});

test("a sweep's page states its conditions, draws the limit and sorts", () => {
  bench.restep(
    "sweep scene.toml --vary solver.substeps=1,2,4 --set seed=3 --runs 1 --require solver.substeps>1&&max_penetration<9 --html sweep.html",
  );
  return bench.visit("sweep.html", async (page) => {
    assert.match(await page.textContent("main"), /--set seed=3.*passes for 2, 4.*row 1 misses .*solver.substeps is 1/s);
    assert.equal(await page.locator(".limit").count(), 1);
    await page.dblclick("th button");
    assert.deepEqual(await page.locator("td:first-child").allTextContents(), ["3", "2", "1"]);
    assert.equal(await page.locator("tr.marked").count(), 1);
  });
});

test("a bench page gives an error's cause", () => {
  bench.write("away.toml", 'body = [{ shape = "circle", radius = 1, gravity_scale = 900 }]\nframes = 90000');
  bench.restep("bench away.toml --runs 1 --html bench.html", 3);
  return bench.visit("bench.html", async (page) => {
    assert.match(await page.textContent("main"), /away\.toml: .*frame.*Milliseconds/s);
  });
});
