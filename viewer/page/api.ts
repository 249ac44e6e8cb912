// The server's routes, as docs/viewer.md describes them.

export type Kind = "folder" | "file" | "picture" | "model";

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
export interface Find {
  type: "find";
  path: string;
  kind: Kind;
  offset: number;
  size: number;
  reading: string;
  confidence: number;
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
export type Line =
  | Entry | Message | Field | Find | Reading
  | { type: "fact"; name: string; value: string }
  | { type: "progress"; share: number }
  | { type: "about"; version: string; input: string }
  | { type: "pixel_kind"; name: string; bits: number }
  | { type: "option"; text: string };

export type Query = Record<string, string | number>;

/** A `body` is a recipe to try. */
export type Options = Pick<RequestInit, "signal" | "body">;

export interface Bytes { data: ArrayBuffer; warnings: string[] }

/** Tells a lost connection in our words, since a browser says only "network error". */
async function received<T>(transfer: Promise<T>, { signal }: Options): Promise<T> {
  try {
    return await transfer;
  } catch {
    throw new Error("Trowel does not answer. Start “trowel view” again, and open its new address.");
  } finally {
    signal?.throwIfAborted();
  }
}

function request(route: string, query: Query, options: Options): Promise<Response> {
  const texts = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return received(fetch(`api/${route}?${new URLSearchParams(texts).toString()}`,
    { ...options, method: options.body ? "POST" : "GET" }), options);
}

function parseLines(text: string): Line[] {
  return text.split("\n").filter((line) => line).map((line) => JSON.parse(line) as Line);
}

export function ofType<T extends Line["type"]>(lines: Line[], type: T): (Line & { type: T })[] {
  return lines.filter((line): line is Line & { type: T } => line.type === type);
}

/** Hands over the lines in batches, as they arrive. The library's failures are among them. */
export async function streamLines(route: string, query: Query, take: (lines: Line[]) => void,
                                  options: Options = {}): Promise<void> {
  const response = await request(route, query, options);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const part = await received(reader.read(), options);
    if (part.done)
      return;
    const text = rest + part.value;
    const end = text.lastIndexOf("\n") + 1;
    rest = text.slice(end);
    take(parseLines(text.slice(0, end)));
  }
}

export async function getLines(route: string, query: Query, options: Options = {}): Promise<Line[]> {
  const batches: Line[][] = [];
  await streamLines(route, query, (lines) => batches.push(lines), options);
  return batches.flat();
}

export async function getBytes(route: string, query: Query, options: Options = {}): Promise<Bytes> {
  const response = await request(route, query, options);
  if (!response.ok)
    throw new Error(ofType(parseLines(await response.text()), "error")[0]?.text);
  const notes = parseLines(decodeURIComponent(response.headers.get("Trowel-Warnings") ?? ""));
  const data = await received(response.arrayBuffer(), options);
  return { data, warnings: (notes as Message[]).map((note) => note.text) };
}
