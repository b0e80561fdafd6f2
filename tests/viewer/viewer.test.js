import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { drawn, patchOf, textOf, Workbench } from "./browser.js";

const SCENE = readFileSync(new URL("scene.toml", import.meta.url), "utf8");
const bench = await Workbench.start();
after(() => bench.close());
bench.write("scene.toml", SCENE);
bench.restep("run scene.toml -o run.html -o run.trace");

function dumped(body, frame) {
  const lines = bench.restep(`export run.trace -o - --format jsonl --from ${frame} --to ${frame}`).trim().split("\n");
  return lines.map((line) => JSON.parse(line)).find((row) => row.body === body);
}

async function plotted(page, title) {
  return Number(await textOf(page, `[data-plot="${title}"] output`));
}

test("it steps, scrubs and plays", () =>
  bench.visit("run.html", async (page) => {
    assert.equal(await textOf(page, "#notices"), "");
    const steps = { ArrowLeft: "0", ArrowRight: "1", "Shift+ArrowRight": "11", End: "180", ",": "179", Home: "0" };
    for (const [key, frame] of Object.entries(steps)) {
      await page.keyboard.press(key);
      assert.equal(await textOf(page, "#frame"), frame, key);
    }
    await page.locator("#scrubber").fill("150");
    await page.click("[data-command=back]");
    assert.equal(await textOf(page, "#time"), "2.483 s");
    await page.keyboard.press("]");
    assert.equal(await page.inputValue("#speed"), "2");
    await page.keyboard.press("Space");
    await page.waitForSelector("#frame:text-is('180')");
    assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
  }));

test("a click selects a body, and shows the dump's values", () =>
  bench.visit("run.html#frame=30", async (page) => {
    const ball = await patchOf(page, "awake");
    await page.mouse.click(ball.x, ball.y);
    await drawn(page);
    assert.equal(await page.inputValue("#body-name"), "ball");
    const row = dumped("ball", 30);
    for (const field of ["x", "y", "vy"]) assert.equal(await plotted(page, field), row[field]);
    assert.ok(Math.abs((await plotted(page, "height")) - row.y) < 1e-6);
    await page.keyboard.press("Escape");
    assert.match(await textOf(page, "#body-facts"), /Click a body/);
  }));

test("it pans, zooms and fits", () =>
  bench.visit("run.html", async (page) => {
    const before = await patchOf(page, "awake");
    await page.mouse.move(before.x, before.y);
    await page.mouse.down();
    await page.mouse.move(before.x + 40, before.y + 90);
    await page.mouse.up();
    const dragged = await patchOf(page, "awake");
    assert.ok(Math.hypot(dragged.x - before.x - 40, dragged.y - before.y - 90) < 3);
    await page.keyboard.press("+");
    assert.ok((await patchOf(page, "awake")).pixels > 1.5 * before.pixels);
    await page.keyboard.press("f");
    assert.deepEqual(await patchOf(page, "awake"), before);
  }));

test("kinds of body, contacts and rays have their own colours", () =>
  bench.visit("run.html#frame=180", async (page) => {
    const shows = async (colour) => (await patchOf(page, colour)).pixels > 0;
    for (const colour of ["asleep", "static", "kinematic", "sensor", "query"]) assert.ok(await shows(colour), colour);
    assert.ok(!(await shows("awake")) && !(await shows("contact")));
    await page.uncheck("#show-queries");
    assert.ok(!(await shows("query")));
    await page.selectOption("#event-type", "contact_begin");
    await page.click("#event-rows button");
    assert.ok(await shows("contact"));
  }));

test("the event list filters and seeks, and names stay text", () =>
  bench.visit("run.html", async (page) => {
    await page.fill("#event-text", "spawn größe");
    assert.match(await textOf(page, "#event-count"), /^1 of \d+$/);
    await page.click("#event-rows button");
    assert.equal(await textOf(page, "#frame"), "101");
    assert.equal(await page.inputValue("#body-name"), "Größe 箱");
    assert.equal(await plotted(page, "y"), dumped("Größe 箱", 101).y);
    await page.locator("#scrubber").fill("141");
    assert.match(await textOf(page, "#body-facts"), /isn't in this frame/);
    await page.fill("#body-name", "</script><b>x");
    assert.equal(await textOf(page, "#body-facts"), "kinematic");
    assert.match(await textOf(page, "#description"), /<\/script><b>$/);
  }));

const NUDGE = '\n[[action]]\nat = 42\ndo = "impulse"\ntarget = "ball"\nvalue = [1, 0]\n';

test("a diff opens at the first difference, with a ghost and the error", () => {
  bench.write("nudged.toml", SCENE + NUDGE);
  bench.restep("diff run.trace nudged.toml --html diff.html", 1);
  return bench.visit("diff.html", async (page) => {
    const error = '[data-plot="Largest position error"] output';
    assert.equal(await textOf(page, "#frame"), "43");
    assert.match(await textOf(page, "#difference"), /First difference at frame 43 ball\.vx is [\d.]+, expected 0/);
    assert.equal(await page.inputValue("#body-name"), "ball");
    assert.match(await textOf(page, error), /^ball 0\.0\d+$/);
    await page.keyboard.press("ArrowLeft");
    assert.equal((await textOf(page, error)).trim(), "0");
    await page.keyboard.press("End");
    assert.ok((await patchOf(page, "alert")).x > (await patchOf(page, "ghost")).x + 20);
    await page.click("#difference");
    assert.equal(await textOf(page, "#frame"), "43");
  });
});

test("another program's table borrows the scene's outlines", () => {
  bench.write("game.csv", "frame,body,y\n0,ball,3\n20,ball,1\n");
  bench.restep("diff run.trace game.csv --partial --html table.html", 1);
  return bench.visit("table.html", async (page) => {
    assert.equal(await textOf(page, "#frame"), "20");
    assert.ok((await patchOf(page, "awake")).pixels > 1000);
    assert.ok((await patchOf(page, "static")).pixels > 0);
  });
});

test("the index of `test --html` leads to each failure", () => {
  bench.write("a #1.toml", SCENE);
  bench.restep("test . --filter *#1* --check golden --update");
  bench.write("a #1.toml", SCENE + NUDGE);
  bench.restep("test . --filter *#1* --check golden --html pages", 1);
  return bench.visit("pages/index.html", async (page) => {
    assert.match(await page.textContent("pre"), /frame 43/);
    await page.click("a.viewer");
    await page.waitForSelector("body.is-ready");
    assert.equal(await textOf(page, "#frame"), "43");
  });
});

// Bodies that spin and drift for ever compress no better than a pile, and cost far less to simulate.
const SWARM = `
frames = 600
world.gravity = [0, 0]
[[body]]
repeat = [40, 25]
name = "b"
position = ["2 * i", "2 * j"]
velocity = ["random(-1, 1)", "random(-1, 1)"]
angular_velocity = "random(-9, 9)"
linear_damping = "random(0.01, 0.1)"
angular_damping = "random(0.01, 0.1)"
group = -1
shape = "box"
size = [0.5, 0.5]
`;

test("1,000 bodies over 600 frames fit whole in 15 MB", () => {
  bench.write("swarm.toml", SWARM);
  bench.restep("run swarm.toml -o swarm.html");
  assert.ok(statSync(join(bench.folder, "swarm.html")).size < 15e6);
  return bench.visit("swarm.html#frame=599", async (page) => {
    assert.equal(await textOf(page, "#frame"), "599");
    assert.doesNotMatch(await textOf(page, "#notices"), /Thinned/);
  });
});

test("a longer run is thinned, and the page says so", () => {
  bench.write("long.toml", 'frames = 30001\n[[body]]\ntype = "kinematic"\nshape = "circle"\nradius = 1\n');
  bench.restep("run long.toml -o long.html");
  return bench.visit("long.html#frame=1", async (page) => {
    assert.match(await textOf(page, "#notices"), /Thinned to fit: this page holds 15002 of 30002 frames/);
    assert.equal(await textOf(page, "#frame"), "2");
  });
});
