// A model's named parts: to hide, to isolate, and to lay side by side.

import { Box3, type Object3D, SkinnedMesh, Vector3 } from "three";
import { button, h, section } from "../dom";
import { icon } from "../icons";
import { Scroller } from "../scroller";
import { type Drawable, drawablesIn, isShown, type Model, outlineOf, setShown } from "./model";

const ROW_HEIGHT = 26;
const MAX_ROWS = 12;

export interface Part {
  name: string;
  object: Object3D;
  home: Vector3;
  drawables: Drawable[];
  children: Part[];
  depth: number;
}

/** The nodes that draw something, below any that merely wrap them all. */
export function partsOf(object: Object3D, depth = 0): Part[] {
  // The loader makes nameless objects for the primitives of a node.
  const nodes = object.children.flatMap((child) => {
    const drawables = "name" in child.userData ? drawablesIn(child) : [];
    return drawables.length > 0 ? [{ child, drawables }] : [];
  });
  const only = nodes.length === 1 ? nodes[0] : undefined;
  if (only) {
    const inner = partsOf(only.child, depth);
    if (inner.flatMap((part) => part.drawables).length === only.drawables.length)
      return inner;
    if (only.drawables.length === drawablesIn(object).length && inner.length === 0)
      return [];
  }
  return nodes.map(({ child, drawables }) => {
    let children: Part[] | undefined;
    return {
      name: String(child.userData.name), object: child, home: child.position.clone(), drawables, depth,
      get children() { return children ??= partsOf(child, depth + 1); },
    };
  });
}

/** A skin follows its skeleton, wherever its own node goes. */
export function canSpread(parts: Part[]): boolean {
  return parts.length > 1 &&
    !parts.some((part) => part.drawables.some((drawable) => drawable instanceof SkinnedMesh));
}

export function gather(parts: Part[]): void {
  for (const part of parts)
    part.object.position.copy(part.home);
}

/** In rows, like words on a page. The parts must be at home, with their matrices up to date. */
export function spread(parts: Part[]): void {
  const boxes = parts.map((part) => {
    const bounds = new Box3().setFromPoints(outlineOf(part.drawables));
    const size = bounds.getSize(new Vector3());
    return { part, center: bounds.getCenter(new Vector3()), size: size.addScalar(size.length() / 6) };
  });
  const width = Math.sqrt(1.5 * boxes.reduce((area, { size }) => area + size.x * size.y, 0));
  let [x, y, rowHeight] = [0, 0, 0];
  for (const { part: { object }, center, size } of boxes) {
    if (x >= width)
      [x, y, rowHeight] = [0, y - rowHeight, 0];
    const place = object.getWorldPosition(new Vector3()).sub(center)
      .add({ x: x + size.x / 2, y: y - size.y / 2, z: 0 });
    object.position.copy(object.parent?.worldToLocal(place) ?? place);
    x += size.x;
    rowHeight = Math.max(rowHeight, size.y);
  }
}

export class PartList {
  readonly element: HTMLElement;
  private readonly rows: Scroller<Part>;
  private readonly opened = new Set<Part>();

  /** `changed` hears whether the camera should frame what is now on show. */
  constructor(private readonly model: Model, private readonly parts: Part[], signal: AbortSignal,
              private readonly changed: (reframes: boolean) => void) {
    this.rows = new Scroller({ rowHeight: ROW_HEIGHT }, (part) => this.makeRow(part), signal);
    const showAll = button("Show all", () => { this.isolate(model.drawables); });
    showAll.classList.add("bare", "corner");
    this.element = section("Parts", showAll, this.rows.element);
    this.refresh();
  }

  private isolate(drawables: Drawable[]): void {
    const kept = new Set(drawables);
    for (const drawable of this.model.drawables)
      setShown(drawable, kept.has(drawable));
    this.refresh();
    this.changed(true);
  }

  private refresh(): void {
    const unfold = (part: Part): Part[] =>
      [part, ...this.opened.has(part) ? part.children.flatMap(unfold) : []];
    const items = this.parts.flatMap(unfold);
    this.rows.element.style.height = `${Math.min(items.length, MAX_ROWS) * ROW_HEIGHT}px`;
    this.rows.setItems(items);
    this.rows.update((row, part) => { this.dress(row, part); });
  }

  private makeRow(part: Part): HTMLElement {
    const unfold = (): void => {
      if (!this.opened.delete(part))
        this.opened.add(part);
      this.refresh();
    };
    const box = h("input", { type: "checkbox" });
    box.onchange = () => {
      for (const drawable of part.drawables)
        setShown(drawable, box.checked);
      this.refresh();
      this.changed(false);
    };
    const row = h("div", "branch",
      h("button", { className: "arrow", ariaLabel: "Unfold", onclick: unfold }, icon("right")),
      h("label", { className: "check", title: part.name }, box, h("span", "name", part.name)),
      h("button", {
        className: "only", ariaLabel: `Only ${part.name}`,
        onclick: () => { this.isolate(part.drawables); },
      }, "Only"));
    row.style.paddingLeft = `${part.depth * 12}px`;
    this.dress(row, part);
    return row;
  }

  private dress(row: HTMLElement, part: Part): void {
    const checked = part.drawables.every(isShown);
    Object.assign(row.querySelector("input") ?? {},
      { checked, indeterminate: !checked && part.drawables.some(isShown) });
    row.ariaExpanded = part.children.length > 0 ? String(this.opened.has(part)) : null;
  }
}
