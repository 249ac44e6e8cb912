// A model's named parts, and a way to lay them side by side.

import { Box3, type Object3D, SkinnedMesh, Vector3 } from "three";
import { type Drawable, drawablesIn, outlineOf } from "./model";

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
