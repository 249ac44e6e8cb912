import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import type { Color, Shot } from "./shot";
import { DEMO, draws, hasText, isBrick, visiting } from "./support";

const ROBOT = "path=demo.cue/PL/digger.dat/digger.wmb";

const isOrange = ([red, , blue]: Color): boolean => red > 140 && blue < 70;
const isBlue = ([red, , blue]: Color): boolean => blue > 200 && blue > red + 30;
// The background and the controls that lie on it are darker.
const isDrawn = (color: Color): boolean => Math.max(...color) > 90;

function shows(page: Page, what: string, passes: (shot: Shot) => boolean): Promise<Shot> {
  return draws(page.locator(".surface"), what, passes);
}

visiting("a model is shaded four ways, with its skeleton and its parts", async (visit, page) => {
  await visit.open(DEMO, ROBOT);
  const textured = await shows(page, "an orange robot", (shot) => shot.share(isOrange) > 0.02);
  await visit.button("Normals").click();
  await shows(page, "blue where it faces us", (shot) => shot.share(isBlue) > 0.03);
  await visit.button("Colours").click();
  const plain = await shows(page, "no texture", (shot) => shot.share(isOrange) + shot.share(isBlue) < 0.002);
  assert(plain.share(isDrawn) > 0.05);
  await visit.button("Wire").click();
  await shows(page, "wire", (shot) => shot.share(([red, green]) => red === 0xc9 && green === 0x80) > 0.005);
  await visit.button("Textured").click();
  await shows(page, "as before", (shot) => shot.changeFrom(textured) < 0.001);

  const isBone = ([red, green, blue]: Color): boolean => red < 90 && green + blue > 300;
  await page.getByLabel("Skeleton").check();
  await shows(page, "bones", (shot) => shot.share(isBone) > textured.share(isBone) + 0.0003);
  await page.getByLabel("Skeleton").uncheck();
  await page.getByLabel("body", { exact: true }).uncheck();
  await shows(page, "no body", (shot) => shot.share(isOrange) < textured.share(isOrange) / 4);
  await visit.button("Only head").click();
  await shows(page, "a big head", (shot) => shot.share(([red, green]) => red > 150 && green > 140) > 0.04);
  assert.equal(await page.getByLabel("trowel", { exact: true }).isChecked(), false);

  const { name, data } = await visit.download("Download GLB");
  await visit.runCommand();
  assert(visit.read(`work/demo.cue/PL/digger.dat/${name}`).equals(data));
});

visiting("the camera orbits and flies, and the address holds it", async (visit, page) => {
  const camera = async (): Promise<number[]> => (await visit.noted("camera")).split(",").map(Number);
  await visit.open(DEMO, ROBOT);
  const front = await shows(page, "a robot", (shot) => shot.share(isOrange) > 0.02);
  await visit.drag(page.locator(".surface"), 250, 0);
  const side = await shows(page, "its side", (shot) => shot.changeFrom(front) > 0.03);
  const orbited = await camera();
  assert.equal(orbited[3], 0.55 - 250 * 0.006);
  await visit.reload();
  await shows(page, "the same side", (shot) => shot.changeFrom(side) < 0.002);

  await page.keyboard.down("s");
  await shows(page, "it from afar", (shot) => shot.share(isOrange) < side.share(isOrange) / 2);
  await page.keyboard.up("s");
  assert.equal(await visit.button("Fly").getAttribute("aria-pressed"), "true");
  const flown = await camera();
  assert.notDeepEqual(flown.slice(0, 3), orbited.slice(0, 3));
  await visit.drag(page.locator(".surface"), 50, 0);
  const turned = await camera();
  assert.notEqual(turned[3], flown[3]);
  assert.deepEqual(turned.slice(0, 3), flown.slice(0, 3));
});

visiting("an animation plays, and its slider sets the pose", async (visit, page) => {
  await visit.open(DEMO, ROBOT);
  const rest = await shows(page, "a robot", (shot) => shot.share(isOrange) > 0.02);
  await page.getByLabel("Animation").selectOption({ index: 1 });
  await hasText(page.locator(".player output"), /^(?!0.00)/);
  await page.getByLabel("Time").fill("0");
  const first = await shows(page, "a pose", (shot) => shot.changeFrom(rest) > 0.005);
  await page.getByLabel("Time").fill("0.25");
  await hasText(page.locator(".player output"), /^0.25/);
  await shows(page, "another pose", (shot) => shot.changeFrom(first) > 0.005);
  await page.getByLabel("Animation").selectOption("At rest");
  await shows(page, "it at rest", (shot) => shot.changeFrom(rest) < 0.001);
});

visiting("a scanned model shows its vertex colours, and its parts spread out", async (visit, page) => {
  await visit.open(DEMO, "path=demo.cue/KRI/DEMO.WAD/ISLAND.PST");
  const together = await shows(page, "an island", (shot) => shot.share(isDrawn) > 0.03);
  await page.getByLabel("Spread the parts out").check();
  await shows(page, "it in pieces", (shot) => shot.changeFrom(together) > 0.03 && shot.share(isDrawn) > 0.01);
  await page.getByLabel("Spread the parts out").uncheck();
  await shows(page, "it whole", (shot) => shot.changeFrom(together) < 0.002);
  await visit.button("Colours").click();
  await shows(page, "green land, unlit", (shot) => shot.changeFrom(together) > 0.005 &&
    shot.share(([red, green, blue]) => green > Math.max(red, blue) + 20) > 0.01);
});

visiting("without WebGL it says so, and the rest works", async (visit, page) => {
  await visit.open(DEMO, "path=demo.cue/PL");
  await page.locator(".well:not(.waiting, .failed) > .icon-model").click();
  await hasText(page.locator(".empty"), /needs WebGL/);
  await hasText(page.locator("aside"), /triangles/);
  assert.equal((await visit.download("Download GLB")).data.toString("latin1", 0, 4), "glTF");
  await page.getByRole("treeitem", { name: "MENU" }).click();
  await page.locator(".cell", { hasText: "WALL.TIM" }).click();
  await draws(page.locator(".zoom-canvas canvas"), "bricks", (shot) => shot.share(isBrick) > 0.6);
}, ["--disable-gpu", "--disable-software-rasterizer"]);
