// A model as a viewport holds it: turned upright, with its parts and its skeleton.

import {
  Group, LineBasicMaterial, type Object3D, Points, PointsMaterial, SkeletonHelper, Vector3,
} from "three";
import { type Drawable, isShown, type Model, setShown } from "./model";
import { canSpread, gather, type Part, partsOf, spread } from "./parts";

/** Which of the model's axes points up. glTF's is Y. */
export const UP_AXES = { "y": "Y", "z": "Z", "x": "X", "-y": "−Y", "-z": "−Z" };
export type UpAxis = keyof typeof UP_AXES;

const QUARTER = Math.PI / 2;
const TURNS: Record<UpAxis, [number, number, number]> = {
  "y": [0, 0, 0], "z": [-QUARTER, 0, 0], "x": [0, 0, QUARTER],
  "-y": [2 * QUARTER, 0, 0], "-z": [QUARTER, 0, 0],
};

/** Enough vertices to tell where a model stands. */
const SAMPLE_SIZE = 100;

/** Bones as lines and joints as dots, in front of everything. */
function makeSkeleton(model: Model): SkeletonHelper {
  const bones = new SkeletonHelper(model.root);
  const look = { color: 0x12b5f0, depthTest: false, transparent: true };
  bones.material = new LineBasicMaterial(look);
  bones.add(new Points(bones.geometry, new PointsMaterial({ ...look, size: 5, sizeAttenuation: false })));
  bones.traverse((each) => Object.assign(each, { renderOrder: 1, frustumCulled: false }));
  return bones;
}

/** The same for a part of the original and of its modded form. */
function keyOf({ parent, name }: Object3D): string {
  return parent ? `${keyOf(parent)}/${name}` : "";
}

export class PlacedModel {
  /** For the scene. */
  readonly object = new Group();
  readonly parts: Part[];
  private readonly turntable = new Group();
  private skeleton?: SkeletonHelper;

  constructor(readonly model: Model) {
    this.parts = partsOf(model.root);
    this.object.add(this.turntable.add(model.root));
  }

  get hiddenKeys(): Set<string> {
    return new Set(this.model.drawables.filter((drawable) => !isShown(drawable)).map(keyOf));
  }

  hide(keys: Set<string>): void {
    for (const drawable of this.model.drawables)
      setShown(drawable, !keys.has(keyOf(drawable)));
  }

  /** Hides and marks the same parts as in the other. */
  mirror(other: PlacedModel): void {
    const masks = new Map(other.model.drawables.map((drawable) => [keyOf(drawable), drawable.layers.mask]));
    for (const drawable of this.model.drawables)
      drawable.layers.mask = masks.get(keyOf(drawable)) ?? 1;
  }

  /** The parts that hold it, from the outermost in. */
  partsHolding(drawable: Drawable): Part[] {
    const holders: Part[] = [];
    for (let parts = this.parts; ;) {
      const holder = parts.find(({ drawables }) => drawables.includes(drawable));
      if (!holder)
        return holders;
      holders.push(holder);
      parts = holder.children;
    }
  }

  arrange(up: UpAxis, spreads: boolean): void {
    this.turntable.rotation.set(...TURNS[up]);
    gather(this.parts);
    this.object.updateMatrixWorld();
    if (spreads && canSpread(this.parts))
      spread(this.parts);
  }

  showSkeleton(shows: boolean): void {
    if (shows && this.model.hasSkeleton)
      this.object.add(this.skeleton ??= makeSkeleton(this.model));
    else
      this.skeleton?.removeFromParent();
  }

  /** The middle of the parts on show, as they now stand. */
  centre(): Vector3 {
    const sample = this.model.outline(SAMPLE_SIZE);
    return sample.reduce((sum, point) => sum.add(point), new Vector3()).divideScalar(sample.length || 1);
  }

  dispose(): void {
    this.object.removeFromParent();
    this.model.dispose();
    this.skeleton?.dispose();
  }
}
