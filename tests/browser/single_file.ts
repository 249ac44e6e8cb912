// What only trowel.html does.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { DEMO, draws, hasText, isBrick, SINGLE_FILE, SMALL_TIM, type Visit, visitingOnly } from "./support";

const visiting = visitingOnly.bind(null, "single file");

async function drop({ page, folder }: Visit, ...names: string[]): Promise<void> {
  await page.locator(".drop").waitFor();
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: names.map((name) => join(folder, name)), dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: 20, y: 200, data });
}

async function showsWall(page: Page): Promise<void> {
  await page.getByRole("searchbox").fill("menu/wall.tim");
  await draws(page.locator(".cell canvas"), "bricks", (shot) => shot.share(isBrick) > 0.6);
}

visiting("the demo disc opens from a static host, and again on reload", async (visit, page) => {
  const html = readFileSync(new URL(SINGLE_FILE));
  assert(html.length < 4e6, `the page has ${html.length} bytes`);
  const host = createServer((_, response) => response.end(html)).listen(0, "127.0.0.1");
  visit.stop = () => host.close();
  await new Promise((resolve) => host.once("listening", resolve));
  await page.goto(visit.address = `http://127.0.0.1:${(host.address() as AddressInfo).port}/any/name.html`);
  await visit.button("Licences").click();
  await hasText(page.getByRole("dialog"), /Permission is hereby granted[^]*three/);
  await visit.button("Close").click();
  await visit.button("Try the demo disc").click();
  await page.getByRole("treeitem", { name: "MENU" }).click();
  await page.reload();
  await hasText(page.locator(".crumbs"), /MENU$/);
  await showsWall(page);
  await visit.button("Open another game").click();
  visit.write("game/deep/a.tim", SMALL_TIM);
  await drop(visit, "game");
  await page.locator(".cell[title='game/deep/a.tim'] canvas").waitFor();
});

visiting("a folder, several files or a cue with its bin may be dropped", async (visit, page) => {
  for (let number = 0; number < 150; number++)
    visit.write(`game/deep/${number}.tim`, SMALL_TIM);
  visit.write("a.tim", SMALL_TIM);
  copyFileSync(DEMO, join(visit.folder, "demo.cue"));
  copyFileSync(DEMO.replace(/cue$/, "bin"), join(visit.folder, "demo.bin"));
  await visit.open();
  await drop(visit, "demo.cue");
  await hasText(page.getByRole("alert"), /together with its .bin/);
  await drop(visit, "demo.bin", "demo.cue");
  await showsWall(page);

  await visit.button("Open another game").click();
  await drop(visit, "game");
  await hasText(page.locator(".count"), /^150 items$/);
  await visit.button("Open another game").click();
  await drop(visit, "game", "a.tim");
  await hasText(page.locator(".count"), /^151 items$/);
  await page.getByRole("treeitem", { name: "a.tim" }).click();
  const { data } = await visit.download("Download PNG");
  await visit.runCommand();
  assert.deepEqual(visit.read("work/a.tim.png"), data);
});

visiting("a folder that is empty, or that the browser withholds, gets a message", async (visit, page) => {
  mkdirSync(join(visit.folder, "empty"));
  visit.write("game/a.tim", SMALL_TIM);
  await visit.open();
  await visit.pick("Choose a folder", "empty");
  await hasText(page.getByRole("alert"), /it is empty, or the browser withholds it/);
  // As Chromium answers for a folder among the system's files.
  await page.evaluate("DataTransferItem.prototype.getAsFileSystemHandle = () => new Promise(() => {}); 0");
  await drop(visit, "game");
  await hasText(page.getByRole("alert"), /does not let this page read game/);
  await visit.pick("Choose a folder", "game");
  await page.locator(".cell canvas").waitFor();
});

visiting("bytes beyond 4 GiB are read where they lie", async (visit, page) => {
  visit.write("large.bin", "");
  truncateSync(join(visit.folder, "large.bin"), 5 * 2 ** 30);
  writeFileSync(join(visit.folder, "large.bin"), "far away", { flag: "a" });
  await visit.open("", `tab=bytes&offset=${5 * 2 ** 30}`);
  await page.getByText("Options").click();
  await page.getByLabel("Leave files of no known format alone").check();
  await drop(visit, "large.bin");
  await hasText(page.locator(".characters").last(), /f\na\nr\n \na\nw\na\ny/);
});

visiting("running out of memory costs one asset, and no other", async (visit, page) => {
  visit.write("game/a.tim", SMALL_TIM);
  // A DDS of 24,000 x 24,000 pixels, which need more than all of WebAssembly's memory.
  const side = 24_000;
  const header = Buffer.alloc(128);
  header.write("DDS ");
  header.write("DXT1", 84);
  for (const [offset, value] of Object.entries({ 4: 124, 8: 0x1007, 12: side, 16: side, 76: 32, 80: 4 }))
    header.writeUInt32LE(value, Number(offset));
  visit.write("game/huge.dds", header);
  truncateSync(join(visit.folder, "game/huge.dds"), header.length + side * side / 2);
  await visit.open();
  await page.getByText("Options").click();
  await page.getByLabel("max-pixels").fill("1G");
  await page.getByLabel("max-memory").fill("8G");
  await drop(visit, "game");
  await hasText(page.locator(".well.failed"), /out of memory/);
  await page.locator(".cell[title='game/a.tim'] canvas").waitFor();
  assert((await visit.download("Download all")).data.includes("game/a.tim.png"));
  await hasText(page.locator(".job [role=alert]"), /^game\/huge.dds[^\n]*out of memory[^\n]*$/);
});

visiting("a long scan holds up nothing else, and ends when it is left", async (visit, page) => {
  visit.write("game/a.tim", SMALL_TIM);
  visit.write("game/endless.bin", "");
  truncateSync(join(visit.folder, "game/endless.bin"), 2 ** 38);
  await visit.open("game");
  // More visits than there are workers.
  for (let count = 0; count < 9; count++) {
    await page.getByRole("treeitem", { name: "endless.bin" }).click();
    await hasText(page.locator(".loading"), /Scanning endless.bin/);
    await page.getByRole("treeitem", { name: "a.tim" }).click();
    await page.locator(".zoom-canvas").waitFor();
  }
});
