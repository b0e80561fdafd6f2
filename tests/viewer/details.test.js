import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { drawn, textOf, Workbench } from "./browser.js";

const bench = await Workbench.start();
after(() => bench.close());
bench.write("scene.toml", readFileSync(new URL("scene.toml", import.meta.url), "utf8"));
bench.restep("run scene.toml -o run.html");

test("a part of a run knows what a character landed on before it began", async () => {
  for (const to of [600, 490]) {
    bench.restep(`run ${resolve("scenes/games/platformer.toml")} --from 420 --to ${to} -o part.html`);
    await bench.visit("part.html#frame=450&body=hero", async (page) => {
      assert.match(await textOf(page, "#body-facts"), /grounded on basin/);
      await page.fill("#event-text", "landing");
      assert.doesNotMatch(await textOf(page, "#event-rows"), /420/);
    });
  }
});

test("a ray says what it hit and how far, and a joint and an area give their numbers", () => {
  bench.write(
    "parts.toml",
    `frames = 5
body = [
  { name = "floor", type = "static", shape = "plane" },
  { name = "bob", shape = "circle", radius = 0.3, position = [9, 2] },
]
joint = [{ name = "cord", type = "distance", b = "bob", anchor_a = [9, 5] }]
area = [{ name = "wind", shape = "box", size = [2, 2], position = [4, 4], drag = 1.5, force = [2, 0] }]
query = [
  { name = "near", type = "ray", origin = [0, 1], end = [0, -1] },
  { name = "far", type = "ray", origin = [1, 4], end = [1, -1] },
  { name = "up", type = "ray", origin = [2, 1], end = [2, 2] },
]`,
  );
  bench.restep("run parts.toml -o parts.html");
  return bench.visit("parts.html#frame=2", async (page) => {
    const facts = {
      up: /hits nothing/,
      cord: /anchors 3 m apart/,
      wind: /force = \[2, 0\]drag = 1.5/,
      far: /hits floor at 4 m/,
    };
    for (const [name, pattern] of Object.entries(facts)) {
      await page.fill("#body-name", name);
      assert.match(await textOf(page, "#body-facts"), pattern);
      assert.doesNotMatch(await textOf(page, "#event-detail"), /near/);
    }
    assert.match(await textOf(page, "#event-detail"), /query_hit far/);
  });
});

test("an event's whole detail is in sight", () =>
  bench.visit("run.html", async (page) => {
    await page.selectOption("#event-type", "contact_begin");
    for (const width of [1280, 390]) {
      await page.setViewportSize({ width, height: 700 });
      await page.click("#event-rows button");
      assert.match(await textOf(page, "#event-detail"), /impulse/);
      assert.ok(await page.$eval("#event-detail", (detail) => detail.scrollHeight <= detail.clientHeight));
    }
  }));

test("labels at one place don't cover each other", () => {
  bench.write(
    "vases.toml",
    `frames = 40
body = [
  { name = "floor", type = "static", shape = "plane" },
  { name = "ball", shape = "circle", radius = 0.05, position = [0.2, 0.05] },
  { name = "vase", shape = "box", size = [0.1, 0.1], position = [0, 1], break_speed = 1 },
]`,
  );
  bench.restep("run vases.toml -o vases.html --view=-9,-5,9,5");
  return bench.visit("vases.html#frame=35&body=ball", async (page) => {
    await drawn(page);
    await page.evaluate(() => {
      window.boxes = [];
      CanvasRenderingContext2D.prototype.roundRect = (...box) => window.boxes.push(box);
    });
    await page.keyboard.press("ArrowRight");
    await drawn(page);
    const [first, second] = await page.evaluate(() => window.boxes);
    assert.ok(Math.abs(first[0] - second[0]) < 20, "they are side by side, so the test shows nothing");
    assert.ok(Math.abs(first[1] - second[1]) >= first[3]);
  });
});

test("each input has a lane with its frames, and its changes are events", () => {
  const names = ["one", "two", "three", "four", "five"];
  bench.write(
    "keys.toml",
    `include = "scene.toml"
input = { ${names.map((name) => `${name}.values = [0, 1]`).join(", ")} }
inputs = [{ frame = 30, ${names.map((name) => `${name} = 1`).join(", ")} }, { frame = 90, five = 0 }]`,
  );
  bench.restep("run keys.toml -o keys.html");
  return bench.visit("keys.html", async (page) => {
    assert.deepEqual(await page.locator(".lane").allTextContents(), [...names, "actions"]);
    await page.fill("#event-text", "input five");
    assert.equal(await textOf(page, "#event-rows"), "30inputfive = 190inputfive = 0");
    await page.hover('[data-lane="five"]');
    assert.equal(await page.getAttribute('[data-lane="five"]', "title"), "frame 90");
  });
});

test("an event between kept frames goes to the one that has its body", () => {
  bench.restep("run scene.toml -o thin.html --every 25");
  return bench.visit("thin.html", async (page) => {
    for (const type of ["spawn", "destroy"]) {
      await page.selectOption("#event-type", type);
      await page.click("#event-rows button");
      assert.equal(await textOf(page, "#frame"), "125");
      assert.match(await textOf(page, "#body-facts"), /dynamic/);
    }
  });
});

test("the address follows the frame during play", () =>
  bench.visit("run.html", async (page) => {
    await page.selectOption("#speed", "0.05");
    await page.click("#play");
    await page.waitForFunction(() => /frame=[1-9]/.test(location.hash));
    assert.equal(await page.getAttribute("#play", "aria-label"), "Pause");
  }));

test("a game's page marks its single calls and its worlds, and lists a steady push once", () => {
  bench.write(
    "game.cpp",
    `#include <box2d/box2d.h>
int main() {
  for (int level = 0; level < 2; ++level) {
    b2World world({0, 0});
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    b2CircleShape circle;
    circle.m_radius = 1;
    b2Body* body = world.CreateBody(&definition);
    body->CreateFixture(&circle, 1);
    for (int frame = 0; frame < 60; ++frame) {
      body->ApplyForceToCenter({2, 0}, true);
      if (level == 0 && frame == 30) body->ApplyLinearImpulseToCenter({0, 6}, true);
      world.Step(1 / 60.0F, 8, 3);
    }
  }
}`,
  );
  execFileSync("g++", ["game.cpp", "-lbox2d", "-o", "game"], { cwd: bench.folder });
  bench.restep("record -o game.html -- ./game");
  return bench.visit("game.html", async (page) => {
    assert.deepEqual(await page.locator(".lane").allTextContents(), ["calls", "worlds"]);
    await page.fill("#event-text", "impulse");
    assert.equal(await textOf(page, "#event-rows"), "30callbody_0: impulse = [0, 6]");
    await page.fill("#event-text", "force");
    assert.ok((await page.locator("#event-rows button").count()) <= 2);
    await page.fill("#event-text", "world number");
    assert.match(await textOf(page, "#event-rows"), /^6\dworldnumber 1$/);
  });
});
