// Which pictures a model's textures show.

import { getLines, ofType, type TextureLink } from "../api";
import type { Item } from "../catalog";

const known = new WeakMap<Item, TextureLink[]>();

export async function textureLinksOf(model: Item, signal: AbortSignal): Promise<TextureLink[]> {
  signal.throwIfAborted();
  const links = known.get(model) ??
    ofType(await getLines("textures", { path: model.path }, { signal }), "texture");
  known.set(model, links);
  return links;
}
