import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { parseOffset } from "../../viewer/page/text";
import { type Color, Shot } from "./shot";
import { DEMO, draws, eventually, hasText, SMALL_TIM, visiting } from "./support";

visiting("bytes are coloured by field, and the unexplained are marked", async (visit, page) => {
  visit.write("a.tim", Buffer.concat([SMALL_TIM, Buffer.from("tail")]));
  await visit.open("a.tim", "tab=bytes");
  await hasText(page.locator(".count"), /4 bytes \(3.9%\) unexplained/);
  const byte = (offset: number): ReturnType<Page["locator"]> => page.locator(`.digits [data-at="${offset}"]`);
  const tint = async (offset: number): Promise<Color> => (await Shot.of(byte(offset))).at(3, 2);
  await byte(6).click();
  await hasText(page.locator("aside dl"), /field\s+flags\s+value\s+8/);
  assert.deepEqual(await tint(5), await tint(7));
  assert.notDeepEqual(await tint(7), await tint(9));
  await hasText(page.locator(".characters .unexplained"), /^t\na\ni\nl$/);
  await visit.button("Next unexplained").click();
  assert.equal(await page.getByLabel("Offset").inputValue(), "0x62");
  await hasText(page.locator("aside dl"), /unexplained[^]*16 bits\s+24948/);
  await draws(byte(0x64), "red hatching", (shot) => shot.share(([red, green]) => red > green + 12) > 0.1);
  assert.match(await visit.runCommand(), /0x00000004 +flags +8/);
});

visiting("the hex view reaches the far end of the demo disc", async (visit, page) => {
  await visit.open(DEMO.replace(/cue$/, "bin"), "tab=bytes");
  await page.getByLabel("Offset").fill(String(16 * 2352 + 25));
  await page.keyboard.press("Enter");
  await hasText(page.locator(".characters .current"), /^C\nD\n0\n0\n1$/);
  await page.getByLabel("Bytes", { exact: true }).press("End");
  await eventually(async () => {
    assert.equal((Number(await page.locator(".digits .cursor").getAttribute("data-at")) + 1) % 2352, 0);
  });
});

test("an offset is read as the page and hex editors show it", () => {
  for (const text of ["144", " 0x90 ", "0X90", "00000090", "090", "90h", "$90"])
    assert.equal(parseOffset(text), 144, text);
  assert.deepEqual(["1a0", "10000090", "1,024", "0"].map(parseOffset), [0x1a0, 0x10000090, 1024, 0]);
  for (const text of ["", "0x", "-1", "1.5", "1,2", "ninety", "9 0"])
    assert(isNaN(parseOffset(text)), text);
});

visiting("bytes take an offset, the arrows and a search among fields", async (visit, page) => {
  const offset = page.getByLabel("Offset");
  const isAt = (place: string): Promise<void> =>
    eventually(async () => { assert.equal(await offset.inputValue(), place); });
  const enter = async (text: string): Promise<void> => {
    await offset.fill(text);
    await page.keyboard.press("Enter");
  };
  visit.write("game/a.tim", SMALL_TIM);
  visit.write("game/b.tim", SMALL_TIM);
  await visit.open("game", "path=game/a.tim");
  await page.getByRole("tab", { name: "Bytes" }).click();
  await page.getByRole("listbox", { name: "Fields" }).waitFor();
  await page.keyboard.press("ArrowRight");
  await isAt("0x1");
  await enter("nonsense");
  await hasText(page.getByRole("alert"), /^Offset takes a number/);
  await enter("0x90");
  await hasText(page.getByRole("alert"), /past the file's last byte, at 0x61$/);
  await enter("00000050");
  await isAt("0x50");
  assert.equal(await page.getByRole("alert").count(), 0);

  await page.getByLabel("Search fields").fill("FLAG");
  await hasText(page.locator(".field .name"), /^flags$/);
  await page.keyboard.press("Enter");
  await isAt("0x4");
  await page.locator(".field").click();
  await page.keyboard.press("ArrowRight");
  await isAt("0x5");
  await page.getByLabel("Search fields").fill("no such field");
  await hasText(page.locator(".rest"), /No field matches/);

  await page.getByLabel("Big-endian").check();
  await page.keyboard.press("]");
  await hasText(page.locator(".crumbs"), /b.tim$/);
  await visit.reload();
  assert(await page.getByLabel("Big-endian").isChecked());
});
