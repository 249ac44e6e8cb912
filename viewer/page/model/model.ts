// A GLB in memory.

import {
  type AnimationClip, type BufferGeometry, Line, type Material, Mesh, type Object3D, Points, type Raycaster,
  SkinnedMesh, Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { MARKED_LAYER } from "./lit_scene";
import { allTexturesOf, isTextured, lit, makeMaterial, type Shading, simplified } from "./materials";

export type Drawable =
  Mesh<BufferGeometry, Material> | Line<BufferGeometry, Material> | Points<BufferGeometry, Material>;

const OUTLINE_SIZE = 30_000;

export function drawablesIn(object: Object3D): Drawable[] {
  const found: Drawable[] = [];
  object.traverse((each) => {
    if (each instanceof Mesh || each instanceof Line || each instanceof Points)
      found.push(each as Drawable);
  });
  return found;
}

// By layer, since `visible` would hide an object's children too.
export function isShown(drawable: Drawable): boolean {
  return drawable.layers.isEnabled(0);
}

export function setShown(drawable: Drawable, shows: boolean): void {
  drawable.layers[shows ? "enable" : "disable"](0);
}

export function setMarked(drawable: Drawable, isMarked: boolean): void {
  drawable.layers[isMarked ? "enable" : "disable"](MARKED_LAYER);
}

export function triangleCountOf(drawables: Drawable[]): number {
  return drawables.filter((drawable) => drawable instanceof Mesh).reduce((sum, { geometry }) =>
    sum + (geometry.index ?? geometry.getAttribute("position")).count / 3, 0);
}

/** Vertices where they now stand: all of them, or an even sample. Matrices must be up to date. */
export function outlineOf(drawables: Drawable[], size = OUTLINE_SIZE): Vector3[] {
  const countOf = (drawable: Drawable): number => drawable.geometry.getAttribute("position").count;
  const step = Math.ceil(drawables.reduce((sum, each) => sum + countOf(each), 0) / size);
  return drawables.flatMap((drawable) =>
    Array.from({ length: Math.ceil(countOf(drawable) / step) }, (_, index) => {
      const vertex = drawable instanceof Mesh ? drawable.getVertexPosition(index * step, new Vector3())
        : new Vector3().fromBufferAttribute(drawable.geometry.getAttribute("position"), index * step);
      return vertex.applyMatrix4(drawable.matrixWorld);
    }));
}

export class Model {
  readonly drawables: Drawable[];
  private readonly ownMaterials = new Map<Drawable, Material>();
  private readonly otherMaterials = new Map<string, Material>();

  static async parse(glb: ArrayBuffer): Promise<Model> {
    const { scene, animations } = await new GLTFLoader().parseAsync(glb, "");
    return new Model(scene, animations);
  }

  private constructor(readonly root: Object3D, readonly animations: AnimationClip[]) {
    this.drawables = drawablesIn(root);
    const loaded = new Set(this.drawables.map((each) => each.material));
    const simple = new Map([...loaded].map((material) => [material, simplified(material)]));
    const hasTextures = [...loaded].some(isTextured);
    for (const drawable of this.drawables) {
      const { material, geometry } = drawable;
      drawable.material = hasTextures ? simple.get(material) ?? material : lit(material, geometry);
      this.ownMaterials.set(drawable, drawable.material);
      // An animation takes a skin out of the bounds that it was measured in.
      drawable.frustumCulled = !(drawable instanceof SkinnedMesh);
    }
  }

  get hasSkeleton(): boolean {
    return this.root.getObjectByProperty("isBone", true) !== undefined;
  }

  get triangleCount(): number {
    return triangleCountOf(this.drawables);
  }

  /** Of the parts on show, as they now stand. */
  outline(size?: number): Vector3[] {
    this.root.updateMatrixWorld();
    return outlineOf(this.drawables.filter(isShown), size);
  }

  /** The nearest of those on show. */
  hitBy(ray: Raycaster): Drawable | undefined {
    // A skin's bounds are those of the pose in which they were first asked for.
    for (const skin of this.drawables.filter((drawable) => drawable instanceof SkinnedMesh))
      Object.assign(skin, { boundingBox: null, boundingSphere: null });
    return ray.intersectObjects<Drawable>(this.drawables, false)[0]?.object;
  }

  /** Whatever the shading is. */
  ownMaterialOf(drawable: Drawable): Material {
    return this.ownMaterials.get(drawable) ?? drawable.material;
  }

  shade(shading: Shading): void {
    for (const [drawable, own] of this.ownMaterials) {
      const keepsOwn = shading === "textured" || !(drawable instanceof Mesh);
      drawable.material = keepsOwn ? own : this.materialFor(shading, drawable.geometry);
    }
  }

  /** Materials stay: they hold only their shaders, which the next model would compile again. */
  dispose(): void {
    for (const drawable of this.drawables) {
      drawable.geometry.dispose();
      if (drawable instanceof SkinnedMesh)
        drawable.skeleton.dispose();
    }
    for (const texture of allTexturesOf([...this.ownMaterials.values()])) {
      texture.dispose();
      if (texture.image instanceof ImageBitmap)
        texture.image.close();
    }
  }

  private materialFor(shading: Shading, geometry: BufferGeometry): Material {
    const needs = [shading, geometry.hasAttribute("color"), geometry.hasAttribute("normal")] as const;
    const material = this.otherMaterials.get(needs.join()) ?? makeMaterial(...needs);
    this.otherMaterials.set(needs.join(), material);
    return material;
  }
}
