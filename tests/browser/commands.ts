import assert from "node:assert/strict";
import { test } from "node:test";
import { Commands } from "../../viewer/page/command";
import { eventually, SMALL_TIM, visitingOnly } from "./support";

test("a command is quoted for each shell of Windows", () => {
  const commands = new Commands("D:\\My games\\", "My games", ["--with=C:\\a b\\"], "windows");
  const rest = '"--with=C:\\a b/" -o work';
  for (const [name, powerShell, prompt = powerShell] of [
    ["a&b;(c) it's", '"D:\\My games/a&b;(c) it\'s"'],
    ["$(x) it's ‘`", "'D:\\My games/$(x) it''s ‘‘`'", '"D:\\My games/$(x) it\'s ‘`"'],
    ["%PATH%", "'D:\\My games/%PATH%'", '"D:\\My games/"^%"PATH"^%""'],
    ["“&x", "'D:\\My games/“&x'", '"D:\\My games/“&x"'],
  ] as [string, string, string?][]) {
    assert.deepEqual(commands.write("convert", `My games/${name}`, { "-o": "work" }, ["with"]), {
      "PowerShell": `trowel convert ${powerShell} ${rest}`,
      "Command Prompt": `trowel convert ${prompt} ${rest}`,
    });
  }
  assert.equal(new Commands("a.tim", "a.tim", [], "windows").write("tile", "a.tim", { "--origin": "1,2" }, [])
    .PowerShell, 'trowel tile a.tim --origin "1,2"');
});

visitingOnly("served", "on Windows, Copy command asks for the shell if it matters", async (visit, page) => {
  await page.route(/api\/about/, async (route) => {
    const body = await (await route.fetch()).text();
    await route.fulfill({ body: body.replace('"posix"', '"windows"') });
  });
  visit.write("$a.tim", SMALL_TIM);
  await visit.open("$a.tim");
  await visit.button("Copy command").click();
  await visit.button("Copy for PowerShell").click();
  await eventually(async () => {
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()),
      "trowel convert '$a.tim' -o work");
  });
});
