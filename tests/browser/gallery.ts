// The page that `convert` writes beside its output, opened from disk.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { DEMO, eventually, hasText, SMALL_TIM, type Visit, visitingOnly } from "./support";

async function openGallery(visit: Visit, page: Page): Promise<void> {
  visit.address = pathToFileURL(visit.folder).href;
  await page.goto(`${visit.address}/work/index.html`);
}

function picturesLoad(page: Page): Promise<void> {
  return eventually(async () => {
    const widths = await page.evaluate(() => [...document.images].map((image) => image.naturalWidth));
    assert(widths.length > 0 && widths.every(Boolean));
  });
}

visitingOnly("served", "The gallery shows pictures and models, and finds them", async (visit, page) => {
  visit.run("trowel", "convert", DEMO, "-o", "work");
  await openGallery(visit, page);
  await picturesLoad(page);
  await page.getByRole("searchbox").fill("DIGGER glb");
  await hasText(page.getByRole("status"), /^1 file$/);
  await picturesLoad(page);
  await page.locator(".tile").click();
  await hasText(page.getByRole("dialog"), /PL\/digger.dat\/digger.wmb[^]*\d+ triangles, \d+ bones/);
});

visitingOnly("served", "The gallery has duplicates once, names as text, and reasons", async (visit, page) => {
  const odd = "a&amp; #1 100% é";
  for (const name of [`${odd}/a.tim`, "b/copy.tim"])
    visit.write(`game/${name}`, SMALL_TIM);
  visit.write("game/sound.bin", "ping");
  visit.run("trowel", "convert", "game", "-o", "work");
  const record = String(visit.read("work/trowel.json"));
  visit.write("work/trowel.json", record.replace('"skipped":[',
    '"skipped":[{"path":"x/y","reason":"</script><img src=//example.invalid>"},'));
  visit.run("trowel", "convert", "game", "-o", "work");
  await openGallery(visit, page);
  await hasText(page.getByRole("status"), /^1 file, and 1 duplicate$/);
  await picturesLoad(page);
  await page.locator(".tile").click();
  assert.deepEqual(await page.locator("dd:last-child a").allInnerTexts(),
    [`game/${odd}/a.tim.png`, "game/b/copy.tim.png"]);
  await page.keyboard.press("Escape");
  await page.getByRole("combobox").selectOption("skipped");
  await hasText(page.locator(".skipped"), /^sound.bin\n.*no known format.*\ny\n<\/script><img src=/);
});

visitingOnly("served", "The gallery of 50,000 pictures draws only those in sight", async (visit, page) => {
  visit.write("a.tim", SMALL_TIM);
  const outputs = Array.from({ length: 50_000 }, (_, i) => (
    { file: `game/${i % 999}/${i}.png`, source: "game", hash: i.toString(16) }));
  visit.write("work/trowel.json", JSON.stringify({ version: 1, runs: [{ outputs }] }));
  visit.run("trowel", "convert", "a.tim", "-o", "work");
  await openGallery(visit, page);
  await hasText(page.getByRole("status"), /^50,001 files$/);
  await page.locator("main").evaluate((main) => { main.scrollTop = main.scrollHeight; });
  await hasText(page.locator(".tile").last(), /^9989.png/);
  assert(await page.locator(".tile").count() < 100);
});
