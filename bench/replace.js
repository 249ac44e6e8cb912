// replace.js ADDRESS GAME PNG...: in the viewer at ADDRESS, replaces the game's one picture by each
// PNG in turn. Prints the best time until the result is on the screen, in seconds.

import { basename } from "node:path";
import { launchChromium } from "./chromium.js";

const [address, game, ...pictures] = process.argv.slice(2);

/** Runs in the page. Times from the choice of a file to the frame after the picture was drawn. */
function startClock() {
  window.seconds = new Promise((resolve) => {
    window.addEventListener("change", ({ timeStamp }) => {
      new MutationObserver(() => {
        if (document.querySelector("[aria-label='Original picture']"))
          requestAnimationFrame(() => setTimeout(() => { resolve((performance.now() - timeStamp) / 1000); }));
      }).observe(document.body, { childList: true, subtree: true });
    }, { capture: true, once: true });
  });
}

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
await page.goto(`${address}#path=${basename(game)}`);
if (address.startsWith("file:"))
  await page.locator("[multiple]").setInputFiles(game);
const times = [];
for (const picture of pictures) {
  await page.locator(".zoom-canvas").waitFor();
  await page.evaluate(startClock);
  await page.locator(".actions [type=file]").setInputFiles(picture);
  times.push(await page.evaluate(() => window.seconds));
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await page.getByLabel("Original picture").waitFor({ state: "detached" });
}
await browser.close();
console.log(Math.min(...times));
