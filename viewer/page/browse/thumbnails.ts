// Thumbnails for the cells in sight. A worker makes them, so that scrolling never waits.

import { getBytes, transport } from "../api";
import type { Item } from "../catalog";
import type { Mod } from "../mod/mod";
import { messageOf } from "../text";

export interface ThumbnailRequest { path: string; data: ArrayBuffer; isModel: boolean }
/** With neither an image nor a failure, the browser cannot draw it. */
export interface Thumbnail { path: string; image?: ImageBitmap; failure?: string; isReplaced?: boolean }

const KEPT = 600;

let worker: Worker;
let mod: Mod;
const made = new Map<string, Thumbnail>(); // the last used comes last
/** Paths whose thumbnails show the mod as it is now. The others stay on show until they are made again. */
const current = new Set<string>();
const underWay = new Set<string>();
let wanted: Item[] = [];
let deliver: (item: Item, thumbnail: Thumbnail) => void;

async function make({ path, asset }: Item): Promise<void> {
  underWay.add(path);
  current.add(path);
  try {
    const { data } = await mod.export(path) ?? await getBytes("export", { path });
    worker.postMessage({ path, data, isModel: asset?.kind === "model" } satisfies ThumbnailRequest, [data]);
  } catch (failure) {
    receive({ path, failure: messageOf(failure) });
  }
}

function makeMore(): void {
  for (const item of wanted) {
    if (underWay.size < transport.parallel && !current.has(item.path) && !underWay.has(item.path))
      void make(item);
  }
}

function hand(item: Item, thumbnail: Thumbnail): void {
  thumbnail.isReplaced ??= mod.editsOf(item).some((edit) => mod.verdictOn(edit)?.changes.length);
  deliver(item, thumbnail);
}

function receive(thumbnail: Thumbnail): void {
  underWay.delete(thumbnail.path);
  made.get(thumbnail.path)?.image?.close();
  made.delete(thumbnail.path);
  made.set(thumbnail.path, thumbnail);
  for (const [path, oldest] of made) {
    if (made.size <= Math.max(KEPT, 2 * wanted.length))
      break;
    oldest.image?.close();
    made.delete(path);
    current.delete(path);
  }
  const item = wanted.find((each) => each.path === thumbnail.path);
  if (item)
    hand(item, thumbnail);
  makeMore();
}

export function startThumbnails(started: Worker, shown: Mod): void {
  [worker, mod] = [started, shown];
  mod.addEventListener("draft", () => {
    current.clear();
    makeMore();
  });
  worker.onmessage = ({ data }: MessageEvent<Thumbnail>) => { receive(data); };
}

/** Replaces what was wanted before. Thumbnails that exist are delivered at once. */
export function wantThumbnails(items: Item[], take: typeof deliver): void {
  wanted = items.filter((item) => item.asset);
  deliver = take;
  for (const item of wanted) {
    const thumbnail = made.get(item.path);
    if (thumbnail) {
      made.delete(item.path);
      made.set(item.path, thumbnail);
      hand(item, thumbnail);
    }
  }
  makeMore();
}
