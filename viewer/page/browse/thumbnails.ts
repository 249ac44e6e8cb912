// Thumbnails for the cells in sight. A worker makes them, so that scrolling never waits.

import type { Item } from "../catalog";

export interface Order { path: string; isModel: boolean }
/** With neither an image nor a failure, the browser cannot draw it. */
export interface Thumbnail { path: string; image?: ImageBitmap; failure?: string }

// A browser makes six connections to one server, and a click must find one free.
const AT_ONCE = 3;
const KEPT = 600;

const worker = new Worker("thumbnail_worker.js", { type: "module" });
const made = new Map<string, Thumbnail>(); // the last used comes last
const ordered = new Set<string>();
let wanted: Item[] = [];
let deliver: (item: Item, thumbnail: Thumbnail) => void;

function orderMore(): void {
  for (const item of wanted) {
    if (ordered.size < AT_ONCE && !made.has(item.path) && !ordered.has(item.path)) {
      ordered.add(item.path);
      worker.postMessage({ path: item.path, isModel: item.asset?.kind === "model" } satisfies Order);
    }
  }
}

worker.onmessage = ({ data: thumbnail }: MessageEvent<Thumbnail>) => {
  ordered.delete(thumbnail.path);
  made.set(thumbnail.path, thumbnail);
  for (const [path, oldest] of made) {
    if (made.size <= Math.max(KEPT, 2 * wanted.length))
      break;
    oldest.image?.close();
    made.delete(path);
  }
  const item = wanted.find((each) => each.path === thumbnail.path);
  if (item)
    deliver(item, thumbnail);
  orderMore();
};

/** Replaces all earlier wishes. Thumbnails that exist are delivered at once. */
export function wantThumbnails(items: Item[], take: typeof deliver): void {
  wanted = items.filter((item) => item.asset);
  deliver = take;
  for (const item of wanted) {
    const thumbnail = made.get(item.path);
    if (thumbnail) {
      made.delete(item.path);
      made.set(item.path, thumbnail);
      deliver(item, thumbnail);
    }
  }
  orderMore();
}
