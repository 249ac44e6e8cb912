import assert from "node:assert/strict";
import { eventually, hasText, SAMPLES, visitingOnly } from "./support";

visitingOnly("served", "a sequence plays, pauses and steps", async (visit, page) => {
  await visit.open(`${SAMPLES}/extra/fft/BATTLE`, "path=BATTLE/CYOKO.SPR/sequences/000", "--frames");
  const counter = page.locator(".player output");
  const pixels = (): Promise<string> =>
    page.locator(".zoom-canvas canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await counter.waitFor();
  const first = await counter.textContent();
  await eventually(async () => { assert.notEqual(await counter.textContent(), first); });

  await page.keyboard.press(" ");
  await page.locator(".player .icon-play").waitFor();
  const shown: string[] = [];
  for (const frame of [1, 2, 3, 0]) {
    await page.getByLabel("Frame", { exact: true }).fill(String(frame));
    await hasText(counter, new RegExp(`^${frame + 1} / 4$`));
    shown[frame] = await pixels();
  }
  assert.deepEqual(shown.map((each) => shown.indexOf(each)), [0, 1, 0, 3]);
});
