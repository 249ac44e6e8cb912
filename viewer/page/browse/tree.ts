// The tree at the left.

import { goTo, replaceWith } from "../address";
import type { Catalog, Item } from "../catalog";
import { fill, h, onKeys } from "../dom";
import { icon } from "../icons";
import { takesDrops } from "../mod/drop_targets";
import { Scroller } from "../scroller";
import { clamp } from "../text";

const INDENT = 14;

function mayOpen(item: Item): boolean {
  return !item.asset && !item.entry?.part_of && !item.isLeaf && item.icon !== "failed";
}

export class Tree {
  private readonly rows = new Scroller<Item>({ rowHeight: 26 }, (item) => this.makeRow(item));
  readonly element = this.rows.element;
  private readonly opened = new Set<Item>();
  private selected: Item;

  constructor(private readonly catalog: Catalog) {
    this.selected = catalog.root;
    this.opened.add(catalog.root);
    Object.assign(this.element, { role: "tree", ariaLabel: "Files", tabIndex: 0 });
    this.rows.onShow = () => { this.rows.select((item) => item === this.selected); };
    catalog.addEventListener("change", () => { this.refresh(); });
    onKeys(this.element, {
      ArrowDown: () => { this.step(1); },
      ArrowUp: () => { this.step(-1); },
      PageDown: () => { this.step(this.rows.pageSize); },
      PageUp: () => { this.step(-this.rows.pageSize); },
      Home: () => { this.step(-Infinity); },
      End: () => { this.step(Infinity); },
      ArrowRight: () => {
        if (this.opened.has(this.selected))
          this.step(1);
        else
          this.toggle(this.selected);
      },
      ArrowLeft: () => {
        if (this.opened.has(this.selected) && mayOpen(this.selected))
          this.toggle(this.selected);
        else if (this.selected.parent)
          this.slide(this.selected.parent);
      },
    });
  }

  select(item: Item): void {
    this.selected = item;
    for (const above of item.parent?.lineage ?? [])
      this.opened.add(above);
    this.refresh();
    this.rows.reveal(this.rows.items.indexOf(item));
  }

  private slide(item: Item): void {
    this.select(item);
    replaceWith({ path: item.path });
  }

  private step(count: number): void {
    const { items } = this.rows;
    const item = items[clamp(items.indexOf(this.selected) + count, 0, items.length - 1)];
    if (item && item !== this.selected)
      this.slide(item);
  }

  private toggle(item: Item): void {
    if (!this.opened.delete(item) && mayOpen(item)) {
      this.opened.add(item);
      // If the server has gone, selecting anything says so.
      this.catalog.list(item).then(() => { this.refresh(); }, () => this.opened.delete(item));
    }
    this.refresh();
  }

  private refresh(): void {
    const items: Item[] = [];
    const add = (item: Item): void => {
      items.push(item);
      if (this.opened.has(item) && mayOpen(item))
        item.children.forEach(add);
    };
    add(this.catalog.root);
    this.rows.setItems(items);
    this.rows.update((row, item) => { this.dress(row, item); });
  }

  private makeRow(item: Item): HTMLElement {
    const row = h("div", { className: "branch", role: "treeitem", ariaLevel: `${item.depth + 1}` });
    row.style.paddingLeft = `${item.depth * INDENT}px`;
    takesDrops(row, item.path);
    row.onclick = (event) => {
      const isOnArrow = event.target instanceof Element && event.target.closest(".arrow");
      if (isOnArrow || item === this.selected || !this.opened.has(item))
        this.toggle(item);
      if (!isOnArrow)
        goTo({ path: item.path });
    };
    this.dress(row, item);
    return row;
  }

  private dress(row: HTMLElement, item: Item): void {
    const partOf = item.entry?.part_of;
    if (row.dataset.icon !== item.icon)
      fill(row, h("span", "arrow", icon("right")), icon(item.icon), h("span", "name", item.name));
    row.dataset.icon = item.icon;
    row.title = partOf ? `${item.name}, a part of ${partOf}` : item.name;
    row.classList.toggle("minor", Boolean(partOf));
    row.ariaExpanded = mayOpen(item) ? String(this.opened.has(item)) : null;
  }
}
