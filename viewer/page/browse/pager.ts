// Steps through the grid that an item was opened from, or else through every asset, and leads back.

import { goTo, here, type Place, replaceWith, tabOf, trail } from "../address";
import type { Catalog, Item } from "../catalog";
import { h, iconButton, isCommand } from "../dom";
import { grouped } from "../text";
import { notePosition } from "./position";
import { selectItems } from "./selection";

export class Pager {
  private readonly position = h("span");
  readonly element = h("div", { className: "pager", hidden: true },
    iconButton("left", "Previous ([)", () => { this.step(-1); }), this.position,
    iconButton("right", "Next (])", () => { this.step(1); }));
  private item?: Item;
  private items: Item[] = [];
  /** Whose items they are, unless they are every asset. */
  private grid?: Place;

  constructor(private readonly catalog: Catalog) {
    catalog.addEventListener("change", () => { this.show(this.item); });
    // After the body, where a view may take a key for itself.
    document.addEventListener("keydown", (event) => {
      if (isCommand(event))
        this.press(event);
    });
  }

  show(item: Item | undefined): void {
    this.item = item;
    const grid = trail().at(-1);
    const scope = this.catalog.known(grid?.path);
    const listed = item && grid && scope ? selectItems(scope, grid) : [];
    this.grid = item && listed.includes(item) ? grid : undefined;
    this.items = this.grid || !item?.asset ? listed : selectItems(this.catalog.root, {});
    const index = item ? this.items.indexOf(item) : -1;
    this.position.textContent = `${grouped(index + 1)} of ${grouped(this.items.length)}`;
    this.element.hidden = index < 0 || this.items.length < 2;
  }

  private press(event: KeyboardEvent): void {
    // In the other tabs, arrows belong to the file.
    const takesArrows = event.target === document.body && !here().tab;
    const count = { "[": -1, "]": 1, ...takesArrows && { ArrowLeft: -1, ArrowRight: 1 } }[event.key];
    if (count)
      this.step(count);
    else if (event.key === "Escape")
      this.leave();
  }

  private step(count: number): void {
    const next = this.item && !this.element.hidden && this.items[this.items.indexOf(this.item) + count];
    if (!next)
      return;
    if (this.grid)
      notePosition(this.grid, { cursor: next.path, isCursorNew: true });
    replaceWith(tabOf(next.path, here().tab), trail());
  }

  private leave(): void {
    const last = trail().at(-1);
    const above = { path: (here().search ? this.item : this.item?.parent)?.path };
    if (last) {
      goTo(last, trail().slice(0, -1));
    } else if (above.path) {
      notePosition(above, { cursor: this.item?.path, isCursorNew: true });
      goTo(above);
    }
  }
}
