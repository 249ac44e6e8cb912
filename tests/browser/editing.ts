// Editing a GLB, and dropping files on the page.

import assert from "node:assert/strict";
import { basename } from "node:path";
import type { Locator } from "playwright-core";
import type { Visit } from "./support";

interface Gltf {
  accessors: { bufferView: number; byteOffset?: number; count: number }[];
  bufferViews: { byteOffset?: number }[];
  meshes: { primitives: { attributes: { POSITION: number } }[] }[];
  nodes: { name: string; mesh?: number }[];
}

/** A copy in which each vertex of one node's mesh has been moved. */
export function withMovedVertices(glb: Buffer, node: string, move: (place: number[]) => number[]): Buffer {
  const jsonEnd = 20 + glb.readUInt32LE(12);
  const gltf = JSON.parse(glb.toString("utf8", 20, jsonEnd)) as Gltf;
  const holder = gltf.nodes.find(({ name, mesh }) => name === node && mesh !== undefined);
  const mesh = gltf.meshes[holder?.mesh ?? -1];
  assert(mesh, `there is no mesh called ${node}`);
  const copy = Buffer.from(glb);
  for (const { attributes } of mesh.primitives) {
    const { bufferView = 0, byteOffset = 0, count = 0 } = gltf.accessors[attributes.POSITION] ?? {};
    const start = jsonEnd + 8 + (gltf.bufferViews[bufferView]?.byteOffset ?? 0) + byteOffset;
    for (let at = start; at < start + 12 * count; at += 12) {
      move([0, 4, 8].map((step) => glb.readFloatLE(at + step)))
        .forEach((value, axis) => copy.writeFloatLE(value, at + 4 * axis));
    }
  }
  return copy;
}

/** Of one buffer of floats. */
export function makeGlb(gltf: object, floats: number[]): Buffer {
  const data = Buffer.from(Float32Array.from(floats).buffer);
  const text = JSON.stringify({
    asset: { version: "2.0" }, buffers: [{ byteLength: data.length }],
    bufferViews: [{ buffer: 0, byteLength: data.length }], ...gltf,
  });
  const json = Buffer.from(text.padEnd(Math.ceil(text.length / 4) * 4));
  const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
  return Buffer.concat([Buffer.from("glTF"), words(2, 28 + json.length + data.length, json.length),
    Buffer.from("JSON"), json, words(data.length), Buffer.from("BIN\0"), data]);
}

/** Drops files of the visit's folder on the middle of an element. */
export async function drop(visit: Visit, target: Locator, ...names: string[]): Promise<void> {
  const files = names.map((name) => ({ name: basename(name), text: visit.read(name).toString("base64") }));
  await target.evaluate((element, given) => {
    const dataTransfer = new DataTransfer();
    for (const { name, text } of given)
      dataTransfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
    const { left, top, width, height } = element.getBoundingClientRect();
    const place = { clientX: left + width / 2, clientY: top + height / 2 };
    for (const type of ["dragover", "drop"])
      element.dispatchEvent(new DragEvent(type, { ...place, dataTransfer, bubbles: true, cancelable: true }));
  }, files);
}
