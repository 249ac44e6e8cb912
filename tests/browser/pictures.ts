import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { type Color, Shot } from "./shot";
import { DEMO, draws, eventually, hasText, isBrick, SMALL_TIM, visiting } from "./support";

const [RED, GREEN, BLUE]: [Color, Color, Color] = [[255, 0, 0], [0, 255, 0], [0, 0, 255]];

/** Checks one row of pixels at the fitted zoom of 16. Nothing stands for the chequerboard. */
function showsRow(page: Page, colors: (Color | undefined)[]): Promise<void> {
  return eventually(async () => {
    const shot = await Shot.of(page.locator(".zoom-canvas canvas"));
    assert.equal(shot.width, 16 * colors.length);
    colors.forEach((color, x) => {
      const [first, last] = [shot.at(16 * x, 0), shot.at(16 * x + 15, 0)];
      if (color)
        assert.deepEqual([first, last], [color, color]);
      else
        assert.notDeepEqual(first, last);
    });
  });
}

visiting("a picture is crisp, tells its indices and changes palette", async (visit, page) => {
  visit.write("a.tim", SMALL_TIM);
  await visit.open("a.tim");
  await showsRow(page, [RED, GREEN, undefined, RED]);
  await page.locator(".zoom-canvas canvas").hover({ position: { x: 20, y: 4 } });
  await hasText(page.locator(".readout"), /^1, 0 · index 2 · #00ff00ff$/);
  assert.equal(await page.locator(".swatches > :nth-child(3).marked").count(), 1);

  await page.getByLabel("Palette", { exact: true }).selectOption("Palette 1");
  await showsRow(page, [BLUE, RED, undefined, BLUE]);
  const { name, data } = await visit.download("Download PNG");
  await visit.runCommand();
  assert.deepEqual(visit.read(`work/${name}`), data);
  assert.equal(name, "a.tim.palette1.png");
});

visiting("the demo's title zooms and slides, and a reload keeps the view", async (visit, page) => {
  await visit.open(DEMO, "path=demo.cue/MENU/TITLE.TIM");
  await hasText(page.locator("aside"), /320 × 240/);
  const canvas = page.locator(".zoom-canvas canvas");
  await canvas.waitFor();
  await page.keyboard.press("1");
  const shot = await Shot.of(canvas);
  await canvas.hover({ position: { x: 100.5, y: 60.5 } });
  const color = Buffer.from(shot.at(100, 60)).toString("hex");
  await hasText(page.locator(".readout"), new RegExp(`^100, 60 · #${color}ff$`));

  await page.mouse.wheel(0, -100);
  await hasText(page.locator(".zoom"), /^200%$/);
  const before = await canvas.boundingBox();
  await visit.drag(page.locator(".zoom-canvas"), 30, 0);
  const moved = await canvas.boundingBox();
  assert(before);
  assert.deepEqual(moved, { x: before.x + 30, y: before.y, width: 640, height: 480 });
  assert.match(await visit.noted("camera"), /^11\d/);
  await visit.reload();
  await eventually(async () => { assert.deepEqual(await canvas.boundingBox(), moved); });
});

visiting("a picture of the demo disc is the same as a tile, and as raw pixels", async (visit, page) => {
  const canvas = page.locator(".zoom-canvas canvas");
  await visit.open(DEMO, "path=demo.cue/MENU/WALL.TIM&camera=64,64,1");
  const wall = await draws(canvas, "bricks", (shot) => shot.width === 128 && shot.share(isBrick) > 0.6);
  await canvas.hover({ position: { x: 0.5, y: 0.5 } });
  const color = Buffer.from(wall.at(0, 0)).toString("hex");
  await hasText(page.locator(".readout"), new RegExp(`^0, 0 · index 1 · #${color}ff$`));

  await page.getByRole("tab", { name: "Bytes" }).click();
  await hasText(page.locator(".count"), /^14 fields; every byte is explained$/);
  await page.getByRole("tab", { name: "Tile" }).click();
  await page.getByLabel("Origin X").fill(String(5 * 256));
  await canvas.click();
  await page.keyboard.press("1");
  const walls = new Shot(256, 256, (x, y) => wall.at((x + 5) % 128, y % 128));
  await draws(canvas, "four walls", (shot) => shot.width === 256 && shot.changeFrom(walls) === 0);

  await page.goto(`${visit.address}#path=demo.cue/WORLD/ISLANDS.BIN/000&camera=64,64,1`);
  const island = await draws(canvas, "an island", (shot) =>
    shot.width === 128 && shot.changeFrom(wall) > 0.5);
  await page.goto(`${visit.address}#path=demo.cue/WORLD/ISLANDS.BIN&tab=raw&camera=64,64,1`);
  for (const [label, value] of Object.entries(
    { "Width": "128", "Height at most": "128", "Offset": "0x220", "Palette offset": "0x14" }))
    await page.getByLabel(label, { exact: true }).fill(value);
  await draws(canvas, "the same island", (shot) => shot.width === 128 && shot.changeFrom(island) === 0);
});

visiting("raw pixels follow their controls, and the command agrees", async (visit, page) => {
  visit.write("game/a.tim", SMALL_TIM);
  visit.write("game/data.bin", Buffer.from([0xff, 0x12, 0x20]));
  await visit.open("game", "path=game/data.bin");
  await visit.button("Try it as raw pixels").click();
  await hasText(page.locator(".warning"), /drawn 3 wide/);
  await page.getByLabel("Pixels", { exact: true }).selectOption("ps1-4");
  await page.getByLabel("Width", { exact: true }).fill("4");
  await page.getByLabel("Offset", { exact: true }).press("ArrowUp");
  await hasText(page.locator(".warning"), /drawn in greys; “Palette from” or “Palette offset” gives/);
  await page.getByLabel("Palette from").fill("A.TIM");
  await showsRow(page, [GREEN, RED, undefined, GREEN]);
  await page.getByLabel("Palette offset").fill("0x34");
  await showsRow(page, [RED, BLUE, undefined, RED]);
  await visit.runCommand();
  assert.deepEqual(visit.read("raw.png"), (await visit.download("Download PNG")).data);
});

visiting("a tile follows its controls, and the command agrees", async (visit, page) => {
  visit.write("a.tim", SMALL_TIM);
  await visit.open("a.tim", "tab=tile&width=5&height=1");
  await showsRow(page, [RED, GREEN, undefined, RED, RED]);
  await page.getByLabel("Scale X").fill("-128");
  await page.getByLabel("Origin X").fill("384");
  await showsRow(page, [GREEN, GREEN, RED, RED, RED]);
  await page.getByLabel("Map").fill("1=");
  await hasText(page.getByRole("alert"), /Map takes pairs/);
  await page.getByLabel("Map").fill("1=2, 2=0");
  await showsRow(page, [undefined, undefined, GREEN, GREEN, GREEN]);
  await visit.runCommand();
  assert.deepEqual(visit.read("tile.png"), (await visit.download("Download PNG")).data);
});

visiting("each kind of raw pixels gives a picture, and tools keep their settings", async (visit, page) => {
  const field = (label: string): Locator => page.getByLabel(label, { exact: true });
  visit.write("data.bmp", Buffer.from(Array.from({ length: 21_001 }, (_, index) => index % 251)));
  await visit.open("data.bmp", "tab=raw");
  await field("Width").fill("150");
  await field("Offset").fill("nonsense");
  await hasText(page.getByRole("alert"), /Offset takes a number such as/);
  await field("Offset").fill("00000090");
  for (const kind of await field("Pixels").locator("option").allTextContents()) {
    await field("Pixels").selectOption(kind);
    await eventually(async () => {
      assert.match(await visit.button("Copy command").getAttribute("title") ?? "",
        new RegExp(`--pixels ${kind} --offset 0x90 `));
    });
  }
  await hasText(page.locator(".warning"), /drawn 144 wide/);

  await page.getByRole("tab", { name: "Tile" }).click();
  await field("Scale X").fill("77");
  await page.getByRole("tab", { name: "Raw pixels" }).click();
  assert.equal(await field("Pixels").inputValue(), "ps2-t8-as-ct32");
  assert.equal(await field("Width").inputValue(), "150");
  await visit.reload();
  await page.getByRole("tab", { name: "Tile" }).click();
  assert.equal(await field("Scale X").inputValue(), "77");
});
