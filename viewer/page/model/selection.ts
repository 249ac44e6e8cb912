// The part that the user has clicked, and what can be done with it.

import { button, fill, h, iconButton, onKeys } from "../dom";
import { counted } from "../text";
import { type Drawable, setMarked, setShown, triangleCountOf } from "./model";
import { type PartActions, PartList } from "./part_list";
import type { Part } from "./parts";
import type { PlacedModel } from "./placed_model";

export interface SelectionListener {
  /** With nothing selected, it hears of all. */
  selected(drawables: Drawable[]): void;
  /** `reframes` tells whether the camera should frame what is now on show. */
  shownChanged(reframes: boolean): void;
}

export class Selection implements PartActions {
  /** Lies on the stage. */
  readonly bar = h("div", { className: "hud selection", role: "status" });
  readonly list: PartList;
  private part?: Pick<Part, "name" | "drawables">;
  private keys = new AbortController();

  constructor(private readonly placed: PlacedModel, private readonly listener: SelectionListener,
              signal: AbortSignal) {
    this.list = new PartList(placed.parts, this, signal);
    onKeys(document.body, { u: () => { this.isolate(); } }, signal);
    signal.addEventListener("abort", () => { this.keys.abort(); });
  }

  get isEmpty(): boolean {
    return this.part === undefined;
  }

  /** What was clicked, or nothing. */
  pick(drawable: Drawable | undefined): void {
    const holders = drawable ? this.placed.partsHolding(drawable) : [];
    const part = holders.pop();
    this.list.select(part, holders);
    this.set(part ?? (drawable && { name: drawable.name || "Mesh", drawables: [drawable] }));
  }

  select(part: Part): void {
    const next = part === this.part ? undefined : part;
    this.list.select(next);
    this.set(next);
  }

  show(drawables: Drawable[], shows: boolean): void {
    for (const drawable of drawables)
      setShown(drawable, shows);
    if (!shows && this.part?.drawables.some((drawable) => drawables.includes(drawable)))
      this.pick(undefined);
    this.showChange(false);
  }

  isolate(drawables = this.placed.model.drawables): void {
    const kept = new Set(drawables);
    for (const drawable of this.placed.model.drawables)
      setShown(drawable, kept.has(drawable));
    this.pick(undefined); // alone, it needs no mark
    this.showChange(true);
  }

  /** With nothing selected, it offers to show what is hidden. */
  showBar(): void {
    const { part } = this;
    const showAll = this.placed.hiddenKeys.size > 0 && button("Show hidden parts", () => { this.isolate(); });
    if (!part) {
      fill(this.bar, showAll);
      return;
    }
    const triangles = counted(triangleCountOf(part.drawables), "triangle");
    fill(this.bar, h("strong", { className: "name", title: part.name }, part.name),
      h("span", "count", triangles),
      button("Hide", () => { this.show(part.drawables, false); }),
      button("Isolate", () => { this.isolate(part.drawables); }),
      iconButton("close", "Select nothing (Esc)", () => { this.pick(undefined); }));
  }

  private showChange(reframes: boolean): void {
    this.list.refresh();
    this.showBar();
    this.listener.shownChanged(reframes);
  }

  private set(part: typeof this.part): void {
    for (const drawable of this.part?.drawables ?? [])
      setMarked(drawable, false);
    this.part = part;
    this.keys.abort();
    this.keys = new AbortController();
    if (part) {
      for (const drawable of part.drawables)
        setMarked(drawable, true);
      onKeys(document.body, {
        h: () => { this.show(part.drawables, false); },
        i: () => { this.isolate(part.drawables); },
        Escape: () => { this.pick(undefined); },
      }, this.keys.signal);
    }
    this.showBar();
    this.listener.selected(part?.drawables ?? this.placed.model.drawables);
  }
}
