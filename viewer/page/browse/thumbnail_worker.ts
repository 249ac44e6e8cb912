// The worker that makes thumbnails.

import { messageOf } from "../text";
import type { Thumbnail, ThumbnailRequest } from "./thumbnails";

const SIZE = 256;

async function shrink(png: ArrayBuffer): Promise<ImageBitmap> {
  const whole = await createImageBitmap(new Blob([png]));
  const scale = SIZE / Math.max(whole.width, whole.height);
  if (scale >= 1)
    return whole;
  const small = await createImageBitmap(whole, {
    resizeWidth: Math.ceil(whole.width * scale),
    resizeHeight: Math.ceil(whole.height * scale),
    resizeQuality: "medium",
  });
  whole.close();
  return small;
}

async function draw({ data, isModel }: ThumbnailRequest): Promise<ImageBitmap | undefined> {
  return isModel ? (await import("../model/thumbnail")).drawThumbnail(data, SIZE) : shrink(data);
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
