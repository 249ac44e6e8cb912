// The top of the page: the way to the selection, the search, the theme and the keys.

import { goTo } from "./address";
import { getLines } from "./api";
import { Search } from "./browse/search";
import type { Item } from "./catalog";
import { fill, h, iconButton, onKeys, section, showDialog, table } from "./dom";
import { icon } from "./icons";
import { keepSetting, setting } from "./settings";

const KEYS: Record<string, [string, string][]> = {
  Everywhere: [["/", "Search"], ["[ ]", "Previous and next asset"], ["Esc", "Back to the grid, or up"],
    ["Arrows, Enter", "Move in the tree and the grid"], ["?", "This list"]],
  Models: [["Drag", "Orbit, or look around in flight"], ["Right drag", "Slide"],
    ["Wheel", "Come nearer"], ["W A S D Q E", "Fly; Shift hurries"], ["F", "Frame the model"],
    ["Click", "Select a part"], ["H, I, U", "Hide it, isolate it, show all"],
    ["Space", "Play or pause"], [", .", "Previous and next animation"]],
  Pictures: [["Wheel, + −", "Zoom"], ["1", "Life size"], ["F", "Fit"],
    [", .", "Previous and next palette"]],
  Bytes: [["Arrows", "Move the cursor"], ["N", "Next unexplained bytes"]],
};

function showKeys(): void {
  showDialog("Keys", "keys", ...Object.entries(KEYS).map(([title, rows]) => section(title, table(rows))));
}

export function restoreTheme(): void {
  const theme = setting("theme");
  if (theme)
    document.documentElement.dataset.theme = theme;
}

export function themeButton(): HTMLElement {
  return iconButton("theme", "Dark or light", () => {
    const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
    keepSetting("theme", isDark ? "light" : "dark");
    restoreTheme();
  });
}

export function brand(): HTMLElement {
  const src = document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href;
  return h("div", "brand", h("img", { src, alt: "" }), "Trowel");
}

/** Loading the page again leaves nothing of the old game in it. */
async function returnToStartPage(): Promise<void> {
  await getLines("close", {}, { body: "" }).catch(() => undefined); // the new page will say why
  history.replaceState(null, "", "#");
  location.reload();
}

export class Header {
  private readonly crumbs = h("nav", { className: "crumbs", ariaLabel: "Path" });
  private readonly search: Search;
  readonly element: HTMLElement;

  constructor(top: Item, canOpen: boolean) {
    this.search = new Search(top.path);
    this.element = h("header", {}, brand(), this.crumbs, this.search.element,
      canOpen && iconButton("eject", "Open another game", () => void returnToStartPage()),
      themeButton(), iconButton("keys", "Keys (?)", showKeys));
    onKeys(document.body, { "?": showKeys });
  }

  show(item: Item): void {
    document.title = `${item.name} · Trowel`;
    this.search.showAddress();
    fill(this.crumbs, ...item.lineage.flatMap(({ path, name, parent }) => [parent && icon("right"),
      h("button", { title: name, onclick: () => { goTo({ path }); } }, name)]));
  }
}
