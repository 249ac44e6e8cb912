// The ways to shade a model.

import {
  type BufferGeometry, DoubleSide, Material, MeshBasicMaterial, MeshLambertMaterial, MeshNormalMaterial,
  MeshStandardMaterial, PointsMaterial, Texture,
} from "three";

export const SHADINGS = {
  textured: "Textured", colours: "Colours", normals: "Normals", wireframe: "Wire",
};
export type Shading = keyof typeof SHADINGS;

// These stand out from both the dark and the light background.
const CLAY = 0xb5aca0;
const WIRE = 0xc9803f;
const WHITE = 0xffffff;

// Linear brightnesses. Vertex colours that all lie beyond one of them hide the shape.
const NEARLY_BLACK = 0.05;
const NEARLY_WHITE = 0.9;

/** For any shading but "textured". */
export function makeMaterial(shading: Shading, hasColors: boolean, hasNormals: boolean): Material {
  const surface = { side: DoubleSide, flatShading: !hasNormals };
  if (shading === "wireframe")
    return new MeshBasicMaterial({ color: WIRE, wireframe: true });
  if (shading === "normals")
    return new MeshNormalMaterial(surface);
  return hasColors ? new MeshBasicMaterial({ side: DoubleSide, vertexColors: true })
    : new MeshLambertMaterial({ ...surface, color: CLAY });
}

export function colorTextureOf(material: Material | undefined): Texture | undefined {
  return material && "map" in material && material.map instanceof Texture ? material.map : undefined;
}

export function isTextured(material: Material): boolean {
  return colorTextureOf(material) !== undefined;
}

export function allTexturesOf(materials: Material[]): Texture[] {
  return [...new Set(materials)].flatMap((material) =>
    Object.values(material).filter((value) => value instanceof Texture));
}

/** One for each picture, with those that give colour first. */
export function texturesOf(materials: Material[]): Texture[] {
  const textures = [...materials.flatMap((each) => colorTextureOf(each) ?? []), ...allTexturesOf(materials)];
  return [...new Map(textures.map((texture) => [texture.source, texture])).values()];
}

/** Trowel's materials are all matt, and these shaders take far less time to compile than glTF's. */
export function simplified(material: Material): Material {
  const { vertexColors } = material;
  if (material instanceof PointsMaterial) {
    const color = vertexColors ? WHITE : CLAY;
    return new PointsMaterial({ color, vertexColors, size: 3, sizeAttenuation: false });
  }
  if (!(material instanceof MeshStandardMaterial))
    return material;
  const { color, map, normalMap, normalScale, aoMap, flatShading } = material;
  const matt = new MeshLambertMaterial({ color, map, normalMap, normalScale, aoMap, flatShading });
  Material.prototype.copy.call(matt, material);
  if (!map && !vertexColors && color.getHex() === WHITE)
    matt.color.set(CLAY);
  return matt;
}

function hasTellingColors({ attributes: { color: colors } }: BufferGeometry): boolean {
  let [darkest, brightest] = [Infinity, 0];
  for (let index = 0; colors && index < colors.count; index++) {
    const parts = [colors.getX(index), colors.getY(index), colors.getZ(index)];
    darkest = Math.min(darkest, ...parts);
    brightest = Math.max(brightest, ...parts);
  }
  return brightest > NEARLY_BLACK && darkest < NEARLY_WHITE;
}

/** For a model with no texture at all, which unlit is often a black or white blot. */
export function lit(material: Material, geometry: BufferGeometry): Material {
  if (!(material instanceof MeshBasicMaterial || material instanceof MeshStandardMaterial))
    return simplified(material);
  const vertexColors = hasTellingColors(geometry);
  const color = !vertexColors && material.color.getHex() === WHITE ? CLAY : material.color;
  const flatShading = !geometry.hasAttribute("normal");
  return new MeshLambertMaterial({ color, vertexColors, flatShading, side: material.side });
}
