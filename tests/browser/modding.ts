import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { drop, withMovedVertices } from "./editing";
import type { Color } from "./shot";
import { DEMO, draws, hasText, isBrick, SMALL_TIM, type Visit, visiting, visitingOnly } from "./support";

const ROBOT = "demo.cue/PL/digger.dat/digger.wmb";
const SKIN = "demo.cue/PL/digger.dat/digger.wta/1d160001";
const WALL = "demo.cue/MENU/WALL.TIM";

const isOrange = ([red, , blue]: Color): boolean => red > 140 && blue < 70;
const isPurple = ([red, green, blue]: Color): boolean => blue > green + 50 && red > green + 20;

function changes(page: Page): Locator {
  return page.locator(".changes[aria-busy=false] .change");
}

function paintPurple(visit: Visit, name: string, size = "128x128"): void {
  visit.write(name, "");
  visit.run("convert", "-size", size, "xc:#9632c8", `PNG24:${name}`);
}

async function build(visit: Visit, what: "Build files" | "Build patch"): Promise<string> {
  await visit.button("Build mod").click();
  const { name, data } = await visit.download(what);
  visit.write(name, data);
  return name;
}

function unzip(visit: Visit, name: string, folder: string): void {
  visit.run("python3", "-m", "zipfile", "--extract", name, folder);
}

visiting("a texture mod and a model mod become pack's own files and patch", async (visit, page) => {
  await visit.open(DEMO, `path=${SKIN}`);
  paintPurple(visit, `work/${SKIN}.png`);
  await visit.pick("Replace", `work/${SKIN}.png`);
  await draws(page.getByRole("img", { name: "Picture", exact: true }), "the new colour",
    (shot) => shot.share(isPurple) > 0.8);
  await draws(page.getByRole("img", { name: "Original picture" }), "the old",
    (shot) => shot.share(isPurple) === 0);
  await hasText(page.locator(".notice"), /1d160001 is replaced/);

  await page.getByRole("option", { name: /digger.wmb/ }).click();
  const painted = await draws(page.locator(".surface"), "an orange robot, and a purple one to its right",
    (shot) => shot.share((color, x) => isOrange(color) && x < shot.width / 2) > 0.005 &&
      shot.share((color, x) => isPurple(color) && x > shot.width / 2) > 0.005);
  const { data: glb } = await visit.download("Download GLB");
  visit.write(`work/${ROBOT}.glb`, withMovedVertices(glb, "head", ([x = 0, y = 0, z = 0]) => [2 * x, y, z]));
  await drop(visit, page.locator(".surface"), `work/${ROBOT}.glb`);
  await hasText(changes(page), /^digger.wmb\n.+\n1d160001\n.+$/);
  await draws(page.locator(".surface"), "a wider head", (shot) => shot.changeFrom(painted) > 0.002);

  await visit.reload();
  await hasText(changes(page), /^digger.wmb\n.+\n1d160001\n.+$/);
  visit.run("trowel", "pack", DEMO, "work", "-o", "files");
  visit.run("trowel", "pack", DEMO, "work", "-o", "patch", "--patch");
  assert.equal(await build(visit, "Build patch"), "demo.bin.xdelta");
  visit.run("cmp", "demo.bin.xdelta", "patch/demo.bin.xdelta");
  visit.run("xdelta3", "-d", "-s", DEMO.replace(/cue$/, "bin"), "demo.bin.xdelta", "patched.bin");
  visit.run("cmp", "patched.bin", "files/demo.bin");
  unzip(visit, await build(visit, "Build files"), "built");
  visit.run("diff", "--recursive", "--exclude=trowel.json", "files", "built");
});

visiting("a refusal offers its option, and the changes go through a zip", async (visit, page) => {
  await visit.open(DEMO, "path=demo.cue/MENU");
  paintPurple(visit, "large.png", "256x256");
  await drop(visit, page.locator(".cell", { hasText: "WALL.TIM" }), "large.png");
  await hasText(page.getByRole("alert"), /cannot take this picture for WALL.TIM.*--grow/);
  await draws(page.locator(".zoom-canvas canvas"), "the original alone", (shot) => shot.share(isBrick) > 0.6);
  await visit.button("Build mod").click();
  await hasText(page.getByRole("dialog"), /cannot take 1 change/);
  await visit.button("Close").click();

  await visit.button("Scale it to 128 × 128").click();
  await hasText(page.locator(".notice"), /WALL.TIM is replaced/);
  await visit.button("Undo").click();
  await visit.button("Let files move to the end of the disc").click();
  await hasText(page.locator(".notice"), /WALL.TIM is replaced: now 256x256/);

  const { name, data } = await visit.download("Save");
  visit.write(name, data);
  visit.run("trowel", "pack", DEMO, name, "-o", "patch", "--patch", "--grow");
  await visit.button("No longer: Let files move to the end of the disc").click();
  await visit.button("Undo WALL.TIM").click();
  await hasText(page.locator(".changes[aria-busy=false]"), /Undid WALL.TIM/);
  await visit.reload();
  await hasText(page.locator(".changes"), /Drop a PNG/);
  await visit.pick("Load", name);
  await hasText(changes(page), /^WALL.TIM\nnow 256x256/);
  visit.run("cmp", await build(visit, "Build patch"), "patch/demo.bin.xdelta");
});

visiting("files go by their names, and one that is refused spoils no other", async (visit, page) => {
  for (const name of ["a", "b", "c"])
    visit.write(`game/${name}.tim`, SMALL_TIM);
  await visit.open("game");
  paintPurple(visit, "a.tim.png", "4x1");
  visit.write("b.tim.png", "no picture");
  visit.write("d.tim.png", "for nothing");
  await page.locator(".cell canvas").nth(2).waitFor();
  await drop(visit, page.locator(".toolbar"), "a.tim.png", "b.tim.png", "d.tim.png");
  await hasText(page.locator(".job [role=alert]"), /^Drop d.tim.png on the picture that it replaces.$/);
  await visit.button("Close").click();
  await hasText(page.locator(".change.refused .name"), /^b.tim$/);
  await hasText(page.locator(".cell:has(.badge) .name"), /^a.tim$/);
  await draws(page.locator(".cell canvas").first(), "a new thumbnail", (shot) => shot.share(isPurple) > 0.5);

  await visit.button("Undo b.tim").click();
  await visit.button("Undo a.tim").click();
  await draws(page.locator(".cell canvas").first(), "the old one", (shot) => shot.share(isPurple) === 0);
  await visit.button("Redo").click();
  await hasText(changes(page), /^a.tim\n/);
  visit.write("other/x.png", "");
  visit.run("python3", "-m", "zipfile", "--create", "other.zip", "other");
  await drop(visit, page.locator(".toolbar"), "other.zip");
  await hasText(page.locator(".job"), /holds no edited file of game[^]*other\/x.png: it is left out/);
  await visit.button("Close").click();
  unzip(visit, await build(visit, "Build files"), "built");
  assert.equal(visit.run("find", "built", "-type", "f"), "built/game/a.tim\n");
  assert(visit.read("game/a.tim").equals(SMALL_TIM));
});

visitingOnly("served", "a picture that is dropped on a part replaces its texture", async (visit, page) => {
  await visit.open(DEMO, `path=${ROBOT}`);
  await draws(page.locator(".surface"), "a robot", (shot) => shot.share(isOrange) > 0.02);
  await page.locator(".texture:enabled").first().waitFor();
  visit.run("convert", "-size", "128x128", "xc:#9632c8", "photo.jpg");
  await drop(visit, page.locator(".surface"), "photo.jpg");
  await hasText(page.locator(".notice"), /1d160001 is replaced/);
  await visit.button("Modded").click();
  await draws(page.locator(".surface"), "it purple", (shot) => shot.share(isPurple) > 0.01);
  paintPurple(visit, "1D160002.png", "256x256");
  await drop(visit, page.locator(".surface"), "1D160002.png");
  await hasText(page.locator(".notice"), /1d160002 is replaced/);
  assert.equal(await visit.noted("path"), ROBOT);
});

visitingOnly("served", "a Tiled map that is dropped on its level changes it", async (visit, page) => {
  const level = "demo.cue/LEMMINGS/GAP.LDS/level";
  visit.run("trowel", "convert", DEMO, "-o", "work", "--only", "GAP.LDS");
  const map = String(visit.read(`work/${level}.tmx`));
  visit.write("mine.tmx", map.replace(/(?<=<object [^>]*gid="\d+"[^>]* x=")\d+/, (x) => `${Number(x) + 8}`));
  await visit.open(DEMO, `path=${level}`);
  await visit.pick("Replace", "mine.tmx");
  await hasText(page.locator(".notice"), /^level is replaced/);
  await page.getByRole("img", { name: "Original picture" }).waitFor();
});

visitingOnly("served", "a draft that another tab has replaced is made again", async (visit, page) => {
  await visit.open(DEMO, `path=${WALL}`);
  paintPurple(visit, "new.png");
  await visit.pick("Replace", "new.png");
  await page.getByRole("img", { name: "Original picture" }).waitFor();
  await page.evaluate(() => fetch("api/draft?draft=other", { method: "POST", body: "" }).then(() => null));
  await page.getByRole("treeitem", { name: "MENU" }).click();
  await draws(page.locator(".cell", { hasText: "WALL.TIM" }).locator("canvas"), "the new colour",
    (shot) => shot.share(isPurple) > 0.5);
});

visitingOnly("served", "where packing all is slow, a new edit shows first", async (visit, page) => {
  await page.route(/api\/draft/, async (route) => {
    await setTimeout(400);
    await route.continue();
  });
  await visit.open(DEMO, `path=${SKIN}`);
  paintPurple(visit, "new.png");
  await visit.pick("Replace", "new.png");
  await hasText(changes(page), /^1d160001\n\d+ pixels/);
  await page.goto(`${visit.address}#path=${WALL}`);
  await page.getByText("PlayStation TIM").waitFor();
  // The draft of both edits is the second, and is held back.
  let [count, release] = [0, (): void => undefined];
  const held = new Promise<void>((resolve) => { release = resolve; });
  await page.route(/api\/draft/, async (route) => {
    if (++count === 2)
      await held;
    await route.continue();
  });
  await visit.pick("Replace", "new.png");
  await page.getByRole("img", { name: "Original picture" }).waitFor();
  assert.equal(await changes(page).count(), 0);
  release();
  await hasText(changes(page), /^WALL.TIM\n\d+ pixels.*\n1d160001\n\d+ pixels/);
});

visitingOnly("served", "Cancel ends a build, and nothing is saved", async (visit, page) => {
  await page.route(/api\/build/, () => undefined);
  await visit.open(DEMO, `path=${WALL}`);
  paintPurple(visit, "new.png");
  await visit.pick("Replace", "new.png");
  await visit.button("Build mod").click();
  await Promise.all([page.waitForRequest(/api\/build/), visit.button("Build files").click()]);
  await page.getByRole("progressbar").waitFor();
  await Promise.all([page.waitForEvent("requestfailed", (request) => request.url().includes("api/build")),
    visit.button("Cancel").click()]);
  assert.equal(await page.locator(".job, .toast").count(), 0);
});

visitingOnly("served", "with --edits it follows each save in the work folder", async (visit, page) => {
  visit.run("trowel", "convert", DEMO, "-o", "work", "--only", "MENU");
  const original = visit.read(`work/${WALL}.png`);
  await visit.open(DEMO, `path=${WALL}`, "--edits", "work");
  const picture = page.getByRole("img", { name: "Picture", exact: true });
  await draws(picture, "bricks", (shot) => shot.share(isBrick) > 0.6);
  paintPurple(visit, `work/${WALL}.png`);
  await draws(picture, "the save", (shot) => shot.share(isPurple) > 0.8);
  visit.write("work/demo.cue/MENU/stray.png", original);
  await hasText(page.locator(".change.refused"), /^stray\nThis matches no asset/);
  await draws(picture, "the save still", (shot) => shot.share(isPurple) > 0.8);
  await visit.button("Leave out stray.png").click();
  await hasText(changes(page), /^WALL.TIM\n.+$/);
  visit.run("trowel", "pack", DEMO, "work", "-o", "patch", "--patch", "--ignore", "stray.png");
  visit.run("cmp", await build(visit, "Build patch"), "patch/demo.bin.xdelta");
  visit.write(`work/${WALL}.png`, original);
  await draws(picture, "bricks again", (shot) => shot.share(isBrick) > 0.6);
  await hasText(changes(page), /^$/);
});
