// The worker that makes thumbnails.

import { messageOf } from "../text";
import { shrink } from "./shrink";
import type { Thumbnail, ThumbnailRequest } from "./thumbnails";

const SIZE = 256;

async function draw({ data, isModel }: ThumbnailRequest): Promise<ImageBitmap | undefined> {
  return isModel ? (await import("../model/thumbnail")).drawThumbnail(data, SIZE) : shrink(data, SIZE);
}

self.onmessage = async ({ data: request }: MessageEvent<ThumbnailRequest>) => {
  const thumbnail: Thumbnail = { path: request.path };
  try {
    thumbnail.image = await draw(request);
  } catch (failure) {
    thumbnail.failure = messageOf(failure);
  }
  self.postMessage(thumbnail, { transfer: thumbnail.image ? [thumbnail.image] : [] });
};
