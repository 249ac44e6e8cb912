import assert from "node:assert/strict";
import { DEMO, hasText, SMALL_TIM, type Visit, visiting, visitingOnly } from "./support";

/** Unpacks it into the folder "zip", and gives its name. */
async function downloadAll(visit: Visit): Promise<string> {
  const { name, data } = await visit.download("Download all");
  visit.write(name, data);
  visit.run("python3", "-m", "zipfile", "--extract", name, "zip");
  return name;
}

visiting("Download all gives what convert writes, and pack takes it", async (visit, page) => {
  await visit.open(DEMO);
  assert.equal(await downloadAll(visit), "demo.cue.zip");
  await visit.runCommand();
  visit.run("diff", "--recursive", "--exclude=trowel.json", "work", "zip");
  const record = (top: string): object => JSON.parse(String(visit.read(`${top}/trowel.json`))) as object;
  // Where the game lies from the zip cannot be known.
  assert.deepEqual({ ...record("zip"), finished: 0, consulted: 0 },
    { ...record("work"), inputs: [], finished: 0, consulted: 0 });

  visit.run("mogrify", "-flop", "zip/demo.cue/MENU/WALL.TIM.png");
  assert.match(visit.run("trowel", "pack", DEMO, "zip", "--dry-run"), /^[^\n]*WALL.TIM.png -> /);
  assert.equal(await page.getByRole("progressbar").count(), 0);
});

visiting("Download all keeps to the folder in view, and names what failed", async (visit, page) => {
  for (const name of ["game/in/a.tim", "game/in/deep/é 日本.tim", "game/out.tim"])
    visit.write(name, SMALL_TIM);
  visit.write("game/in/cut.tim", SMALL_TIM.subarray(0, -1));
  visit.write("game/text/notes.txt", "nothing to draw");
  await visit.open("game", "path=game/in");
  await downloadAll(visit);
  assert.deepEqual(visit.run("find", "zip", "-type", "f").trim().split("\n").sort(),
    ["zip/game/in/a.tim.png", "zip/game/in/deep/é 日本.tim.png", "zip/index.html", "zip/trowel.json"]);
  await hasText(page.locator(".job [role=alert]"), /^game\/in\/cut.tim: [^\n]*runs past the end[^\n]*$/);
  await visit.button("Close").click();

  await page.getByRole("treeitem", { name: "text" }).click();
  await visit.button("Download all").click();
  await hasText(page.locator(".job [role=alert]"), /^No picture or model came out of text/);
});

visitingOnly("served", "Download all goes on while the user browses, until Cancel", async (visit, page) => {
  await page.route(/convert.*shard=1/, () => undefined);
  await visit.open(DEMO);
  await visit.button("Download all").click();
  await page.getByRole("treeitem", { name: "MENU" }).click();
  await page.locator("progress:not([value='0'])").waitFor();
  await Promise.all([page.waitForEvent("requestfailed", (request) => request.url().includes("shard=1")),
    visit.button("Cancel").click()]);
  assert.equal(await page.locator(".job").count(), 0);
});
