// The grid of thumbnails for everything below a folder or container.

import { goInto, goTo, here, note, type Place, tabOf } from "../address";
import type { Item } from "../catalog";
import { button, Choice, empty, failed, fill, h, loading, onKeys } from "../dom";
import { icon } from "../icons";
import type { Job } from "../job";
import { Scroller } from "../scroller";
import type { ViewContext } from "../view";
import { clamp, counted } from "../text";
import { makeCell, showThumbnail } from "./cell";
import { zipAll } from "./download_all";
import { notePosition, positionIn } from "./position";
import { filterOf, FILTERS, selectItems } from "./selection";
import { wantThumbnails } from "./thumbnails";

const CELL = { rowHeight: 190, minWidth: 156 };

function explainEmptiness({ catalog, item }: ViewContext): HTMLElement {
  const { search } = here();
  const turnTo = (label: string, place: Place): HTMLElement => button(label, () => { goTo(place); });
  const toBytes = item.kind === "file" && turnTo("Look at the bytes", tabOf(item.path, "bytes"));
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
      turnTo("Try it as raw pixels", tabOf(item.path, "raw")));
  if (item.kind === "file" && item.isLeaf)
    return empty("file", "Nothing to draw", "Trowel knows this format, but the file has no picture " +
      "or model of its own.", toBytes);
  return empty("folder", "No pictures or models", `Trowel found none in ${item.name}.`, toBytes,
    item.children.length > 0 && turnTo("Show unknown files", { path: item.path, kind: "unknown" }));
}

/** The cells, with a cursor. It keeps its position in `positionIn(here())`. */
class Grid {
  private readonly cells: Scroller<Item>;
  readonly element: HTMLElement;
  /** As it was last set. Any other value is the user's doing. */
  private scrollTop = 0;

  constructor(scope: Item, signal: AbortSignal) {
    const cells = this.cells =
      new Scroller<Item>(CELL, (item) => makeCell(item, scope, () => { this.open(item); }), signal);
    this.element = Object.assign(cells.element, { role: "listbox", ariaLabel: "Assets", tabIndex: 0 });
    this.element.classList.add("grid");
    cells.onShow = (items) => {
      if (signal.aborted)
        return;
      this.noteScroll();
      this.markCursor();
      wantThumbnails(items, (item, thumbnail) => {
        const cell = cells.cellOf(item);
        if (cell)
          showThumbnail(cell, item, scope, thumbnail);
      });
    };
    signal.addEventListener("abort", () => { wantThumbnails([], () => undefined); });
    this.element.onfocus = ({ relatedTarget }) => {
      if (relatedTarget && this.element.matches(":focus-visible") && !this.cursor)
        this.step(0);
    };
    const step = (count: () => number) => (): void => { this.step(count()); };
    onKeys(this.element, {
      ArrowRight: step(() => 1), ArrowLeft: step(() => -1),
      ArrowDown: step(() => cells.columns), ArrowUp: step(() => -cells.columns),
      PageDown: step(() => cells.pageSize), PageUp: step(() => -cells.pageSize),
      End: step(() => Infinity), Home: step(() => -Infinity),
      Enter: () => {
        if (this.cursor)
          this.open(this.cursor);
      },
    });
  }

  /** What was at the top stays there, or comes there once it has been listed. */
  show(items: Item[]): void {
    this.noteScroll();
    const { top, hidden = 0, cursor, isCursorNew } = positionIn(here());
    const indexOf = (path?: string): number => path ? items.findIndex((item) => item.path === path) : -1;
    const index = indexOf(top);
    this.cells.setItems(items, () => {
      const row = Math.floor(index / this.cells.columns);
      this.element.scrollTop = index < 0 ? 0 : row * CELL.rowHeight + hidden;
      this.scrollTop = this.element.scrollTop;
    });
    if (isCursorNew && indexOf(cursor) >= 0)
      this.moveTo(indexOf(cursor));
  }

  private get cursor(): Item | undefined {
    const { cursor } = positionIn(here());
    return cursor ? this.cells.items.find(({ path }) => path === cursor) : undefined;
  }

  private noteScroll(): void {
    const { scrollTop } = this.element;
    if (scrollTop === this.scrollTop)
      return;
    this.scrollTop = scrollTop;
    const first = this.cells.items[Math.floor(scrollTop / CELL.rowHeight) * this.cells.columns];
    const top = scrollTop > 0 ? first?.path : undefined;
    notePosition(here(), { top, hidden: scrollTop % CELL.rowHeight });
  }

  private markCursor(): void {
    const { cursor } = positionIn(here());
    this.cells.select((item) => item.path === cursor);
  }

  private moveTo(index: number): void {
    notePosition(here(), { cursor: this.cells.items[index]?.path, isCursorNew: false });
    this.cells.reveal(index);
  }

  private step(count: number): void {
    const { cursor, cells: { items } } = this;
    const now = cursor ? items.indexOf(cursor) : -1;
    this.moveTo(clamp(now < 0 && isFinite(count) ? 0 : now + count, 0, items.length - 1));
  }

  private open(item: Item): void {
    notePosition(here(), { cursor: item.path, isCursorNew: false });
    goInto({ path: item.path });
  }
}

export function showGrid(context: ViewContext): void {
  const { catalog, item: scope, stage, signal } = context;
  const grid = new Grid(scope, signal);
  const count = h("span", "count");
  const state = h("div", "overlay");
  const refresh = (): void => {
    const items = selectItems(scope, here());
    toolbar.hidden = scope.isLeaf;
    grid.element.hidden = items.length === 0;
    grid.show(items);
    count.textContent = counted(items.length, "item");
    if (items.length > 0 || !catalog.activity || !state.querySelector(".loading"))
      fill(state, items.length === 0 && explainEmptiness(context));
    const { activeElement: focused, body } = document;
    if (!hadItems && (focused === body || !focused?.checkVisibility()))
      grid.element.focus();
    hadItems ||= items.length > 0;
  };
  let hadItems = false;
  const filters = new Choice("Kind", FILTERS, filterOf(here()), (filter) => {
    note({ kind: filter === "all" ? undefined : filter });
    refresh();
  });
  const toolbar = h("div", "toolbar", filters.element, count);
  fill(stage, toolbar,
    scope.children.length > 0 && scope.failure && h("p", "warning", icon("failed"), scope.failure),
    h("div", "area", grid.element, state));
  refresh();
  catalog.addEventListener("change", refresh, { signal });
  const all = { label: "Download all", name: `${scope.name}.zip`, data: (job: Job) => zipAll(scope, job) };
  context.setActions({ command: context.commands.convert(scope), downloads: scope.isLeaf ? [] : [all] });
}
