// The workbench for scanned meshes, and the recipe that it saves.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import type { Color, Shot } from "./shot";
import { DEMO, draws, eventually, hasText, SAMPLES, type Visit, visiting } from "./support";

interface Saved {
  note?: string;
  layouts: { layout: string; note?: string; readings: unknown[] }[];
  models?: unknown[];
  pictures?: unknown[];
}

const LIGHTHOUSE = readFileSync(join(SAMPLES, "demo/PS2/LIGHTHSE.BIN"));

const isDrawn = (color: Color): boolean => Math.max(...color) > 90;

function shows(page: Page, what: string, passes: (shot: Shot) => boolean): Promise<Shot> {
  return draws(page.locator(".surface"), what, passes);
}

function editorOf(page: Page): Locator {
  return page.getByRole("textbox", { name: "Recipe" });
}

/** Waits until the button gives what the editor shows. */
async function saveRecipe(visit: Visit, has: RegExp): Promise<Saved> {
  let text = "";
  await eventually(async () => {
    assert.match(text = String((await visit.download("Save recipe")).data), has);
  });
  visit.write("recipe.json", text);
  return JSON.parse(text) as Saved;
}

function pathOfFind(visit: Visit, file: string): string {
  const [line = ""] = visit.run("trowel", "scan", `game/${file}`, "--json").split("\n");
  return `game/${(JSON.parse(line) as { path: string }).path}`;
}

visiting("another reading changes the mesh, and its recipe converts to the same", async (visit, page) => {
  const urn = "demo.cue/KRI/DEMO.WAD/URN.MOD";
  await visit.open(DEMO, `path=${urn}`);
  const { data: asFound } = await visit.download("Download GLB");
  await page.getByRole("tab", { name: "Recipe" }).click();
  await page.getByRole("radio").first().waitFor();
  const found = await shows(page, "an urn", (shot) => shot.share(isDrawn) > 0.03);
  await hasText(page.locator(".tally"), /^1,152 triangles$/);
  await page.getByRole("radio").last().check();
  const other = await shows(page, "another mesh", (shot) => shot.changeFrom(found) > 0.01);
  await visit.button("Z is up").click();
  await shows(page, "it on its side", (shot) => shot.changeFrom(other) > 0.03);

  const { name, data } = await visit.download("Save recipe");
  visit.write(name, data);
  assert.match(String(data), /"up": "z"/);
  await visit.runCommand();
  assert(visit.read(`work/${urn}.glb`).equals((await visit.download("Download GLB")).data));
  assert(!visit.read(`work/${urn}.glb`).equals(asFound));

  await page.getByRole("radio").first().check();
  await visit.button("Y is up").click();
  await shows(page, "the urn again", (shot) => shot.changeFrom(found) < 0.002);
});

visiting("the recipe that the viewer was given is saved whole, with one change", async (visit, page) => {
  visit.write("game/a.bin", LIGHTHOUSE);
  visit.write("game/b.bin", LIGHTHOUSE);
  visit.run("trowel", "scan", "game", "--save-recipe", "given.json");
  const given = JSON.parse(String(visit.read("given.json"))) as Saved;
  const others = [{ layout: "6C 6C 6C", note: "not meshes", readings: [] },
    { layout: "68 68", readings: [{ position: "b.xyz" }] }];
  const own = { ...given.layouts[0], note: "the tower" };
  visit.write("given.json", JSON.stringify({ ...given, note: "my game", layouts: [...others, own] }));
  await visit.open("game", `path=${pathOfFind(visit, "a.bin")}&tab=recipe`, "--recipe=given.json");
  await page.getByRole("radio", { checked: true }).waitFor();
  assert(await page.getByRole("radio").first().isChecked());

  await visit.button("Z is up").click();
  await saveRecipe(visit, /"models"/);
  visit.run("trowel", "convert", "game", "--recipe", "recipe.json", "-o", "work");
  assert.deepEqual(["a.bin", "b.bin"].map((file) =>
    visit.read(`work/${pathOfFind(visit, file)}.glb`).includes('"rotation"')), [true, false]);

  await page.getByRole("radio").nth(1).check();
  await eventually(async () => {
    const { note, layouts } = await saveRecipe(visit, /"models"/);
    assert.deepEqual([note, layouts.slice(0, 2), layouts[2]?.note], ["my game", others, "the tower"]);
    assert.notDeepEqual(layouts[2]?.readings, own.readings);
  });
});

visiting("a recipe's text is kept, mistakes and all, and each mistake is named", async (visit, page) => {
  const editor = editorOf(page);
  const alert = page.getByRole("alert");
  visit.write("game/a.bin", LIGHTHOUSE);
  await visit.open("game", `path=${pathOfFind(visit, "a.bin")}&tab=recipe`);
  const sound = await editor.inputValue();
  const typed = sound.replace('"draw"', '"drew"  ');
  await editor.fill(typed);
  await page.getByRole("radio").last().click();
  await hasText(page.locator(".toast"), /Correct the recipe's text first/);
  await visit.button("Z is up").click();
  await hasText(alert, /no key is called "drew"/);
  await page.getByRole("tab", { name: "Bytes" }).click();
  await page.getByRole("tab", { name: "Recipe" }).click();
  assert.equal(await editor.inputValue(), typed);
  await visit.reload();
  assert.equal(await editor.inputValue(), typed);

  for (const [text, cause] of [["", /it is empty/], ["{", /line 1 is not valid JSON/], ["[]", /an object/],
    ['{"version": 1, "layouts": 7}', /must be a list/]] as const) {
    await editor.fill(text);
    await hasText(alert, cause);
  }
  await visit.button("Undo").click();
  assert.equal(await editor.inputValue(), typed);
  await editor.fill(sound.replace("layouts", "Layouts"));
  await page.getByRole("radio").nth(1).click();
  await saveRecipe(visit, /"layouts"/);
  await visit.button("Start again").click();
  assert.equal(await editor.inputValue(), sound);
});

visiting("a part wears the picture that is picked for it, or none", async (visit, page) => {
  const parts = page.locator(".binding .value");
  visit.write("game/meshes/a.bin", LIGHTHOUSE);
  visit.write("game/pictures/b.bin", readFileSync(join(SAMPLES, "demo/PS2/TEXTURES.BIN")));
  await visit.open("game", "path=game/meshes/a.bin/00000040&tab=recipe");
  await visit.button("Pick for all").click();
  await page.getByRole("dialog").getByTitle("game/pictures/b.bin/00005950").click();
  await hasText(parts, /^(pictures\/b.bin\/00005950\n?)+$/);
  await parts.first().click();
  await visit.button("No texture").click();
  await hasText(parts, /^No texture\npictures/);

  await saveRecipe(visit, /"picture": null/);
  const { data } = await visit.download("Download GLB");
  assert(data.includes("image/png") && data.includes("b.bin/00005950"));
  await visit.runCommand();
  assert(visit.read("work/game/meshes/a.bin/00000040.glb").equals(data));
});

visiting("raw pictures join the recipe, which converts to the same pixels", async (visit, page) => {
  visit.write("game/data.bin", Buffer.from(Array.from({ length: 4096 }, (_, index) => index * 7)));
  visit.write("given.json", '{"version": 1, "note": "my game", "layouts": []}');
  await visit.open("game", "path=game/data.bin&tab=raw&pixels=ps1-16&width=16&height=8",
    "--recipe=given.json");
  await saveRecipe(visit, /"0x0"/);
  await page.getByLabel("Offset", { exact: true }).fill("0x800");
  const { note, pictures } = await saveRecipe(visit, /"0x800"/);
  assert.deepEqual([note, pictures?.length], ["my game", 2]);
  const { data } = await visit.download("Download PNG");
  visit.run("trowel", "convert", "game", "--recipe", "recipe.json", "-o", "work");
  const pixelsOf = (png: Buffer): Buffer => png.subarray(png.indexOf("IDAT"));
  assert.deepEqual(pixelsOf(visit.read("work/game/data.bin/00000800.png")), pixelsOf(data));
});
