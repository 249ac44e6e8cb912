// A model's thumbnail.

import { Model } from "./model";
import { makeRenderer, Studio } from "./studio";

const canvas = new OffscreenCanvas(1, 1);
const renderer = makeRenderer(canvas);

export async function portrait(glb: ArrayBuffer, size: number): Promise<ImageBitmap | undefined> {
  if (!renderer)
    return undefined;
  const model = await Model.parse(glb);
  const studio = new Studio();
  studio.scene.add(model.root);
  studio.frame(model.outline());
  renderer.setSize(size, size, false);
  studio.render(renderer);
  model.dispose();
  return canvas.transferToImageBitmap();
}
