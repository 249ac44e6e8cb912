import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { type Color, DEMO, eventually, hasText, Shot, visiting } from "./support";

const ROBOT = "path=demo.cue/PL/digger.dat/digger.wmb";

const isOrange = ([red, , blue]: Color): boolean => red > 140 && blue < 70;
const isBlue = ([red, , blue]: Color): boolean => blue > 200 && blue > red + 30;
// The background and the controls that lie on it are darker.
const isDrawn = (color: Color): boolean => Math.max(...color) > 90;

function look(page: Page): Promise<Shot> {
  return Shot.of(page.locator(".surface"));
}

/** Waits until what is drawn passes a test. */
async function draws(page: Page, what: string, passes: (shot: Shot) => boolean): Promise<Shot> {
  let shot = await look(page);
  await eventually(async () => {
    assert(passes(shot) || passes(shot = await look(page)), what);
  });
  return shot;
}

visiting("a model is shaded four ways, with its skeleton and its parts", async (visit, page) => {
  await visit.open(DEMO, ROBOT);
  const textured = await draws(page, "an orange robot", (shot) => shot.share(isOrange) > 0.02);
  await visit.button("Normals").click();
  await draws(page, "blue where it faces us", (shot) => shot.share(isBlue) > 0.03);
  await visit.button("Colours").click();
  const plain = await draws(page, "no texture", (shot) => shot.share(isOrange) + shot.share(isBlue) < 0.002);
  assert(plain.share(isDrawn) > 0.05);
  await visit.button("Wire").click();
  await draws(page, "wire", (shot) => shot.share(([red, green]) => red === 0xc9 && green === 0x80) > 0.005);
  await visit.button("Textured").click();
  await draws(page, "as before", (shot) => shot.changeFrom(textured) < 0.001);

  const isBone = ([red, green, blue]: Color): boolean => red < 90 && green + blue > 300;
  await page.getByLabel("Skeleton").check();
  await draws(page, "bones", (shot) => shot.share(isBone) > textured.share(isBone) + 0.0003);
  await page.getByLabel("Skeleton").uncheck();
  await page.getByLabel("body", { exact: true }).uncheck();
  await draws(page, "no body", (shot) => shot.share(isOrange) < textured.share(isOrange) / 4);
  await visit.button("Only head").click();
  await draws(page, "a big head", (shot) => shot.share(([red, green]) => red > 150 && green > 140) > 0.04);
  assert.equal(await page.getByLabel("trowel", { exact: true }).isChecked(), false);

  const { name, data } = await visit.download("Download GLB");
  await visit.runCommand();
  assert(visit.read(`work/demo.cue/PL/digger.dat/${name}`).equals(data));
});

visiting("the camera orbits and flies, and the address holds it", async (visit, page) => {
  const camera = async (): Promise<number[]> =>
    new URLSearchParams(await page.evaluate(() => location.hash)).get("camera")?.split(",").map(Number) ?? [];
  await visit.open(DEMO, ROBOT);
  const front = await draws(page, "a robot", (shot) => shot.share(isOrange) > 0.02);
  await visit.drag(page.locator(".surface"), 250, 0);
  const side = await draws(page, "its side", (shot) => shot.changeFrom(front) > 0.03);
  await eventually(async () => { assert.equal((await camera())[3], 0.55 - 250 * 0.006); });
  const orbited = await camera();
  await page.reload();
  await draws(page, "the same side", (shot) => shot.changeFrom(side) < 0.002);

  await page.keyboard.down("s");
  await draws(page, "it from afar", (shot) => shot.share(isOrange) < side.share(isOrange) / 2);
  await page.keyboard.up("s");
  assert.equal(await visit.button("Fly").getAttribute("aria-pressed"), "true");
  await eventually(async () => { assert.notDeepEqual((await camera()).slice(0, 3), orbited.slice(0, 3)); });
  const flown = await camera();
  await visit.drag(page.locator(".surface"), 50, 0);
  await eventually(async () => { assert.notEqual((await camera())[3], flown[3]); });
  assert.deepEqual((await camera()).slice(0, 3), flown.slice(0, 3));
});

visiting("an animation plays, and its slider sets the pose", async (visit, page) => {
  await visit.open(DEMO, ROBOT);
  const rest = await draws(page, "a robot", (shot) => shot.share(isOrange) > 0.02);
  await page.getByLabel("Animation").selectOption({ index: 1 });
  await hasText(page.locator(".player output"), /^(?!0.00)/);
  await page.getByLabel("Time").fill("0");
  const first = await draws(page, "a pose", (shot) => shot.changeFrom(rest) > 0.005);
  await page.getByLabel("Time").fill("0.25");
  await hasText(page.locator(".player output"), /^0.25/);
  await draws(page, "another pose", (shot) => shot.changeFrom(first) > 0.005);
  await page.getByLabel("Animation").selectOption("At rest");
  await draws(page, "it at rest", (shot) => shot.changeFrom(rest) < 0.001);
});

visiting("the parts of a scanned model spread out and come back", async (visit, page) => {
  await visit.open(DEMO, "path=demo.cue/KRI/DEMO.WAD/ISLAND.PST");
  const together = await draws(page, "an island", (shot) => shot.share(isDrawn) > 0.03);
  await page.getByLabel("Spread the parts out").check();
  await draws(page, "it in pieces", (shot) => shot.changeFrom(together) > 0.03 && shot.share(isDrawn) > 0.01);
  await page.getByLabel("Spread the parts out").uncheck();
  await draws(page, "it whole", (shot) => shot.changeFrom(together) < 0.002);
});

visiting("another reading changes the mesh, and its recipe converts to the same", async (visit, page) => {
  const urn = "demo.cue/KRI/DEMO.WAD/URN.MOD";
  await visit.open(DEMO, `path=${urn}`);
  const { data: asFound } = await visit.download("Download GLB");
  await page.getByRole("tab", { name: "Recipe" }).click();
  await page.getByRole("radio").first().waitFor();
  const found = await draws(page, "an urn", (shot) => shot.share(isDrawn) > 0.03);
  await page.getByRole("radio").last().check();
  await draws(page, "another mesh", (shot) => shot.changeFrom(found) > 0.01);

  const { name, data } = await visit.download("Save recipe");
  visit.write(name, data);
  await visit.runCommand();
  const trial = { method: "POST", body: String(data) };
  const answer = await fetch(`${visit.address}api/export?path=${urn}`, trial);
  assert(visit.read(`work/${urn}.glb`).equals(Buffer.from(await answer.arrayBuffer())));
  assert(!visit.read(`work/${urn}.glb`).equals(asFound));

  await page.getByRole("textbox", { name: "Recipe" }).fill(String(data).replace('"draw"', '"drew"'));
  await hasText(page.getByRole("alert"), /drew|draw/);
  await page.getByRole("radio").first().check();
  await draws(page, "the urn again", (shot) => shot.changeFrom(found) < 0.002);
});

visiting("without WebGL it says so, and the rest works", async (visit, page) => {
  await page.addInitScript(`{
    const getContext = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
      return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest);
    };
  }`);
  await visit.open(DEMO, ROBOT);
  await hasText(page.locator(".empty"), /needs WebGL/);
  await hasText(page.locator("aside"), /triangles/);
  assert.equal((await visit.download("Download GLB")).data.toString("latin1", 0, 4), "glTF");
  await page.getByRole("treeitem", { name: "MENU" }).click();
  await page.locator(".cell", { hasText: "WALL.TIM" }).click();
  assert((await Shot.of(page.locator(".easel canvas"))).share(([red, green]) => red > green + 30) > 0.6);
});
