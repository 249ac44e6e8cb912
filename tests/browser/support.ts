// A viewer and a page for each test, and ways to wait for what it should show.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import {
  copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium, type Locator, type Page } from "playwright-core";
import { type Color, Shot } from "./shot";

const BUILD = resolve(process.env.TROWEL_BUILD ?? "build");
const PATH = [BUILD, process.env.PATH].join(delimiter);
const TIMEOUT = 60_000; // software rendering on a busy machine
export const WINDOW = { width: 1000, height: 540 };
const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

export const SAMPLES = join(BUILD, "sample-files");
export const DEMO = join(SAMPLES, "demo.cue");
export const SINGLE_FILE = pathToFileURL("dist/trowel.html").href;

/** `trowel view`, or trowel.html opened from disk. */
type Viewer = "served" | "single file";

/** Whether a colour could be of the demo's WALL.TIM. */
export const isBrick = ([red, green]: Color): boolean => red > green + 30;

// A window takes long to open. The tests share one, and each leaves no storage behind.
const pages = new Map<string, Promise<Page>>(); // by the browser's flags
after(async () => {
  for (const page of pages.values())
    await (await page).context().browser()?.close();
});

async function launch(flags: string[]): Promise<Page> {
  const executablePath = process.env.CHROMIUM ??
    PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  assert(executablePath, "there is no chromium on PATH, and CHROMIUM is not set");
  const browser = await chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: [...flags, "--disable-gpu-compositing", "--disable-quic"],
  });
  const page = await browser.newPage({
    viewport: WINDOW, reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  page.setDefaultTimeout(TIMEOUT);
  return page;
}

/** Tries a check until it passes. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  for (const deadline = Date.now() + TIMEOUT; Date.now() < deadline;) {
    if (await check().then(() => true, () => false))
      return;
    await setTimeout(100);
  }
  await check();
}

export function hasText(element: Locator, text: RegExp): Promise<void> {
  return eventually(async () => { assert.match((await element.allInnerTexts()).join("\n"), text); });
}

/** Waits until what an element draws passes a test. */
export async function draws(element: Locator, what: string, passes: (shot: Shot) => boolean): Promise<Shot> {
  let shot: Shot | undefined;
  await eventually(async () => { assert(passes(shot = await Shot.of(element)), what); });
  return shot as Shot;
}

export class Visit {
  address = "";
  stop = (): void => undefined;
  readonly folder = mkdtempSync(join(tmpdir(), "trowel-"));

  private input = "";
  private recipe = "";

  constructor(readonly page: Page, readonly viewer: Viewer) {}

  write(name: string, content: Buffer | string): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), content);
  }

  read(name: string): Buffer {
    return readFileSync(join(this.folder, name));
  }

  /** With no input, this gives the start page. */
  async open(input = "", place = "", ...options: string[]): Promise<void> {
    this.input = input;
    this.recipe = options.find((option) => option.startsWith("--recipe="))?.split("=")[1] ?? "";
    this.address = SINGLE_FILE;
    if (this.viewer === "served") {
      const server = spawn("trowel", ["view", ...input ? [input] : [], ...options, "--no-open", "--quiet"],
        { cwd: this.folder, env: { PATH, HOME: this.folder }, stdio: ["ignore", "pipe", "inherit"] });
      this.stop = () => server.kill();
      for await (this.address of createInterface(server.stdout))
        break;
    }
    await this.page.goto(`${this.address}#${place}`);
    await this.pickInput();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.pickInput();
  }

  /** Presses a button that shows the browser's picker, and picks files of the visit's folder. */
  async pick(label: string, ...names: string[]): Promise<void> {
    const [picker] = await Promise.all([this.page.waitForEvent("filechooser"), this.button(label).click()]);
    await picker.setFiles(names.map((name) => join(this.folder, name)));
  }

  /** A copied command names the input alone, so it is first brought to where commands run. */
  private async pickInput(): Promise<void> {
    if (this.viewer === "served" || !this.input)
      return;
    const paths = [...new Set([this.input, this.input.replace(/cue$/, "bin")])];
    for (const path of paths.filter((each) => each.startsWith(BUILD)))
      copyFileSync(path, join(this.folder, basename(path)));
    if (this.recipe) {
      await this.page.getByText("Options").click();
      await this.pick("Recipe", this.recipe);
    }
    const isFolder = statSync(resolve(this.folder, this.input)).isDirectory();
    await this.pick(isFolder ? "Choose a folder" : "Choose files", ...paths.map((path) => basename(path)));
  }

  /** Runs a program in the visit's folder, and gives its output. */
  run(program: string, ...words: string[]): string {
    return String(execFileSync(program, words, { cwd: this.folder, env: { PATH }, stdio: "pipe" }));
  }

  /** A value of the address, once the page has had its time to write it. */
  async noted(key: string): Promise<string> {
    await this.page.evaluate(() => new Promise((resolve) => window.setTimeout(resolve, 250)));
    return new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1))).get(key) ?? "";
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async download(label: string): Promise<{ name: string; data: Buffer }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(label).click()]);
    return { name: download.suggestedFilename(), data: readFileSync(await download.path()) };
  }

  /** Copies the command, has a shell run it, and gives its output. */
  async runCommand(): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.button("Copy command").click();
    let command = "";
    await eventually(async () => {
      assert.match(command = await this.page.evaluate(() => navigator.clipboard.readText()), /^trowel /);
    });
    return this.run("sh", "-c", command);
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

function clearStorage(): Promise<unknown> {
  localStorage.clear();
  sessionStorage.clear();
  return new Promise((done) => { indexedDB.deleteDatabase("trowel").onsuccess = done; });
}

type Walk = (visit: Visit, page: Page) => Promise<void>;

/** A test for each viewer. */
export function visiting(title: string, walk: Walk, flags?: string[]): void {
  visitingOnly("served", title, walk, flags);
  visitingOnly("single file", title, walk, flags);
}

/** A test that also fails if the page throws, breaks its own policy, or asks anything of another place. */
export function visitingOnly(viewer: Viewer, title: string, walk: Walk, flags = SOFTWARE_WEBGL): void {
  test(`${viewer}: ${title}`, async () => {
    const launched = pages.get(flags.join()) ?? launch(flags);
    pages.set(flags.join(), launched);
    const page = await launched;
    const visit = new Visit(page, viewer);
    const faults: string[] = [];
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize(WINDOW);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy"))
        faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(visit.address) && !/^(blob|data):/.test(request.url()))
        faults.push(request.url());
    });
    try {
      await walk(visit, page);
      assert.deepEqual(faults, []);
    } finally {
      page.removeAllListeners("pageerror").removeAllListeners("request").removeAllListeners("console");
      if (visit.address)
        await page.evaluate(clearStorage);
      visit.stop();
      rmSync(visit.folder, { recursive: true });
      await page.unrouteAll({ behavior: "ignoreErrors" });
      await page.goto("about:blank");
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
