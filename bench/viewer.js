// Prints how many frames a second headless Chromium draws while it plays the page at this absolute path.
/* global requestAnimationFrame */
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--headless", "--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
await page.goto(`file://${process.argv[2]}`);
await page.waitForSelector("body.is-ready");
await page.keyboard.press("Space");
const rate = await page.evaluate(async () => {
  const SECONDS = 9;
  const end = performance.now() + 1000 * SECONDS;
  let frames = 0;
  for (; performance.now() < end; ++frames) await new Promise(requestAnimationFrame);
  return frames / SECONDS;
});
console.log(rate);
await browser.close();
