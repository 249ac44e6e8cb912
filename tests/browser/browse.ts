import assert from "node:assert/strict";
import { DEMO, draws, eventually, hasText, isBrick, SMALL_TIM, visiting, visitingOnly } from "./support";

visiting("the grid shows pictures, models and finds, by kind and by name", async (visit, page) => {
  await visit.open(DEMO, "path=demo.cue/PL");
  const robot = page.locator(".cell", { hasText: "digger.wmb" }).locator("canvas");
  await draws(robot, "an orange robot", (shot) => {
    const orange = shot.share(([red, , blue]) => red > 140 && blue < 70);
    return orange > 0.01 && orange < 0.3;
  });
  await hasText(page.locator(".count"), /^6 items$/);
  await visit.button("Models").click();
  await hasText(page.locator(".cell .name"), /^digger.wmb$/);
  await visit.button("All").click();

  await page.keyboard.press("/");
  await page.keyboard.type("Wall menu");
  await hasText(page.locator(".cell .name"), /^WALL.TIM$/);
  await draws(page.locator(".cell canvas"), "bricks", (shot) => shot.share(isBrick) > 0.6);
  await page.getByRole("searchbox").fill("textures.bin");
  await hasText(page.locator(".cell .name"), /^00000010\n/);
  await visit.button("Unknown").click();
  await hasText(page.locator(".cell .name"), /^TEXTURES.BIN$/);
  await visit.button("All").click();
  await page.getByRole("searchbox").fill("walk.mot");
  await hasText(page.locator(".cell .name"), /^digger_walk.mot$/);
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
  assert.equal(await visit.noted("path"), "demo.cue/WORLD/ISLANDS.BIN/002");
  await page.locator(".zoom-canvas").waitFor();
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
  await draws(last, "a green second pixel", (shot) => shot.at(3 * shot.width >> 3, 8).join() === "0,255,0");
  assert(await page.locator("*").count() < 1500);
  await page.getByRole("searchbox").fill("37.tim/12");
  await hasText(page.locator(".count"), /^10 items$/);
});

visiting("a name stays text, in the page and in a command", async (visit, page) => {
  const name = "-it's $(touch hit) `touch hit`; &amp; #1%41+ é!.tim";
  const markup = "<img src=x onerror=document.title=1>";
  visit.write(`-my game/${name}`, SMALL_TIM);
  visit.write(`-my game/${markup}.tim`, SMALL_TIM);
  // A name in an archive's table reaches the page as it is, as the value of a field.
  const dat = Buffer.alloc(160);
  dat.write("DAT");
  [1, 32, 36, 40, 104, 0].forEach((number, index) => dat.writeUInt32LE(number, 4 + 4 * index));
  dat.writeUInt32LE(144, 32);
  dat.writeUInt32LE(60, 40);
  dat.write(markup, 44);
  dat.writeUInt32LE(16, 104);
  visit.write("-my game/a.dat", dat);

  await visit.open("./-my game");
  await page.locator(".cell", { hasText: name }).click();
  await visit.reload();
  await visit.runCommand();
  assert.deepEqual(visit.read(`work/${name}.png`), (await visit.download("Download PNG")).data);
  assert.throws(() => visit.read("hit"));

  await page.goto(`${visit.address}#path=-my game/a.dat&tab=bytes&offset=44`);
  await page.locator(".field .value", { hasText: markup }).first().waitFor();
  await page.goto(`${visit.address}#path=${encodeURIComponent(markup)}`);
  await hasText(page.getByRole("alert"), new RegExp(markup));
  assert.equal(await page.locator("img").count(), 1); // the logo
});

visiting("a broken asset, or a game that has gone, says so in place", async (visit, page) => {
  visit.write("game/cut.tim", SMALL_TIM.subarray(0, -1));
  visit.write("game/whole.tim", SMALL_TIM);
  visit.write("game/large.bin", Buffer.alloc(64 << 20));
  await visit.open("game");
  await hasText(page.locator(".well.failed"), /runs past the end/);
  await page.locator(".cell", { hasText: "cut.tim" }).click();
  await hasText(page.getByRole("alert"), /runs past the end/);
  await page.getByRole("treeitem", { name: "whole.tim" }).click();
  await page.locator(".zoom-canvas").waitFor();
  if (visit.viewer === "single file") {
    // A scan that is still near the offset has those bytes in memory.
    await page.locator(".foot[aria-busy=false]").waitFor();
    visit.write("game/large.bin", "changed since it was picked");
    await page.goto(`${visit.address}#path=game/large.bin&tab=raw&offset=0x300000`);
    await hasText(page.getByRole("alert"), /changed or moved since it was chosen/);
    return;
  }
  visit.stop();
  await eventually(async () => { await assert.rejects(fetch(visit.address)); });
  await page.getByRole("tab", { name: "Tile" }).click();
  await hasText(page.getByRole("alert"), /Trowel does not answer/);
});

visitingOnly("served", "a slow asset says that it is loading, and holds up no other", async (visit, page) => {
  await page.route(/export.*TITLE/, () => undefined);
  await visit.open(DEMO, "path=demo.cue/MENU/TITLE.TIM");
  await hasText(page.locator("aside"), /320 × 240/);
  await hasText(page.locator(".loading"), /Opening TITLE.TIM/);
  await page.getByRole("treeitem", { name: "WALL.TIM" }).click();
  await draws(page.locator(".zoom-canvas canvas"), "bricks", (shot) => shot.share(isBrick) > 0.6);
});

visiting("the theme follows the system until it is switched", async (visit, page) => {
  const header = page.locator("header");
  await visit.open(DEMO, "path=demo.cue/MENU");
  await draws(header, "dark", (shot) => shot.at(2, 2)[0] < 50);
  await page.emulateMedia({ colorScheme: "light" });
  await draws(header, "light", (shot) => shot.at(2, 2)[0] > 200);
  await visit.button("Dark or light").click();
  await visit.reload();
  await draws(header, "dark again", (shot) => shot.at(2, 2)[0] < 50);
});
