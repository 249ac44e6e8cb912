// The routes, as docs/viewer.md describes them.

export type Kind = "folder" | "file" | "picture" | "model";

export type System = "posix" | "windows";

export interface Entry {
  type: "entry";
  path: string;
  name: string;
  kind: Kind;
  format: string | null;
  part_of: string | null;
  size: number;
  width: number;
  height: number;
}
export interface Message { type: "warning" | "error"; path: string; text: string }
export interface Field { type: "field"; offset: number; size: number; name: string; value: string }
/** Batches of a scanned mesh that wear one picture. */
export interface Part {
  at: number;
  node: string;
  picture: string | null;
  in: string | null;
  uv_scale: [number, number];
}
export interface Find {
  type: "find";
  path: string;
  kind: Kind;
  offset: number;
  size: number;
  reading: string;
  confidence: number;
  parts?: Part[];
}
/** A member of a recipe's `layouts`. */
export interface Layout { layout: string; up?: "y" | "z"; readings: unknown }
export interface Reading {
  type: "reading";
  path: string;
  layout: string;
  text: string;
  item: Layout;
  confidence: number;
  chosen: boolean;
}
export interface About { type: "about"; version: string; input: string; can_open: boolean; system: System }
export interface DiskItem {
  type: "folder" | "item" | "place";
  path: string;
  name: string;
  kind: "folder" | "file";
  size: number;
}
export interface Output { type: "output"; file: string; kind: Kind; size: number; data: Uint8Array }
/** Part of the `file` that came last. */
export interface Piece { type: "piece"; size: number; data: Uint8Array<ArrayBuffer> }
export interface Change { type: "change"; file: string; path: string; kind: Kind; text: string }
export interface TextureLink { type: "texture"; name: string; path: string | null }
export type Line =
  | About | Change | DiskItem | Entry | Message | Field | Find | Output | Piece | Reading | TextureLink
  | { type: "file"; name: string; size: number }
  | { type: "name"; file: string }
  | { type: "touched"; name: string; version: string }
  | { type: "skipped"; path: string; reason: string }
  | { type: "format"; name: string; read: boolean }
  | { type: "fact"; name: string; value: string }
  | { type: "progress"; share: number }
  | { type: "pixel_kind"; name: string; bits: number }
  | { type: "option"; text: string };

export type Query = Record<string, string | number>;

/** A `body` makes it a POST. It is files for a route that takes them, or else a recipe to try. */
export interface Options { signal?: AbortSignal; body?: string | Blob }

export interface Bytes { data: ArrayBuffer; warnings: string[] }

/** Carries requests to the routes: over HTTP, or to workers that run the library. */
export interface Transport {
  /** As `fetch`: the answer streams, and the signal cancels the work. */
  send(route: string, query: string, options: Options): Promise<Response>;
  /** How many requests of one job are worth having under way. It leaves room for a click. */
  readonly parallel: number;
  /** What to tell the user when an answer does not come, or is cut short. */
  readonly lostText: string;
}

/** A request that was answered with nothing but a failure. */
export class RouteError extends Error {
  constructor(text: string, readonly status: number) {
    super(text);
  }
}

const NEW_LINE = 10;

export let transport: Transport;

export function useTransport(chosen: Transport): void {
  transport = chosen;
}

/** A browser says no more than "network error". */
async function received<T>(transfer: Promise<T>, { signal }: Options): Promise<T> {
  try {
    return await transfer;
  } catch (cause) {
    throw new Error(transport.lostText, { cause });
  } finally {
    signal?.throwIfAborted();
  }
}

function request(route: string, query: Query, options: Options): Promise<Response> {
  const texts = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return received(transport.send(route, new URLSearchParams(texts).toString(), options), options);
}

/** Takes an answer in pieces of any size. The bytes after an `output` or a `piece` line become its `data`. */
class LineParser {
  private readonly decoder = new TextDecoder();
  private text = "";
  private output?: Output | Piece;
  private filled = 0;

  /** Gives the lines that this piece completes. */
  take(piece: Uint8Array): Line[] {
    const lines: Line[] = [];
    while (piece.length > 0) {
      piece = piece.subarray(this.output ? this.takeData(piece, this.output) : this.takeText(piece, lines));
      if (this.output?.size === this.filled) {
        lines.push(this.output);
        this.output = undefined;
      }
    }
    return lines;
  }

  // This and the next give how many bytes they took.
  private takeData(piece: Uint8Array, { data }: Output | Piece): number {
    const part = piece.subarray(0, data.length - this.filled);
    data.set(part, this.filled);
    this.filled += part.length;
    return part.length;
  }

  private takeText(piece: Uint8Array, lines: Line[]): number {
    const end = piece.indexOf(NEW_LINE) + 1;
    this.text += this.decoder.decode(end ? piece.subarray(0, end) : piece, { stream: !end });
    if (!end)
      return piece.length;
    const line = JSON.parse(this.text) as Line;
    this.text = "";
    this.filled = 0;
    if (line.type === "output" || line.type === "piece")
      this.output = { ...line, data: new Uint8Array(line.size) };
    else
      lines.push(line);
    return end;
  }
}

export function ofType<T extends Line["type"]>(lines: Line[], type: T): (Line & { type: T })[] {
  return lines.filter((line): line is Line & { type: T } => line.type === type);
}

export function throwFirstError(lines: Line[]): void {
  const [error] = ofType(lines, "error");
  if (error)
    throw new Error(error.text);
}

/** Hands over the lines in batches, as fast as `take` takes them. The library's failures are among them. */
export async function streamLines(route: string, query: Query, take: (lines: Line[]) => unknown,
                                  options: Options = {}): Promise<void> {
  const reader = (await request(route, query, options)).body?.getReader();
  const parser = new LineParser();
  while (reader) {
    const { done, value } = await received(reader.read(), options);
    if (done)
      return;
    await take(parser.take(value));
  }
}

export async function getLines(route: string, query: Query, options: Options = {}): Promise<Line[]> {
  const batches: Line[][] = [];
  await streamLines(route, query, (lines) => batches.push(lines), options);
  return batches.flat();
}

export async function getBytes(route: string, query: Query, options: Options = {}): Promise<Bytes> {
  const response = await request(route, query, options);
  const data = await received(response.arrayBuffer(), options);
  if (!response.ok) {
    const [error] = ofType(new LineParser().take(new Uint8Array(data)), "error");
    throw new RouteError(error?.text ?? transport.lostText, response.status);
  }
  const notes = decodeURIComponent(response.headers.get("Trowel-Warnings") ?? "").split("\n");
  return { data, warnings: notes.filter((note) => note).map((note) => (JSON.parse(note) as Message).text) };
}
