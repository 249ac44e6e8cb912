// A model's thumbnail.

import { Model } from "./model";
import { makeRenderer, Studio } from "./studio";

const canvas = new OffscreenCanvas(1, 1);
const renderer = makeRenderer(canvas);
// Shaders go when their last material does. Holding on to a few models spares compiling them again.
const recent: Model[] = [];
const KEPT = 3;

export async function portrait(glb: ArrayBuffer, size: number): Promise<ImageBitmap | undefined> {
  if (!renderer)
    return undefined;
  const model = await Model.parse(glb);
  const studio = new Studio();
  studio.scene.add(model.root);
  studio.frame(model.bounds());
  renderer.setSize(size, size, false);
  studio.render(renderer);
  if (recent.push(model) > KEPT)
    recent.shift()?.dispose();
  return canvas.transferToImageBitmap();
}
