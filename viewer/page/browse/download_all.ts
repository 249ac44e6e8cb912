// A zip of what `convert` would write of a folder or file. It is converted in shards, a few at a
// time, and the browser keeps a large zip on disk, so memory does not grow with the game.

import { makeZip } from "client-zip";
import { getLines, type Line, transport } from "../api";
import type { Item } from "../catalog";
import { type Job, readAsBlob } from "../job";
import { clamp, messageOf } from "../text";

const RECORD_NAME = "trowel.json";
const GALLERY_NAME = "index.html";
const GALLERY_DATA = /(?<=id="data">\n)[^<]*/;
const SHARD_BYTES = 4 << 20;
const SHARD_ASSETS = 200;
const MAX_SHARDS = 1 << 16;

interface ZipMember { name: string; input: Uint8Array | string }
interface RecordFile { runs: [{ outputs: { file: string }[] }] }

/** A packed file counts as the larger of itself and its members. */
function bytesIn(item: Item): number {
  return Math.max(item.entry?.size ?? 0, item.children.reduce((sum, child) => sum + bytesIn(child), 0));
}

/** A worker that crashes costs only its shard. */
async function convertShard({ path }: Item, shard: number, shards: number,
                            { signal }: Job): Promise<[number, Line[]]> {
  try {
    return [shard, await getLines("convert", { path, shard, shards }, { signal })];
  } catch (failure) {
    signal.throwIfAborted();
    return [shard, [{ type: "error", path, text: `some files are missing. ${messageOf(failure)}` }]];
  }
}

/** Gives each shard's lines as it ends. The next starts only when one has been taken. */
async function* convertShards(scope: Item, job: Job): AsyncGenerator<Line[]> {
  const assets = scope.gather((item) => Boolean(item.asset)).length;
  const needed = bytesIn(scope) / SHARD_BYTES + assets / SHARD_ASSETS;
  const shards = clamp(Math.ceil(needed), 2 * transport.parallel, MAX_SHARDS);
  const underWay = new Map<number, Promise<[number, Line[]]>>();
  for (let next = 0, done = 0; done < shards; done++) {
    for (; next < shards && underWay.size < transport.parallel; next++)
      underWay.set(next, convertShard(scope, next, shards, job));
    const [shard, lines] = await Promise.race(underWay.values());
    underWay.delete(shard);
    job.setProgress((done + 1) / shards);
    yield lines;
  }
}

function sortedBy<T>(items: T[], key: keyof T): T[] {
  return items.sort((a, b) => a[key] < b[key] ? -1 : 1);
}

/** Each shard that made files has a record of them. Two shards may skip the same file. */
function joinRecords(records: RecordFile[], reasons: Map<string, string>): string {
  const outputs = sortedBy(records.flatMap(({ runs }) => runs[0].outputs), "file");
  const skipped = sortedBy([...reasons].map(([path, reason]) => ({ path, reason })), "path");
  const [first] = records;
  return `${JSON.stringify({ ...first, runs: [{ ...first?.runs[0], outputs }], skipped }, null, 1)}\n`;
}

/** Each shard's gallery has a line for each of its files: see src/job/gallery.html. */
function joinGalleries(page: string, data: string[], reasons: Map<string, string>): string {
  const rows = data.flatMap((lines) => lines.trimEnd().split("\n").filter(Boolean))
    .map((line) => JSON.parse(line) as string[]).filter((row) => row.length > 2);
  const lines = sortedBy([...rows, ...reasons], 0)
    .map((row) => `${JSON.stringify(row).replaceAll("<", "\\u003c")}\n`);
  return page.replace(GALLERY_DATA, () => lines.join(""));
}

async function* convertAll(scope: Item, job: Job): AsyncGenerator<ZipMember> {
  const records: RecordFile[] = [];
  const reasons = new Map<string, string>();
  const galleryData: string[] = [];
  let gallery = "";
  for await (const lines of convertShards(scope, job)) {
    for (const line of lines) {
      if (line.type === "warning" || line.type === "error") {
        job.report(line);
      } else if (line.type === "skipped") {
        reasons.set(line.path, line.reason);
      } else if (line.type === "output" && line.file === RECORD_NAME) {
        records.push(JSON.parse(new TextDecoder().decode(line.data)) as RecordFile);
      } else if (line.type === "output" && line.file === GALLERY_NAME) {
        gallery = new TextDecoder().decode(line.data);
        galleryData.push(GALLERY_DATA.exec(gallery)?.[0] ?? "");
      } else if (line.type === "output") {
        yield { name: line.file, input: line.data };
      }
    }
  }
  if (records.length === 0)
    throw new Error(`No picture or model came out of ${scope.name}.`);
  yield { name: GALLERY_NAME, input: joinGalleries(gallery, galleryData, reasons) };
  yield { name: RECORD_NAME, input: joinRecords(records, reasons) };
}

export function zipAll(scope: Item, job: Job): Promise<Blob> {
  return readAsBlob(makeZip(convertAll(scope, job)));
}
