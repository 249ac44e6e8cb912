// A viewer and a browser for each test, and ways to judge what is drawn.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

const BUILD = resolve(process.env.TROWEL_BUILD ?? "build");
const PATH = [BUILD, process.env.PATH].join(delimiter);
const PATIENCE = 60_000; // software rendering on a busy machine

export const DEMO = join(BUILD, "sample-files/demo.cue");

let browser: Promise<Browser> | undefined;
after(async () => { await (await browser)?.close(); });

function launch(): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ??
    PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  assert(executablePath, "there is no chromium on PATH, and CHROMIUM is not set");
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing",
      "--disable-quic"],
  });
}

/** Tries a check until it passes. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline;) {
    if (await check().then(() => true, () => false))
      return;
    await setTimeout(40);
  }
  await check();
}

export function hasText(element: Locator, text: RegExp): Promise<void> {
  return eventually(async () => { assert.match((await element.allInnerTexts()).join("\n"), text); });
}

export type Color = [number, number, number];

/** What an element looks like on the screen. */
export class Shot {
  constructor(readonly width: number, private readonly pixels: Buffer) {}

  static async of(element: Locator): Promise<Shot> {
    const page = element.page();
    const clip = await element.boundingBox() ?? undefined;
    await page.evaluate(() => new Promise(requestAnimationFrame));
    const png = await page.screenshot({ clip });
    const pixels = execFileSync("/usr/bin/python3", ["-c", "import sys, PIL.Image; " +
      "sys.stdout.buffer.write(PIL.Image.open(sys.stdin.buffer).convert('RGB').tobytes())"],
    { input: png, maxBuffer: Infinity });
    return new Shot(png.readUInt32BE(16), pixels);
  }

  at(x: number, y: number): Color {
    const start = 3 * (y * this.width + x);
    return [...this.pixels.subarray(start, start + 3)] as Color;
  }

  /** The share of the pixels that pass a test. */
  share(passes: (color: Color, index: number) => boolean): number {
    let count = 0;
    for (let index = 0; 3 * index < this.pixels.length; index++)
      count += Number(passes(this.at(index, 0), index));
    return 3 * count / this.pixels.length;
  }

  /** The share of the pixels that plainly differ. */
  changeFrom(other: Shot): number {
    return this.share((color, index) =>
      other.at(index, 0).some((part, channel) => Math.abs(part - (color[channel] ?? 0)) > 16));
  }
}

export class Visit {
  address = "";
  stop = (): void => undefined;
  readonly folder = mkdtempSync(join(tmpdir(), "trowel-"));

  constructor(readonly page: Page) {}

  write(name: string, content: Buffer | string): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), content);
  }

  read(name: string): Buffer {
    return readFileSync(join(this.folder, name));
  }

  async open(input: string, place = ""): Promise<void> {
    const server = spawn("trowel", ["view", input, "--no-open", "--quiet"],
      { cwd: this.folder, env: { PATH }, stdio: ["ignore", "pipe", "inherit"] });
    this.stop = () => server.kill();
    for await (this.address of createInterface(server.stdout))
      break;
    await this.page.goto(`${this.address}#${place}`);
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async download(label: string): Promise<{ name: string; data: Buffer }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(label).click()]);
    return { name: download.suggestedFilename(), data: readFileSync(await download.path()) };
  }

  /** Copies the command, and gives it to a shell. */
  async runCommand(): Promise<void> {
    await this.button("Copy command").click();
    await hasText(this.page.locator(".toast"), /^Copied/);
    const command = await this.page.evaluate(() => navigator.clipboard.readText());
    execFileSync("sh", ["-c", command], { cwd: this.folder, env: { PATH }, stdio: "pipe" });
  }

  async drag(element: Locator, right: number, down: number): Promise<void> {
    const box = await element.boundingBox();
    assert(box);
    await this.page.mouse.move(box.x + 40, box.y + 40);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + 40 + right, box.y + 40 + down);
    await this.page.mouse.up();
  }
}

/** A test that also fails if the page throws, or asks anything of another server. */
export function visiting(title: string, walk: (visit: Visit, page: Page) => Promise<void>): void {
  test(title, async () => {
    const context = await (await (browser ??= launch())).newContext({
      viewport: { width: 1100, height: 640 }, colorScheme: "dark",
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const visit = new Visit(await context.newPage());
    const faults: string[] = [];
    context.setDefaultTimeout(PATIENCE);
    visit.page.on("pageerror", (error) => faults.push(error.message));
    visit.page.on("request", (request) => {
      if (!request.url().startsWith(visit.address) && !request.url().startsWith("blob:"))
        faults.push(request.url());
    });
    try {
      await walk(visit, visit.page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
      visit.stop();
      rmSync(visit.folder, { recursive: true });
    }
  });
}

function cells(...values: number[]): Buffer {
  return Buffer.from(Uint16Array.from(values).buffer);
}

const UNUSED_COLORS = Array<number>(13).fill(0);

/** A TIM of four pixels: indices 1, 2, 0, 1. One palette is red and green, the other blue and red. */
export const SMALL_TIM = Buffer.concat([cells(0x10, 0, 8, 0),
  cells(76, 0, 0, 0, 16, 2, 0, 0x1f, 0x3e0, ...UNUSED_COLORS, 0, 0x7c00, 0x1f, ...UNUSED_COLORS),
  cells(14, 0, 0, 0, 1, 1, 0x1021)]);
