// A model's thumbnail.

import { Model } from "./model";
import { makeRenderer, LitScene } from "./lit_scene";

const canvas = new OffscreenCanvas(1, 1);
const renderer = makeRenderer(canvas);

export async function drawThumbnail(glb: ArrayBuffer, size: number): Promise<ImageBitmap | undefined> {
  if (!renderer)
    return undefined;
  const model = await Model.parse(glb);
  const lit = new LitScene();
  lit.scene.add(model.root);
  lit.frame(model.outline());
  renderer.setSize(size, size, false);
  lit.render(renderer);
  model.dispose();
  return canvas.transferToImageBitmap();
}
