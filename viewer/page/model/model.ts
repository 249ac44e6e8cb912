// A GLB in memory, and the ways to shade it.

import {
  type AnimationClip, type BufferGeometry, DoubleSide, Material, Mesh, MeshBasicMaterial,
  MeshLambertMaterial, MeshNormalMaterial, MeshStandardMaterial, type Object3D, Points,
  PointsMaterial, SkinnedMesh, Texture, Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export const SHADINGS = {
  textured: "Textured", colours: "Colours", normals: "Normals", wireframe: "Wire",
};
export type Shading = keyof typeof SHADINGS;

export type Drawable = Mesh<BufferGeometry, Material> | Points<BufferGeometry, Material>;

// These stand out from both the dark and the light background.
const CLAY = 0xb5aca0;
const WIRE = 0xc9803f;

const OUTLINE_SIZE = 30_000;

export function drawablesIn(object: Object3D): Drawable[] {
  const found: Drawable[] = [];
  object.traverse((each) => {
    if (each instanceof Mesh || each instanceof Points)
      found.push(each as Drawable);
  });
  return found;
}

// By layer, since `visible` would hide an object's children too.
export function isShown(drawable: Drawable): boolean {
  return drawable.layers.isEnabled(0);
}

export function setShown(drawable: Drawable, shows: boolean): void {
  drawable.layers.set(shows ? 0 : 1);
}

/** Vertices where they now stand: all of them, or an even sample. Matrices must be up to date. */
export function outlineOf(drawables: Drawable[]): Vector3[] {
  const countOf = (drawable: Drawable): number => drawable.geometry.getAttribute("position").count;
  const step = Math.ceil(drawables.reduce((sum, each) => sum + countOf(each), 0) / OUTLINE_SIZE);
  return drawables.flatMap((drawable) =>
    Array.from({ length: Math.ceil(countOf(drawable) / step) }, (_, index) => {
      const vertex = drawable instanceof Mesh ? drawable.getVertexPosition(index * step, new Vector3())
        : new Vector3().fromBufferAttribute(drawable.geometry.getAttribute("position"), index * step);
      return vertex.applyMatrix4(drawable.matrixWorld);
    }));
}

function makeMaterial(shading: Shading, hasColors: boolean, hasNormals: boolean): Material {
  const surface = { side: DoubleSide, flatShading: !hasNormals };
  if (shading === "wireframe")
    return new MeshBasicMaterial({ color: WIRE, wireframe: true });
  if (shading === "normals")
    return new MeshNormalMaterial(surface);
  return hasColors ? new MeshBasicMaterial({ side: DoubleSide, vertexColors: true })
    : new MeshLambertMaterial({ ...surface, color: CLAY });
}

/** Trowel's materials are all matt, and these shaders take far less time to compile than glTF's. */
function simplified(material: Material): Material {
  const { vertexColors } = material;
  if (material instanceof PointsMaterial) {
    const color = vertexColors ? 0xffffff : CLAY;
    return new PointsMaterial({ color, vertexColors, size: 3, sizeAttenuation: false });
  }
  if (!(material instanceof MeshStandardMaterial))
    return material;
  const { color, map, normalMap, normalScale, aoMap, flatShading } = material;
  const matt = new MeshLambertMaterial({ color, map, normalMap, normalScale, aoMap, flatShading });
  Material.prototype.copy.call(matt, material);
  if (!map && !vertexColors && color.getHex() === 0xffffff)
    matt.color.set(CLAY);
  return matt;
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
    for (const drawable of this.drawables) {
      drawable.material = simple.get(drawable.material) ?? drawable.material;
      this.ownMaterials.set(drawable, drawable.material);
      // An animation takes a skin out of the bounds that it was measured in.
      drawable.frustumCulled = !(drawable instanceof SkinnedMesh);
    }
  }

  get hasSkeleton(): boolean {
    return this.root.getObjectByProperty("isBone", true) !== undefined;
  }

  /** Of the parts on show, as they now stand. */
  outline(): Vector3[] {
    this.root.updateMatrixWorld();
    return outlineOf(this.drawables.filter(isShown));
  }

  shade(shading: Shading): void {
    for (const [drawable, own] of this.ownMaterials) {
      const keepsOwn = shading === "textured" || drawable instanceof Points;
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
    for (const material of new Set(this.ownMaterials.values())) {
      for (const texture of Object.values(material).filter((value) => value instanceof Texture)) {
        texture.dispose();
        if (texture.image instanceof ImageBitmap)
          texture.image.close();
      }
    }
  }

  private materialFor(shading: Shading, geometry: BufferGeometry): Material {
    const needs = [shading, geometry.hasAttribute("color"), geometry.hasAttribute("normal")] as const;
    const material = this.otherMaterials.get(needs.join()) ?? makeMaterial(...needs);
    this.otherMaterials.set(needs.join(), material);
    return material;
  }
}
