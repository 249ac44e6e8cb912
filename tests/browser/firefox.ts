// Playwright drives only its own build of Firefox, so this speaks Marionette to the system's.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { DEMO, eventually, SINGLE_FILE } from "./support";

type Send = (command: string, parameters: object) => Promise<{ value: unknown }>;

/** Each message is its length, a colon, and JSON. */
async function* readMessages(pieces: AsyncIterable<unknown[]>): AsyncGenerator<unknown[], undefined> {
  let text = "";
  for await (const [piece] of pieces) {
    text += String(piece);
    const start = text.indexOf(":") + 1;
    if (start > 0 && text.length >= start + parseInt(text)) {
      yield JSON.parse(text.slice(start)) as unknown[];
      text = "";
    }
  }
}

async function startSession(profile: string): Promise<Send> {
  let port = 0;
  await eventually(() => Promise.resolve().then(() => {
    assert(port = Number(readFileSync(join(profile, "MarionetteActivePort"))));
  }));
  const socket = connect(port, "127.0.0.1").setEncoding("latin1").on("error", () => undefined);
  const messages = readMessages(on(socket, "data"));
  await messages.next(); // the greeting
  const send: Send = async (command, parameters) => {
    const json = JSON.stringify([0, 1, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(json)}:${json}`);
    const [, , failure, result] = (await messages.next()).value ?? [];
    assert.equal(failure, null);
    return result as { value: unknown };
  };
  await send("NewSession", {});
  return send;
}

test("single file: Firefox opens a picked disc, draws it, saves it as a zip and makes a mod", async () => {
  const profile = mkdtempSync(join(tmpdir(), "trowel-"));
  writeFileSync(join(profile, "user.js"), Object.entries({
    "marionette.port": 0, "browser.download.folderList": 2, "browser.download.dir": profile,
  }).map((setting) => `user_pref(${JSON.stringify(setting).slice(1, -1)});\n`).join(""));
  const firefox = spawn(process.env.FIREFOX ?? "firefox-esr",
    ["--headless", "--marionette", "--profile", profile],
    { env: { ...process.env, HOME: profile }, stdio: "ignore" });
  try {
    await once(firefox, "spawn");
    const send = await startSession(profile);
    const find = async (using: string, value: string): Promise<{ id: unknown }> =>
      ({ id: Object.values((await send("FindElement", { using, value })).value as object)[0] });
    await send("SetTimeouts", { implicit: 60_000 });
    await send("Navigate", { url: `${SINGLE_FILE}#path=demo.cue/MENU` });
    await send("ElementSendKeys", {
      ...await find("css selector", "input[multiple]"), text: `${DEMO}\n${DEMO.replace(/cue$/, "bin")}`,
    });
    await find("css selector", ".cell[title$='WALL.TIM'] canvas");
    await send("ElementClick", await find("xpath", "//button[.='Download all']"));
    await eventually(() => Promise.resolve().then(() => {
      assert(readFileSync(join(profile, "MENU.zip")).includes("demo.cue/MENU/WALL.TIM.png"));
    }));

    const photo = join(profile, "photo.jpg");
    execFileSync("convert", ["-size", "128x128", "xc:purple", photo]);
    await send("ElementClick", await find("css selector", ".cell[title$='WALL.TIM']"));
    await send("ElementSendKeys", { ...await find("css selector", ".actions [type=file]"), text: photo });
    await find("css selector", "[aria-label='Original picture']");
    await find("css selector", ".changes[aria-busy=false]:not(:has([role=alert]))");
    for (const label of ["Build mod", "Build patch"])
      await send("ElementClick", await find("xpath", `//button[.='${label}']`));
    await eventually(() => Promise.resolve().then(() => {
      assert.equal(readFileSync(join(profile, "demo.bin.xdelta")).readUIntBE(0, 3), 0xd6c3c4);
    }));
  } finally {
    if (firefox.kill())
      await once(firefox, "exit");
    rmSync(profile, { recursive: true, maxRetries: 5 });
  }
});
