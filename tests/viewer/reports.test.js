import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { patchOf, textOf, Workbench } from "./browser.js";

const DROP = `frames = 90
probes.three = "3"
body = [
  { name = "floor", type = "static", shape = "box", size = [4, 1], position = [20, 0] },
  { name = "ball", shape = "circle", radius = 0.5, position = [20, 3], density = 1 },
]
`;
const bench = await Workbench.start();
after(() => bench.close());
bench.write("drop.toml", DROP);

/** Opens the page of a diff of DROP against a changed copy. */
function visitDiff(options, use, exit = 1) {
  bench.restep(`diff drop.toml drop.toml --html diff.html ${options}`, exit);
  return bench.visit("diff.html", use);
}

test("a difference in an event's impulse names the event, both values and the body", () =>
  visitDiff("--set body.ball.density=2", async (page) => {
    assert.match(await textOf(page, "#difference"), /contact_begin.*impulse.*\d.*\d/);
    assert.equal(await page.inputValue("#body-name"), "ball");
    assert.match(await textOf(page, "#event-rows"), /expected: floor \/ ball/);
    await page.setViewportSize({ width: 960, height: 700 });
    assert.ok((await page.locator("#error .chart").boundingBox()).width > 400);
  }));

test("a resized floor has a ghost", () =>
  visitDiff("--set body.floor.size=[4,2] --from 2", async (page) => {
    await page.keyboard.press("Home");
    assert.equal(await textOf(page, "#frame"), "2");
    const [ghost, ball] = [await patchOf(page, "ghost"), await patchOf(page, "alert")];
    assert.ok(ghost.y > ball.y + 50);
  }));

test("a ghost that went far is in view, and can be clicked", () => {
  bench.write("far.toml", DROP.replace("density = 1", "velocity = [20, 5]"));
  bench.restep("diff far.toml drop.toml --html far.html", 1);
  return bench.visit("far.html#frame=60&body=", async (page) => {
    const { x, y } = await patchOf(page, "ghost");
    await page.mouse.click(x, y);
    await textOf(page, "#frame");
    assert.equal(await page.inputValue("#body-name"), "ball");
  });
});

test("a diff within a tolerance says so", () =>
  visitDiff(
    "--set body.ball.position=[20.1,3] --tolerance position=0.5",
    async (page) => assert.match(await textOf(page, "#difference"), /Within tolerance.*0\.5/),
    0,
  ));

test("a tiny difference has enough digits", () =>
  visitDiff("--set probes.three=3.000000001", async (page) =>
    assert.match(await textOf(page, "#difference"), /is 3\.000000001, expected 3/),
  ));

test("two tables far from the origin are in view", () => {
  bench.restep("run drop.toml -o a.csv");
  bench.restep("run drop.toml -o b.csv --set body.ball.position=[21,3]");
  bench.restep("diff a.csv b.csv --html tables.html", 1);
  return bench.visit("tables.html", async (page) => assert.ok((await patchOf(page, "alert")).pixels > 0));
});

test("a mismatch's page has the whole report, and leads back to the index", () => {
  bench.restep("test drop.toml --update");
  bench.write(
    "drop.toml",
    DROP.replace("density = 1", "density = 2, friction = 0, restitution = 0.1, angle = 1, linear_damping = 1"),
  );
  bench.restep("test drop.toml --html pages --shard 1/1", 1);
  return bench.visit("pages/drop.html", async (page) => {
    for (const word of ["density", "friction", "restitution", "angle", "linear_damping", "accept it"])
      assert.ok((await textOf(page, "#report")).includes(word), word);
    await page.click("#index");
    assert.match(await page.textContent("main"), /0 passed, 1 failed/);
  });
});

test("a failed expectation's page opens at its frame, and goes after a green run", async () => {
  bench.write("low.toml", `${DROP}expect = [{ at = 33, that = "ball.y > 9" }]`);
  bench.restep("test low.toml --check expect --html low", 1);
  await bench.visit("low/low.html", async (page) => assert.equal(await textOf(page, "#frame"), "33"));
  bench.write("low.toml", `${DROP}expect = [{ at = 33, that = "ball.y > 0" }]`);
  bench.restep("test low.toml --check expect --html low");
  assert.ok(!existsSync(join(bench.folder, "low/low.html")));
});

test("the index's command shows the same difference as the test, for a scene with a tolerance", () => {
  const loose = `${DROP}golden.tolerance = { position = 0.1 }\n`;
  bench.write("loose.toml", loose);
  bench.restep("test loose.toml --update");
  bench.write("loose.toml", loose.replace("density = 1", "gravity_scale = 0.8"));
  bench.restep("test loose.toml --html loose", 1);
  return bench.visit("loose/index.html", async (page) => {
    const report = await page.textContent("pre");
    const [, command] = report.match(/see it +restep (.*)/);
    assert.ok(bench.restep(command, 1).includes(report.match(/first difference at frame \d+/)[0]));
  });
});

test("a diff names both files and the shorter run, and its plot has a scale", async () => {
  bench.write("long.toml", DROP);
  bench.write("short.toml", DROP.replace("frames = 90", "frames = 50"));
  bench.restep("diff long.toml short.toml --html short.html", 1);
  await bench.visit("short.html", async (page) => {
    assert.equal(await textOf(page, "#scene"), "short.toml, against long.toml");
    assert.match(await textOf(page, "#difference"), /the actual run is shorter/);
  });
  bench.restep("diff long.toml long.toml --set body.ball.position=[63,3] --html moved.html", 1);
  await bench.visit("moved.html", async (page) => {
    assert.match(await page.innerText("#error .range"), /^4\d\.?\d?\s+43$/);
  });
});

/** Whether an element is wholly inside the window's width. */
async function fitsWidth(page, selector) {
  const box = await page.locator(selector).first().boundingBox();
  return box.x + box.width <= page.viewportSize().width;
}

test("at 390 px, the index wraps a long failure", () => {
  bench.write("wordy.toml", `${DROP}expect = [{ name = "${"long".repeat(60)}", at = 3, that = "ball.y > 9" }]`);
  bench.restep("test wordy.toml --check expect --html wordy", 1);
  return bench.visit("wordy/index.html", async (page) => {
    await page.setViewportSize({ width: 390, height: 800 });
    assert.ok(await page.$eval("pre", (report) => report.scrollWidth <= report.clientWidth));
    assert.ok(await fitsWidth(page, "pre"));
  });
});

test("a sweep's page has the verdict in sight, colours and names each failure, and keeps its numbers apart", () => {
  for (const name of ["one", "two"])
    bench.write(`${name}.toml`, `${DROP}expect = [{ name = "${name} lands", at = 90, that = "ball.y < 1.1" }]`);
  bench.restep(
    "sweep one.toml two.toml --vary world.gravity=[0,0],[0,-10] --vary solver.substeps=1..12 --runs 1 --html rows.html",
  );
  return bench.visit("rows.html", async (page) => {
    assert.match(await page.textContent("main"), /row 1: [^\n]*one lands.*row 1: [^\n]*two lands/s);
    assert.equal(await page.locator("tr.failing").count(), 12);
    const boxes = await page.$$eval("svg:first-of-type .numbers", ([group]) =>
      [...group.children].map((text) => text.getBBox()).map(({ x, y, width }) => ({ x, y, width })),
    );
    assert.ok(boxes.length >= 4);
    for (const [i, a] of boxes.entries())
      for (const b of boxes.slice(0, i))
        assert.ok(Math.abs(a.y - b.y) > 10 || a.x >= b.x + b.width || b.x >= a.x + a.width);
    await page.setViewportSize({ width: 390, height: 800 });
    assert.equal(await page.locator("th").nth(1).textContent(), "verdict");
    assert.ok(await fitsWidth(page, "th:nth-child(2)"));
  });
});

test("a bench page says that nothing regressed, and that a scene of the baseline has gone", () => {
  bench.write("kept.toml", DROP);
  bench.write("gone.toml", DROP);
  bench.restep("bench kept.toml gone.toml --runs 3 --json baseline.json");
  bench.restep("bench kept.toml --runs 3 --baseline baseline.json --max-regression 100000 --html bench.html");
  return bench.visit("bench.html", async (page) => {
    assert.match(await page.textContent("section h2"), /No regression/);
    assert.match(await page.textContent("main"), /gone\.toml is in the baseline/);
    assert.equal(await page.locator("th").nth(1).textContent(), "baseline");
  });
});
