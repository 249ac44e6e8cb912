// page.js zip|listing PATH...: opens the files, or the folder, in a fresh dist/trowel.html a few
// times. Prints the best time as JSON, with the peak memory of the page's process.

import { readFileSync, statSync } from "node:fs";
import { launchChromium } from "./chromium.js";

const RUNS = 5;

const [what, ...paths] = process.argv.slice(2);

/** Runs in the page. Times from an event until no job is under way and an element is there. */
function startClock([type, selector]) {
  window.seconds = new Promise((resolve) => {
    window.addEventListener(type, ({ timeStamp }) => {
      new MutationObserver(() => {
        if (!document.querySelector(".job") && document.querySelector(selector))
          resolve((performance.now() - timeStamp) / 1000);
      }).observe(document.body, { childList: true, subtree: true });
    }, { capture: true, once: true });
  });
}

async function peakMib(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  return Math.max(...processInfo.filter(({ type }) => type === "renderer").map(({ id }) =>
    /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1] / 1024));
}

async function runOnce(browser) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 400 } });
  // This filter shows no thumbnails, which would take the cores on a machine with no graphics card.
  await page.goto(new URL("../dist/trowel.html#kind=unknown", import.meta.url).href);
  const picker = page.locator(statSync(paths[0]).isDirectory() ? ".drop [webkitdirectory]" : "[multiple]");
  await picker.waitFor({ state: "attached" });
  await page.waitForTimeout(500); // as a user would, while the workers start
  await page.evaluate(startClock, ["change", "[role=treeitem] + [role=treeitem]"]);
  await picker.setInputFiles(paths);
  let seconds = await page.evaluate(() => window.seconds);
  if (what === "zip") {
    await page.locator(".foot[aria-busy=false]").waitFor();
    await page.evaluate(startClock, ["click", "main"]);
    await Promise.all([page.waitForEvent("download"),
      page.getByRole("button", { name: "Download all" }).click()]);
    seconds = await page.evaluate(() => window.seconds);
  }
  const peak = await peakMib(browser);
  await page.close();
  return { seconds, peak_mib: peak };
}

const browser = await launchChromium();
const runs = [];
while (runs.length < RUNS)
  runs.push(await runOnce(browser));
await browser.close();
console.log(JSON.stringify(runs.sort((a, b) => a.seconds - b.seconds)[0]));
