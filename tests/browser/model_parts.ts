import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { makeGlb } from "./editing";
import type { Color, Shot } from "./shot";
import { DEMO, draws, hasText, SMALL_TIM, visitingOnly } from "./support";

const ROBOT = "path=demo.cue/PL/digger.dat/digger.wmb";

const isOrange = ([red, , blue]: Color): boolean => red > 140 && blue < 70;
const isWhite = (color: Color): boolean => Math.min(...color) > 250;

function shows(page: Page, what: string, passes: (shot: Shot) => boolean): Promise<Shot> {
  return draws(page.locator(".surface"), what, passes);
}

/** Every model becomes a white triangle, with a motion that goes a hundred times its size. */
async function serveTriangle(page: Page): Promise<void> {
  const accessor = (first: number, count: number, type: string): object =>
    ({ bufferView: 0, byteOffset: 4 * first, componentType: 5126, count, type });
  const body = makeGlb({
    scenes: [{ nodes: [0] }], nodes: [{ name: "triangle", mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, COLOR_0: 1 } }] }],
    animations: [{
      name: "walk", samplers: [{ input: 2, output: 3 }],
      channels: [{ sampler: 0, target: { node: 0, path: "translation" } }],
    }],
    accessors: [{ ...accessor(0, 3, "VEC3"), min: [0, 0, 0], max: [1, 1, 0] }, accessor(9, 3, "VEC3"),
      accessor(18, 2, "SCALAR"), accessor(20, 2, "VEC3")],
  }, [0, 0, 0, 1, 0, 0, 0, 1, 0, ...Array<number>(9).fill(1), 0, 10, 0, 0, 0, 100, 0, 0]);
  await page.route(/api\/export/, (route) => route.fulfill({ body }));
}

visitingOnly("served", "a click selects a part to hide or isolate, and its textures", async (visit, page) => {
  await visit.open(DEMO, ROBOT);
  const whole = await shows(page, "a robot", (shot) => shot.share(isOrange) > 0.02);
  const textureCount = await page.locator(".texture").count();
  await page.locator(".surface").click();
  await hasText(page.locator(".selection"), /^body\n[\d,]+ triangles/);
  assert.equal(await visit.button("body").getAttribute("aria-pressed"), "true");
  assert(await page.locator(".texture").count() < textureCount);
  await shows(page, "it tinted", (shot) => shot.share(isOrange) < whole.share(isOrange) / 4);
  await page.keyboard.press("Escape");
  await shows(page, "it as before", (shot) => shot.changeFrom(whole) < 0.001);

  await page.locator(".surface").click();
  await visit.button("Hide").click();
  assert.equal(await page.getByLabel("body", { exact: true }).isChecked(), false);
  await visit.button("Show hidden parts").click();
  await visit.button("head").click();
  await page.keyboard.press("i");
  assert.equal(await page.locator(".part :checked").count(), 1);

  await page.locator(".texture", { hasText: "1d160001" }).click();
  await page.locator(".zoom-canvas").waitFor();
  assert.equal(await visit.noted("path"), "demo.cue/PL/digger.dat/digger.wta/1d160001");
});

visitingOnly("served", "an up axis is one model's, and the shading is every model's", async (visit, page) => {
  const pressed = page.locator("aside [aria-pressed=true]");
  await visit.open(DEMO, ROBOT);
  const upright = await shows(page, "a robot", (shot) => shot.share(isOrange) > 0.02);
  await visit.button("−Y").click();
  const top = (shot: Shot): number => shot.share((color, _, y) => isOrange(color) && y < shot.height / 2);
  await shows(page, "it on its head", (shot) => Math.abs(top(shot) - top(upright)) > 0.003);
  await visit.button("Wire").click();
  await page.goto(`${visit.address}#path=demo.cue/KRI/DEMO.WAD/URN.MOD`);
  await hasText(pressed, /^Wire\nY$/);
  await page.goto(`${visit.address}#${ROBOT}`);
  await visit.reload();
  await hasText(pressed, /^Wire\n−Y$/);
});

visitingOnly("served", "the camera goes along with a motion, which Space plays", async (visit, page) => {
  await serveTriangle(page);
  await visit.open(DEMO, `${ROBOT}&shading=colours`);
  const rest = await shows(page, "a triangle", (shot) => shot.share(isWhite) > 0.05);
  await visit.button("Orbit").click();
  await page.keyboard.press(" ");
  await hasText(page.locator(".player output"), /^(?!0.00)/);
  await page.getByLabel("Time").fill("9");
  await shows(page, "it still", (shot) => shot.share(isWhite) > 0.7 * rest.share(isWhite));

  await page.keyboard.press("Shift+Tab");
  await visit.button("Fly").focus();
  await page.keyboard.press(" ");
  assert.equal(await visit.button("Fly").getAttribute("aria-pressed"), "true");
  await hasText(page.locator(".player output"), /^9.00/);
});

visitingOnly("served", "a white model stands out on the light theme", async (visit, page) => {
  await serveTriangle(page);
  await page.emulateMedia({ colorScheme: "light" });
  await visit.open(DEMO, `${ROBOT}&shading=colours`);
  await shows(page, "white on grey", (shot) => shot.share(isWhite) > 0.05 &&
    shot.share((color) => Math.max(...color) > 215 && !isWhite(color)) < 0.03);
});

visitingOnly("served", "the readout follows a change of palette or picture by key", async (visit, page) => {
  visit.write("game/a.tim", SMALL_TIM);
  visit.write("game/b.tim", SMALL_TIM);
  await visit.open("game", "path=game/a.tim");
  await page.getByLabel("Palette", { exact: true }).waitFor();
  await page.locator(".zoom-canvas canvas").hover({ position: { x: 2, y: 2 } });
  await hasText(page.locator(".readout"), /#ff0000ff$/);
  await page.keyboard.press(".");
  await hasText(page.locator(".readout"), /#0000ffff$/);
  await page.keyboard.press("]");
  await hasText(page.locator(".readout"), /#ff0000ff$/);
});
