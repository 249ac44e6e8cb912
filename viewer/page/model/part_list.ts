// The list of a model's parts: to select, to hide and to isolate.

import { button, h, section } from "../dom";
import { icon } from "../icons";
import { Scroller } from "../scroller";
import { type Drawable, isShown } from "./model";
import type { Part } from "./parts";

const ROW_HEIGHT = 26;
const MAX_ROWS = 8;

export interface PartActions {
  select(part: Part): void;
  show(drawables: Drawable[], shows: boolean): void;
  /** With none, all are shown. */
  isolate(drawables?: Drawable[]): void;
}

export class PartList {
  readonly element: HTMLElement;
  private readonly rows: Scroller<Part>;
  private readonly opened = new Set<Part>();
  private selected?: Part;

  constructor(private readonly parts: Part[], private readonly actions: PartActions, signal: AbortSignal) {
    this.rows = new Scroller({ rowHeight: ROW_HEIGHT }, (part) => this.makeRow(part), signal);
    const showAll = button("Show all", () => { actions.isolate(); });
    showAll.classList.add("bare", "corner");
    this.element = section("Parts", showAll, this.rows.element);
    this.element.hidden = parts.length < 2;
    this.refresh();
  }

  /** `holders` are the parts that it lies in. */
  select(part: Part | undefined, holders: Part[] = []): void {
    this.selected = part;
    for (const holder of holders)
      this.opened.add(holder);
    this.refresh();
    if (part)
      this.rows.reveal(this.rows.items.indexOf(part));
  }

  refresh(): void {
    const unfold = (part: Part): Part[] =>
      [part, ...this.opened.has(part) ? part.children.flatMap(unfold) : []];
    const items = this.parts.flatMap(unfold);
    this.rows.element.style.height = `${Math.min(items.length, MAX_ROWS) * ROW_HEIGHT}px`;
    this.rows.setItems(items);
    this.rows.update((row, part) => { this.dress(row, part); });
  }

  private makeRow(part: Part): HTMLElement {
    const [{ actions }, { name }] = [this, part];
    const unfold = (): void => {
      if (!this.opened.delete(part))
        this.opened.add(part);
      this.refresh();
    };
    const box = h("input", { type: "checkbox", ariaLabel: name });
    box.onchange = () => { actions.show(part.drawables, box.checked); };
    const row = h("div", "branch part",
      h("button", { className: "arrow", ariaLabel: `Unfold ${name}`, onclick: unfold }, icon("right")), box,
      h("button", { className: "name", title: name, onclick: () => { actions.select(part); } }, name),
      h("button", {
        className: "only", ariaLabel: `Only ${name}`, onclick: () => { actions.isolate(part.drawables); },
      }, "Only"));
    row.style.paddingLeft = `${part.depth * 12}px`;
    this.dress(row, part);
    return row;
  }

  private dress(row: HTMLElement, part: Part): void {
    const checked = part.drawables.every(isShown);
    const [arrow, box, name] = row.children;
    const ariaExpanded = part.children.length > 0 ? String(this.opened.has(part)) : null;
    Object.assign(arrow ?? {}, { ariaExpanded });
    Object.assign(box ?? {}, { checked, indeterminate: !checked && part.drawables.some(isShown) });
    Object.assign(name ?? {}, { ariaPressed: String(part === this.selected) });
  }
}
