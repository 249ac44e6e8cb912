// The grid of thumbnails for everything below a folder or container.

import { goTo, here, linkTo, note, type Place } from "../address";
import type { Item } from "../catalog";
import { button, Choice, empty, failed, fill, h, loading, onKeys } from "../dom";
import { icon } from "../icons";
import type { Job } from "../job";
import { Scroller } from "../scroller";
import type { ViewContext } from "../view";
import { byteSize, clamp, counted, percent } from "../text";
import { zipAll } from "./download_all";
import { filterOf, FILTERS, lastGrid, selectItems } from "./selection";
import { type Thumbnail, wantThumbnails } from "./thumbnails";

const CELL = { rowHeight: 190, minWidth: 156 };

function open(item: Item): void {
  lastGrid.cursor = item;
  goTo({ path: item.path });
}

function captionOf(item: Item, scope: Item): string {
  const entry = (item.asset ?? item).entry;
  // "textures" says less than the name of the level that they are in.
  const holder = item.isAsset && item.file && item.file.depth > scope.depth ? item.file : item.parent;
  if (holder && holder !== scope)
    return item.isUnknown ? `${byteSize(entry?.size ?? 0)} · ${holder.name}` : holder.name;
  if (entry?.width)
    return `${entry.width} × ${entry.height}`;
  if (item.find)
    return `${byteSize(item.find.size)} · ${percent(item.find.confidence)} sure`;
  return item.entry?.size ? byteSize(item.entry.size) : item.kind;
}

function showFailure(well: Element, text: string): void {
  well.className = "well failed";
  fill(well, icon("failed"), h("p", {}, text));
}

function makeCell(item: Item, scope: Item): HTMLElement {
  const well = h("div", item.asset ? "well waiting" : "well", icon(item.icon));
  if (item.failure && !item.asset)
    showFailure(well, item.failure);
  const cell = h("a", {
    className: "cell", href: linkTo({ path: item.path }), title: item.path, tabIndex: -1,
    role: "option", ariaSelected: String(item === lastGrid.cursor),
  }, well, h("div", "name", icon(item.icon), h("span", {}, item.name)),
  h("div", "caption", captionOf(item, scope)));
  cell.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey)
      return;
    event.preventDefault();
    open(item);
  };
  return cell;
}

function showThumbnail(well: Element, item: Item, { image, failure }: Thumbnail): void {
  well.className = "well";
  if (failure)
    showFailure(well, failure);
  if (!image)
    return;
  const { width, height } = image;
  const canvas = h("canvas", { width, height, className: item.asset?.kind });
  canvas.classList.toggle("crisp", Math.max(width, height) <= 128);
  canvas.style.setProperty("--aspect", String(width / height));
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  fill(well, canvas);
}

function explainEmptiness({ catalog, item }: ViewContext): HTMLElement {
  const { search } = here();
  const turnTo = (label: string, place: Place): HTMLElement =>
    button(label, () => { goTo({ path: item.path, ...place }); });
  const toBytes = item.kind === "file" && turnTo("Look at the bytes", { tab: "bytes" });
  if (item.failure && item.children.length === 0)
    return failed(`${item.name} cannot be read`, item.failure, toBytes);
  if (catalog.activity && (item.children.length > 0 || !item.isListed))
    return loading("Looking inside");
  if (search)
    return empty("search", "Nothing matches", `No path of this kind has “${search}” in it.`);
  if (filterOf(here()) !== "all")
    return empty("search", "None of this kind", `Try another filter, or look beyond ${item.name}.`);
  if (item.entry?.part_of)
    return empty("file", "A companion file", `It is read with ${item.entry.part_of}.`, toBytes);
  if (item.isUnknown)
    return empty("file", "No known format", "Trowel found no picture or mesh in it.", toBytes,
      turnTo("Try it as raw pixels", { tab: "raw" }));
  if (item.kind === "file" && item.isLeaf)
    return empty("file", "Nothing to draw", "Trowel knows this format, but the file has no picture " +
      "or model of its own.", toBytes);
  return empty("folder", "No pictures or models", `Trowel found none in ${item.name}.`, toBytes,
    item.children.length > 0 && turnTo("Show unknown files", { kind: "unknown" }));
}

function listenForKeys(grid: Scroller<Item>): void {
  const step = (count: number): void => {
    const now = lastGrid.cursor ? grid.items.indexOf(lastGrid.cursor) : -1;
    const index = clamp(now < 0 && isFinite(count) ? 0 : now + count, 0, grid.items.length - 1);
    lastGrid.cursor = grid.items[index];
    grid.reveal(index);
    grid.update((cell, item) => { cell.ariaSelected = String(item === lastGrid.cursor); });
  };
  grid.element.onfocus = ({ relatedTarget }) => {
    if (relatedTarget && grid.element.matches(":focus-visible"))
      step(0);
  };
  onKeys(grid.element, {
    ArrowRight: () => { step(1); },
    ArrowLeft: () => { step(-1); },
    ArrowDown: () => { step(grid.columns); },
    ArrowUp: () => { step(-grid.columns); },
    PageDown: () => { step(grid.pageSize); },
    PageUp: () => { step(-grid.pageSize); },
    Home: () => { step(-Infinity); },
    End: () => { step(Infinity); },
    Enter: () => {
      if (lastGrid.cursor)
        open(lastGrid.cursor);
    },
  });
}

export function showGrid(context: ViewContext): void {
  const { catalog, item: scope, stage, signal } = context;
  const grid = new Scroller<Item>(CELL, (item) => makeCell(item, scope), signal);
  Object.assign(grid.element, { role: "listbox", ariaLabel: "Assets", tabIndex: 0 });
  grid.element.classList.add("grid");
  listenForKeys(grid);
  grid.onShow = (items) => {
    wantThumbnails(items, (item, thumbnail) => {
      const well = grid.cellOf(item)?.querySelector(".waiting");
      if (well)
        showThumbnail(well, item, thumbnail);
    });
  };

  const count = h("span", "count");
  const state = h("div", "overlay");
  const refresh = (): void => {
    const items = selectItems(scope, here());
    Object.assign(lastGrid, { place: here(), items });
    grid.setItems(items);
    count.textContent = counted(items.length, "item");
    toolbar.hidden = scope.isLeaf;
    if (items.length > 0 || !catalog.activity || !state.querySelector(".loading"))
      fill(state, items.length === 0 && explainEmptiness(context));
  };
  const filters = new Choice("Kind", FILTERS, filterOf(here()), (filter) => {
    note({ kind: filter === "all" ? undefined : filter });
    grid.element.scrollTop = 0;
    refresh();
  });
  const toolbar = h("div", "toolbar", filters.element, count);
  fill(stage, toolbar,
    scope.children.length > 0 && scope.failure && h("p", "warning", icon("failed"), scope.failure),
    h("div", "area", grid.element, state));

  const isReturn = linkTo(lastGrid.place) === linkTo(here());
  if (!isReturn)
    lastGrid.cursor = undefined;
  refresh();
  grid.element.scrollTop = isReturn ? lastGrid.scrollTop : 0;
  if (lastGrid.cursor)
    grid.reveal(grid.items.indexOf(lastGrid.cursor));
  if (document.activeElement === document.body)
    grid.element.focus();

  catalog.addEventListener("change", refresh, { signal });
  signal.addEventListener("abort", () => {
    lastGrid.scrollTop = grid.element.scrollTop;
    wantThumbnails([], () => undefined);
  });
  const all = { label: "Download all", name: `${scope.name}.zip`, data: (job: Job) => zipAll(scope, job) };
  context.setActions({ command: context.commands.convert(scope.path), downloads: scope.isLeaf ? [] : [all] });
}
