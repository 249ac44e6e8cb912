// Every view, for small windows and for assistive technology.

import assert from "node:assert/strict";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { DEMO, eventually, hasText, visiting, WINDOW } from "./support";

const ROBOT = "demo.cue/PL/digger.dat/digger.wmb";

/** Each place, and what is there once it is ready. */
const VIEWS = {
  "path=demo.cue/MENU": ".cell canvas",
  "search=no such name": ".empty",
  "path=demo.cue/MENU/WALL.TIM": ".swatches span",
  "path=demo.cue/MENU/WALL.TIM&tab=bytes": ".field",
  "path=demo.cue/MENU/WALL.TIM&tab=tile": ".form",
  "path=demo.cue/WORLD/ISLANDS.BIN&tab=raw": ".form",
  [`path=${ROBOT}`]: ".player",
  "path=demo.cue/KRI/DEMO.WAD/URN.MOD&tab=recipe": ".surface",
  "path=demo.cue/none": ".failed",
};

/** Fails on what axe-core calls serious or critical. */
async function checkAccess(page: Page, what: string): Promise<void> {
  if (!await page.evaluate(() => "axe" in window))
    await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ["violations"], preload: false }));
  const faults = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(faults.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map((node) => `${what}: ${id}: ${node.html} ${node.failureSummary ?? ""}`)), []);
}

async function eachView(page: Page, address: string, check: (place: string) => Promise<void>): Promise<void> {
  for (const [place, ready] of Object.entries(VIEWS)) {
    await page.evaluate(() => { document.querySelector(".body")?.replaceChildren(); });
    await page.goto(`${address}#${place}`);
    await page.locator(ready).first().waitFor();
    await check(place);
  }
}

visiting("axe-core finds no serious fault on the start page", async (visit, page) => {
  await visit.open();
  await page.getByText("Options").click();
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await checkAccess(page, colorScheme);
  }
});

visiting("axe-core finds no serious fault in any view", async (visit, page) => {
  // The two viewers differ in no colour, so each takes one theme.
  await page.emulateMedia({ colorScheme: visit.viewer === "served" ? "light" : "dark" });
  await visit.open(DEMO);
  await page.getByRole("tree").waitFor();
  await eachView(page, visit.address, (place) => checkAccess(page, place));
  await visit.button("Keys (?)").click();
  await checkAccess(page, "the keys");
});

/** The controls that lie beyond the window's sides, or are too narrow to use. */
function crampedControls(): string[] {
  const controls = [...document.querySelectorAll("button, input, select, textarea, .stage")];
  return controls.filter((control) => {
    const { left, right, width, height } = control.getBoundingClientRect();
    const isCramped = control.matches(".stage") ? width < 380 || height < 200
      : width < (control.matches("[type=range], [type=search]") ? 60 : 12);
    return control.checkVisibility({ visibilityProperty: true }) &&
      (isCramped || left < 0 || right > innerWidth);
  }).map((control) => control.ariaLabel ?? `${control.className} ${control.textContent}`);
}

async function checkFit(page: Page, what: string, width: number): Promise<void> {
  await page.setViewportSize({ width, height: 640 });
  await eventually(async () => {
    const cramped = await page.evaluate(crampedControls);
    assert(cramped.length === 0, `${what} at ${width}: ${cramped.join()}`);
  });
}

visiting("every view fits a narrow window, where the tree is a drawer", async (visit, page) => {
  await visit.open(DEMO);
  await page.getByRole("tree").waitFor();
  await eachView(page, visit.address, async (place) => {
    for (const width of [800, 600, 390])
      await checkFit(page, place, width);
  });
  await visit.button("Files and changes").click();
  await page.getByRole("tree").press("Home");
  await page.getByRole("treeitem", { name: "WALL.TIM" }).click();
  await page.getByRole("tree").waitFor({ state: "hidden" });
  await hasText(page.locator(".crumbs"), /WALL.TIM$/);
});

visiting("a change, a refusal and Build mod pass axe-core, and fit a narrow window", async (visit, page) => {
  const check = async (what: string): Promise<void> => {
    await checkAccess(page, what);
    await checkFit(page, what, 390);
    await page.setViewportSize(WINDOW);
  };
  await page.emulateMedia({ colorScheme: visit.viewer === "served" ? "light" : "dark" });
  await visit.open(DEMO, "path=demo.cue/MENU/WALL.TIM");
  for (const [size, notice] of [["256x256", ".notice.refused"], ["128x128", ".halves .modded"]] as const) {
    visit.run("convert", "-size", size, "xc:purple", `PNG24:${size}.png`);
    await visit.pick("Replace", `${size}.png`);
    await page.locator(notice).waitFor();
    await page.locator(".changes[aria-busy=false]").waitFor();
    await check(notice);
  }
  await visit.button("Build mod").click();
  await check("Build mod");
});
