import assert from "node:assert/strict";
import { join } from "node:path";
import { DEMO, hasText, SMALL_TIM, visiting, visitingOnly } from "./support";

visitingOnly("served", "the start page walks the disk, and opens game after game", async (visit, page) => {
  visit.write("Downloads/my game/a.tim", SMALL_TIM);
  visit.write("Downloads/<i>b.tim", SMALL_TIM);
  await visit.open();
  await page.getByRole("navigation", { name: "Places" }).getByText("Downloads").click();
  await hasText(page.locator(".scroller .name"), /^my game\n<i>b.tim$/);
  await visit.button("my game").dblclick({ delay: 100 });
  await hasText(page.locator(".scroller .name"), /^a.tim$/);
  await visit.button("Open this folder").click();
  await page.locator(".cell", { hasText: "a.tim" }).click();
  await page.locator(".zoom-canvas").waitFor();
  await page.reload();
  await visit.runCommand();
  assert.deepEqual(visit.read("work/a.tim.png"), (await visit.download("Download PNG")).data);

  await visit.button("Open another game").click();
  await hasText(page.locator(".scroller .name"), /^a.tim$/);
  await visit.button("Up").click();
  await hasText(page.locator(".scroller .name"), /^my game\n/);
  await page.getByLabel("Path").fill(join(visit.folder, "none.iso"));
  await page.keyboard.press("Enter");
  await hasText(page.getByRole("alert"), /none.iso/);
  await page.getByLabel("Path").fill(`"${DEMO}"`);
  await page.keyboard.press("Enter");
  await page.getByRole("treeitem", { name: "MENU" }).waitFor();
});

visitingOnly("served", "a viewer with an input has no way to the start page", async (visit, page) => {
  await visit.open(DEMO);
  await page.getByRole("treeitem", { name: "MENU" }).waitFor();
  assert.equal(await visit.button("Open another game").count(), 0);
});

visiting("the start page's options reach the picture and its command", async (visit, page) => {
  visit.write("a.tim", SMALL_TIM);
  visit.write("recipe.json", "{");
  await visit.open();
  const openGame = (): Promise<void> => visit.viewer === "served"
    ? page.getByRole("button", { name: "a.tim" }).click() : visit.pick("Choose files", "a.tim");
  await page.getByText("Options").click();
  await page.getByLabel("No transparency").check();
  await page.getByLabel("Read it as").selectOption("ps1-tim");
  await page.getByLabel("max-pixels").fill("2K");
  await (visit.viewer === "served" ? page.getByLabel("Recipe").fill("recipe.json")
    : visit.pick("Recipe", "recipe.json"));
  await openGame();
  await hasText(page.getByRole("alert"), /^recipe.json: /);

  visit.write("recipe.json", '{"version": 1, "layouts": []}');
  if (visit.viewer === "single file")
    await visit.pick("Recipe", "recipe.json");
  await openGame();
  const { data } = await visit.download("Download PNG");
  assert.match(await visit.button("Copy command").getAttribute("title") ?? "",
    / --opaque --recipe=recipe.json --as=ps1-tim --max-pixels=2048 /);
  await visit.runCommand();
  assert.deepEqual(visit.read("work/a.tim.png"), data);
});
