import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import playwright from "playwright-core";

const PROGRAM = resolve(process.env.RESTEP ?? "build/restep");
/** RESTEP_BROWSER=firefox-esr runs the same tests in Debian's Firefox. */
const BROWSER = process.env.RESTEP_BROWSER ?? "chromium";
const WINDOW = { width: 1000, height: 640 };
const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** A temporary project, and a browser to open its pages in. */
export class Workbench {
  folder = mkdtempSync(join(tmpdir(), "restep-viewer-"));
  #browser;
  /** One for all tests, since a new one takes a new process. */
  #page;
  #complaints = [];

  static async start() {
    const executablePath = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, BROWSER))
      .find((path) => existsSync(path));
    assert.ok(executablePath, `these tests need ${BROWSER} on the PATH`);
    const workbench = new Workbench();
    workbench.#browser = await (BROWSER === "chromium"
      ? playwright.chromium.launch({ executablePath, args: FLAGS })
      : playwright._bidiFirefox.launch({ executablePath, channel: "moz-firefox" }));
    const page = await workbench.#browser.newPage({ viewport: WINDOW, hasTouch: true, colorScheme: "light" });
    const complain = (text) => workbench.#complaints.push(text);
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && complain(message.text()));
    page.on("pageerror", (error) => complain(error.message));
    page.on("request", (request) => /^(file|data):/.test(request.url()) || complain(request.url()));
    workbench.#page = page;
    return workbench;
  }

  async close() {
    await this.#browser.close();
    rmSync(this.folder, { recursive: true });
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text);
  }

  /** Returns the program's standard output. `command` is split at spaces. */
  restep(command, exit = 0) {
    const result = spawnSync(PROGRAM, command.split(" "), { cwd: this.folder, encoding: "utf8" });
    assert.equal(result.status, exit, result.error ?? result.stderr);
    return result.stdout;
  }

  /** Hands a page to `use`, and fails on any message in its console and any use of the network. */
  async visit(name, use) {
    const page = this.#page;
    try {
      await page.goto(`${pathToFileURL(this.folder)}/${name}`);
      await page.waitForSelector("body.is-ready, body:not(:has(#stage))");
      await use(page);
    } finally {
      await page.goto("about:blank");
      await page.setViewportSize(WINDOW);
      await page.mouse.move(0, 0);
      assert.deepEqual(this.#complaints.splice(0), []);
    }
  }
}

/** The page draws once a screen frame. */
export function drawn(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

export async function textOf(page, selector) {
  await drawn(page);
  return page.textContent(selector);
}

/** How many of the stage's pixels have a colour of the theme, and their middle on the page. */
export async function patchOf(page, colour) {
  await drawn(page);
  return page.evaluate((name) => {
    const stage = document.getElementById("stage");
    const hex = getComputedStyle(stage).getPropertyValue(`--${name}`).trim();
    const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    const copy = new OffscreenCanvas(stage.width, stage.height).getContext("2d");
    copy.drawImage(stage, 0, 0);
    const { data } = copy.getImageData(0, 0, stage.width, stage.height);
    let [pixels, x, y] = [0, 0, 0];
    for (let i = 0; i < data.length / 4; ++i) {
      if (data[4 * i + 3] < 48 || wanted.some((value, channel) => Math.abs(data[4 * i + channel] - value) > 6))
        continue;
      [pixels, x, y] = [pixels + 1, x + (i % stage.width), y + Math.floor(i / stage.width)];
    }
    const box = stage.getBoundingClientRect();
    return { pixels, x: box.left + x / pixels, y: box.top + y / pixels };
  }, colour);
}
