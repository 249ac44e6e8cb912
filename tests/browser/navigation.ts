// Finding things, and finding the way back.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { DEMO, eventually, hasText, SAMPLES, SMALL_TIM, visiting } from "./support";

visiting("the grid is as it was left, after Back and after a reload", async (visit, page) => {
  for (let number = 100; number < 300; number++)
    visit.write(`game/pictures/${number}.tim`, SMALL_TIM);
  const grid = page.getByRole("listbox");
  const isAsLeft = (name: RegExp): Promise<void> => eventually(async () => {
    assert.match(await page.locator(".grid:focus [aria-selected=true] .name").innerText(), name);
    assert.equal(await grid.evaluate(({ scrollTop }) => scrollTop), 3000);
  });
  await visit.open("game");
  await hasText(page.locator(".count"), /^200 items$/);
  await grid.evaluate((element) => { element.scrollTop = 3000; });
  await page.locator(".cell", { hasText: "165.tim" }).click();
  await page.getByRole("tab", { name: "Bytes" }).click();
  await page.getByRole("tab", { name: "Bytes" }).click();
  await page.getByRole("tab", { name: "Picture" }).waitFor();
  await page.goBack();
  await page.locator(".zoom-canvas").waitFor();
  await page.goBack();
  await isAsLeft(/^165.tim$/);
  await visit.reload();
  await isAsLeft(/^165.tim$/);

  await page.keyboard.press("/");
  await page.keyboard.type("29");
  await hasText(page.locator(".count"), /^12 items$/);
  await page.keyboard.press("Escape");
  await isAsLeft(/^165.tim$/);
  await page.keyboard.press("Enter");
  await hasText(page.locator(".pager"), /66 of 200/);
  await page.getByRole("searchbox").fill("29");
  await hasText(page.locator(".count"), /^12 items$/);
  await page.getByRole("searchbox").fill("");
  await hasText(page.locator(".pager"), /66 of 200/);
  await page.keyboard.press("Escape");
  await visit.button("Next (])").click();
  await hasText(page.locator(".pager"), /67 of 200/);
  await page.goBack();
  await isAsLeft(/^166.tim$/);
});

visiting("the pager and Esc work on results that have nothing to draw", async (visit, page) => {
  const selected = page.locator(".crumbs button").last();
  for (const name of ["one/a.txt", "one/b.txt", "two/c.txt", "two/d.dat"])
    visit.write(`game/${name}`, name);
  await visit.open("game", "search=.txt");
  await page.locator(".cell", { hasText: "b.txt" }).click();
  await hasText(page.locator(".empty"), /No known format/);
  await visit.reload();
  await hasText(page.locator(".pager"), /2 of 3/);
  await page.keyboard.press("]");
  await hasText(selected, /^c.txt$/);
  await visit.button("Look at the bytes").click();
  await page.locator(".dump").waitFor();
  await page.keyboard.press("Escape");
  await hasText(page.locator(".cell[aria-selected=true] .name"), /^c.txt$/);
  assert.equal(await page.getByRole("searchbox").inputValue(), ".txt");

  await page.keyboard.press("Escape");
  await hasText(page.locator(".empty"), /No pictures or models/);
  await visit.button("Unknown").click();
  await page.locator(".cell", { hasText: "c.txt" }).click();
  await visit.button("Next (])").click();
  await hasText(selected, /^d.dat$/);
  await page.keyboard.press("Escape");
  await hasText(page.locator(".count"), /^4 items$/);
});

visiting("levels have readable thumbnails and names, and their meshes are found", async (visit, page) => {
  await visit.open(DEMO, "search=gap.lds/level");
  await hasText(page.locator(".cell"), /^Mind the gap\s+level · GAP.LDS$/);
  assert(((await page.locator(".cell canvas").boundingBox())?.height ?? 0) > 80);
  await page.getByRole("searchbox").fill("cove.sm2 7d020002");
  await hasText(page.locator(".cell .name"), /^7d020002.model$/);
});

visiting("a model's command gives Download's bytes, though its textures lie elsewhere", async (visit) => {
  const member = (name: string, folder: string): void => {
    visit.run("trowel", "extract", `${DEMO}/PL/digger.dat`, "--only", name, "-o", "all");
    cpSync(join(visit.folder, "all/demo.cue/PL/digger.dat", name), join(visit.folder, "game", folder, name));
  };
  member("digger.wmb", "models");
  cpSync(join(SAMPLES, "demo/PL"), join(visit.folder, "game/other/deep"), { recursive: true });
  await visit.open("game", "path=game/models/digger.wmb");
  const { data } = await visit.download("Download GLB");
  assert(data.includes("image/png"));
  await visit.runCommand();
  assert(visit.read("work/game/models/digger.wmb.glb").equals(data));
});
