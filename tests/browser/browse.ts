import assert from "node:assert/strict";
import { DEMO, eventually, hasText, Shot, SMALL_TIM, visiting } from "./support";

visiting("the grid shows pictures, models and finds, by kind and by name", async (visit, page) => {
  await visit.open(DEMO, "path=demo.cue/PL");
  const robot = page.locator(".cell", { hasText: "digger.wmb" }).locator("canvas");
  const orange = (await Shot.of(robot)).share(([red, , blue]) => red > 140 && blue < 70);
  assert(orange > 0.01 && orange < 0.3, `${orange} of the thumbnail is orange`);
  await hasText(page.locator(".count"), /^6 items$/);
  await visit.button("Models").click();
  await hasText(page.locator(".cell .name"), /^digger.wmb$/);
  await visit.button("All").click();

  await page.keyboard.press("/");
  await page.keyboard.type("Wall menu");
  await hasText(page.locator(".cell .name"), /^WALL.TIM$/);
  const wall = await Shot.of(page.locator(".cell canvas"));
  assert(wall.share(([red, green]) => red > green + 30) > 0.6, "bricks are red");
  await page.getByRole("searchbox").fill("textures.bin");
  await hasText(page.locator(".cell .name"), /^00000010\n/);
  await page.getByRole("searchbox").fill("no such name");
  await hasText(page.locator(".empty"), /Nothing matches/);
});

visiting("the keyboard alone gets everywhere, and Back returns", async (visit, page) => {
  const selected = page.locator(".crumbs button").last();
  const press = async (keys: string[], name: RegExp): Promise<void> => {
    for (const key of keys)
      await page.keyboard.press(key);
    await hasText(selected, name);
  };
  await visit.open(DEMO, "path=demo.cue/world/islands.bin");
  await hasText(page.locator(".count"), /^3 items$/);
  await press(["ArrowRight", "ArrowRight", "Enter"], /^001$/);
  await hasText(page.locator(".pager"), /2 of 3/);
  await press(["]"], /^002$/);
  await eventually(async () => { assert.match(await page.evaluate(() => location.hash), /BIN\/002$/); });
  await page.locator(".easel").waitFor();
  await press(["Escape"], /^ISLANDS.BIN$/);
  await hasText(page.locator(".cell[aria-selected=true] .name"), /^002$/);
  await page.goBack();
  await hasText(selected, /^002$/);

  await page.getByRole("tree").focus();
  await press(["ArrowUp"], /^001$/);
  await press(["ArrowLeft", "ArrowLeft", "ArrowDown"], /^WLDTEX.TM2$/);
  await press(["ArrowRight", "ArrowRight"], /^world_map$/);
  await press(["Home"], /^demo.cue$/);
});

visiting("50,000 assets take no more elements than fifty", async (visit, page) => {
  for (let file = 10; file < 60; file++)
    visit.write(`game/${file}.tim`, Buffer.concat(Array<Buffer>(1000).fill(Buffer.concat(
      [SMALL_TIM, Buffer.alloc(2)]))));
  await visit.open("game");
  await hasText(page.locator(".count"), /^50,000 items$/);
  await page.keyboard.press("End");
  const last = page.locator(".cell[title='game/59.tim/999'] canvas");
  assert.deepEqual((await Shot.of(last)).at(48, 16), [0, 255, 0]);
  assert(await page.locator("*").count() < 1500);
  await page.getByRole("searchbox").fill("37.tim/12");
  await hasText(page.locator(".count"), /^10 items$/);
});

visiting("a name stays text, in the page and in a command", async (visit, page) => {
  const name = "it's $(touch hit) &amp; #1%41+.tim";
  const markup = "<img src=x onerror=document.title=1>";
  visit.write(`my game/${name}`, SMALL_TIM);
  visit.write(`my game/${markup}.tim`, SMALL_TIM);
  // A name in an archive's table reaches the page as it is, as the value of a field.
  const dat = Buffer.alloc(160);
  dat.write("DAT");
  [1, 32, 36, 40, 104, 0].forEach((number, index) => dat.writeUInt32LE(number, 4 + 4 * index));
  dat.writeUInt32LE(144, 32);
  dat.writeUInt32LE(60, 40);
  dat.write(markup, 44);
  dat.writeUInt32LE(16, 104);
  visit.write("my game/a.dat", dat);

  await visit.open("my game");
  await page.locator(".cell", { hasText: name }).click();
  await page.reload();
  await visit.runCommand();
  assert.deepEqual(visit.read(`work/${name}.png`), (await visit.download("Download PNG")).data);
  assert.throws(() => visit.read("hit"));

  await page.goto(`${visit.address}#path=my game/a.dat&tab=bytes`);
  await page.locator(".field .value", { hasText: markup }).first().waitFor({ state: "attached" });
  await page.goto(`${visit.address}#path=${encodeURIComponent(markup)}`);
  await hasText(page.getByRole("alert"), new RegExp(markup));
  assert.equal(await page.locator("img").count(), 1); // the logo
});

visiting("a broken asset, or a server that has gone, says so in place", async (visit, page) => {
  visit.write("game/cut.tim", SMALL_TIM.subarray(0, -1));
  visit.write("game/whole.tim", SMALL_TIM);
  await visit.open("game");
  await hasText(page.locator(".well.failed"), /runs past the end/);
  await page.locator(".cell", { hasText: "cut.tim" }).click();
  await hasText(page.getByRole("alert"), /runs past the end/);
  await page.getByRole("treeitem", { name: "whole.tim" }).click();
  await page.locator(".easel").waitFor();
  visit.stop();
  await eventually(async () => { await assert.rejects(fetch(visit.address)); });
  await page.getByRole("tab", { name: "Tile" }).click();
  await hasText(page.getByRole("alert"), /Trowel does not answer/);
});

visiting("the theme follows the system until it is switched", async (visit, page) => {
  const brightness = async (): Promise<number> => (await Shot.of(page.locator("header"))).at(2, 2)[0];
  await visit.open(DEMO, "path=demo.cue/MENU");
  assert(await brightness() < 50);
  await page.emulateMedia({ colorScheme: "light" });
  assert(await brightness() > 200);
  await visit.button("Dark or light").click();
  await page.reload();
  assert(await brightness() < 50);
});
