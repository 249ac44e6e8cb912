// The worker that makes thumbnails.

import { getBytes } from "../api";
import { messageOf } from "../text";
import type { Order, Thumbnail } from "./thumbnails";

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

async function develop({ path, isModel }: Order): Promise<ImageBitmap | undefined> {
  const { data } = await getBytes("export", { path });
  return isModel ? (await import("../model/thumbnail")).drawThumbnail(data, SIZE) : shrink(data);
}

self.onmessage = async ({ data: order }: MessageEvent<Order>) => {
  const thumbnail: Thumbnail = { path: order.path };
  try {
    thumbnail.image = await develop(order);
  } catch (failure) {
    thumbnail.failure = messageOf(failure);
  }
  self.postMessage(thumbnail, { transfer: thumbnail.image ? [thumbnail.image] : [] });
};
