// A dialog in which the user picks one of the game's pictures.

import { makeCell, showThumbnail } from "../browse/cell";
import { selectItems } from "../browse/selection";
import { wantThumbnails } from "../browse/thumbnails";
import type { Item } from "../catalog";
import { button, h, showDialog } from "../dom";
import { Scroller } from "../scroller";
import { counted } from "../text";
import type { ViewContext } from "../view";

const CELL = { rowHeight: 170, minWidth: 140 };

/** The pictures of the item's own file come first, then those beside that, and so on outwards. */
function nearestFirst(item: Item, search: string): Item[] {
  const [root = item, ...below] = item.lineage;
  const pictures = selectItems(root, { kind: "picture", search });
  const nearness = new Map(pictures.map((picture) =>
    [picture, below.filter(({ path }) => picture.path.startsWith(`${path}/`)).length]));
  return pictures.sort((one, other) => (nearness.get(other) ?? 0) - (nearness.get(one) ?? 0));
}

/** `pick` gets the picture, or nothing for "No texture". It is not called if the dialog is closed. */
export function pickPicture({ catalog, item, signal }: ViewContext, title: string,
                            pick: (picture: Item | undefined) => void): void {
  const open = new AbortController();
  const choose = (picture?: Item): void => {
    dialog.close();
    pick(picture?.asset);
  };
  const cells = new Scroller<Item>(CELL, (picture) => Object.assign(
    makeCell(picture, catalog.root, () => { choose(picture); }), { role: null, tabIndex: 0 }), open.signal);
  cells.element.classList.add("grid");
  cells.onShow = (pictures) => {
    wantThumbnails(pictures, (picture, thumbnail) => {
      const cell = cells.cellOf(picture);
      if (cell)
        showThumbnail(cell, picture, catalog.root, thumbnail);
    });
  };
  const search = h("input", { type: "text", placeholder: "Search names", ariaLabel: "Search pictures" });
  const count = h("span", "count");
  const refresh = search.oninput = (): void => {
    cells.setItems(nearestFirst(item, search.value));
    count.textContent = counted(cells.items.length, "picture");
  };
  const dialog = showDialog(title, "pictures", h("h3", {}, title),
    h("div", "toolbar", search, count, button("No texture", () => { choose(); })), cells.element);
  dialog.addEventListener("close", () => {
    open.abort();
    wantThumbnails([], () => undefined);
  });
  signal.addEventListener("abort", () => { dialog.close(); }, { signal: open.signal });
  catalog.addEventListener("change", refresh, { signal: open.signal });
  refresh();
}
