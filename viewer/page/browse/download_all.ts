// A zip of what `convert` would write of a folder or file. It is converted in shards, a few at a
// time, and the browser keeps a large zip on disk, so memory does not grow with the game.

import { makeZip } from "client-zip";
import { getLines, type Line, transport } from "../api";
import type { Item } from "../catalog";
import { type Job, readAsBlob } from "../job";
import { clamp } from "../text";

const RECORD_NAME = "trowel.json";
const SHARD_BYTES = 4 << 20;
const SHARD_ASSETS = 200;
const MAX_SHARDS = 1 << 16;

interface ZipMember { name: string; input: Uint8Array | string }
interface RecordFile { runs: [{ outputs: { file: string }[] }] }

/** A packed file counts as the larger of itself and its members. */
function bytesIn(item: Item): number {
  return Math.max(item.entry?.size ?? 0, item.children.reduce((sum, child) => sum + bytesIn(child), 0));
}

/** Gives each shard's lines as it ends. The next starts only when one has been taken. */
async function* convertShards(scope: Item, job: Job): AsyncGenerator<Line[]> {
  const assets = scope.gather((item) => Boolean(item.asset)).length;
  const needed = bytesIn(scope) / SHARD_BYTES + assets / SHARD_ASSETS;
  const shards = clamp(Math.ceil(needed), 2 * transport.parallel, MAX_SHARDS);
  const underWay = new Map<number, Promise<[number, Line[]]>>();
  for (let next = 0, done = 0; done < shards; done++) {
    for (; next < shards && underWay.size < transport.parallel; next++) {
      const shard = next;
      underWay.set(shard, getLines("convert", { path: scope.path, shard, shards }, { signal: job.signal })
        .then((lines) => [shard, lines]));
    }
    const [shard, lines] = await Promise.race(underWay.values());
    underWay.delete(shard);
    job.setProgress((done + 1) / shards);
    yield lines;
  }
}

/** Each shard has a record of its own files. */
function joinRecords(records: RecordFile[]): string {
  const outputs = records.flatMap(({ runs }) => runs[0].outputs).sort((a, b) => a.file < b.file ? -1 : 1);
  return `${JSON.stringify({ ...records[0], runs: [{ ...records[0]?.runs[0], outputs }] }, null, 1)}\n`;
}

async function* convertAll(scope: Item, job: Job): AsyncGenerator<ZipMember> {
  const records: RecordFile[] = [];
  for await (const lines of convertShards(scope, job)) {
    for (const line of lines) {
      if (line.type === "warning" || line.type === "error")
        job.report(line);
      else if (line.type === "output" && line.kind === "file")
        records.push(JSON.parse(new TextDecoder().decode(line.data)) as RecordFile);
      else if (line.type === "output")
        yield { name: line.file, input: line.data };
    }
  }
  if (records.length === 0)
    throw new Error(`No picture or model came out of ${scope.name}.`);
  yield { name: RECORD_NAME, input: joinRecords(records) };
}

export function zipAll(scope: Item, job: Job): Promise<Blob> {
  return readAsBlob(makeZip(convertAll(scope, job)));
}
