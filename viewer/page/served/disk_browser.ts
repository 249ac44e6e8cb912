// The folders of the computer that Trowel runs on. A browser's own picker would not tell the path.

import { type DiskItem, getLines, ofType, throwFirstError } from "../api";
import { button, fill, h, iconButton, onFileDrop } from "../dom";
import type { OpenGame } from "../host";
import { icon } from "../icons";
import { Scroller } from "../scroller";
import { byteSize } from "../text";

const LAST_FOLDER = "folder";
const DISC = /\.(cue|iso|chd|cso|zso|pbp|nds)$/i;

/** Windows puts quotes around a path that is copied. */
export function typedPath(input: HTMLInputElement): string {
  return input.value.trim().replace(/^"(.*)"$/, "$1");
}

function inUsualOrder(items: DiskItem[]): DiskItem[] {
  const collator = new Intl.Collator(undefined, { numeric: true });
  return items.filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => Number(a.kind === "file") - Number(b.kind === "file") ||
      collator.compare(a.name, b.name));
}

export function diskBrowser(open: OpenGame, showFailure: (failure: unknown) => void): HTMLElement {
  let folder = "";
  let listing = new AbortController();
  const places = h("nav", { className: "places", ariaLabel: "Places" });
  const typed = h("input", { type: "text", ariaLabel: "Path", spellcheck: false });
  const makeRow = (item: DiskItem): HTMLElement =>
    h("button", { className: "branch", onclick: (event) => { click(event, item); } },
      icon(item.kind === "file" && DISC.test(item.name) ? "disc" : item.kind), h("span", "name", item.name),
      item.kind === "file" && h("span", "caption", byteSize(item.size)));
  const list = new Scroller({ rowHeight: 28 }, makeRow);
  list.element.tabIndex = -1;

  const enter = async (path: string): Promise<void> => {
    listing.abort();
    const { signal } = listing = new AbortController();
    const lines = await getLines("folder", { path }, { signal, body: "" });
    fill(places, ...ofType(lines, "place").map(makeRow));
    throwFirstError(lines);
    typed.value = folder = ofType(lines, "folder")[0]?.path ?? path;
    sessionStorage.setItem(LAST_FOLDER, folder);
    list.setItems(inUsualOrder(ofType(lines, "item")));
    list.element.scrollTop = 0;
    if (document.activeElement === document.body)
      list.element.focus();
    showFailure(undefined);
  };
  const choose = ({ kind, path }: Pick<DiskItem, "kind" | "path">): void => {
    (kind === "file" ? open : enter)(path).catch(showFailure);
  };
  // The second half of a double click would land on a row of the next folder.
  const click = ({ detail }: MouseEvent, item: DiskItem): void => {
    if (detail < 2)
      choose(item);
  };
  const goUp = (): void => { choose({ kind: "folder", path: `${folder}/..` }); };
  typed.onkeydown = ({ key }) => {
    if (key === "Enter")
      enter(typedPath(typed)).catch(() => open(typedPath(typed)));
  };
  choose({ kind: "folder", path: sessionStorage.getItem(LAST_FOLDER) ?? "" });
  onFileDrop(() => list.element.isConnected, () => {
    showFailure(new Error("A browser does not tell where a dropped file lies. " +
      "Find it above, or paste its path."));
  });

  return h("div", "disk",
    h("div", "row", iconButton("up", "Up", goUp), typed,
      button("Open this folder", () => void open(typedPath(typed)), "folder")),
    h("div", "panes", places, list.element),
    h("p", "hint", "Click a disc image or any other file to open it. If it has a .cue, click that."));
}
