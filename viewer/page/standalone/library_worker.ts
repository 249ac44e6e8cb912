// A worker with its own copy of the library. It answers one call at a time.

import createLibrary, { type Library } from "trowel-library";
import { BlockReader, readBlob } from "./file_reader";
import type { Call, FromWorker, GameFiles, ToWorker } from "./messages";

const encoder = new TextEncoder();

let library: Library;
let files = new BlockReader([]);
let isAnswering = false;

function send(message: FromWorker, ...transfer: Transferable[]): void {
  if (isAnswering)
    self.postMessage(message, { transfer });
}

function check(result: number): number {
  if (!result)
    throw new Error("out of memory");
  return result;
}

/** With a NUL after it. The caller frees it. */
function copyIn(data: Uint8Array | string): number {
  const bytes = typeof data === "string" ? encoder.encode(data) : data;
  const pointer = check(library._malloc(bytes.length + 1));
  library.HEAPU8.set(bytes, pointer);
  library.HEAPU8[pointer + bytes.length] = 0;
  return pointer;
}

function read(number: number, offset: number, out: number, size: number): boolean {
  return files.read(number, offset, library.HEAPU8.subarray(out, out + size));
}

function sendHead(status: number, type: number, warnings: number): void {
  const headers = {
    "Content-Type": library.UTF8ToString(type), "Trowel-Warnings": library.UTF8ToString(warnings),
  };
  send({ type: "head", status, headers });
}

function sendPart(pointer: number, size: number): void {
  const data = library.HEAPU8.slice(pointer, pointer + size);
  send({ type: "part", data }, data.buffer);
}

function start(module: WebAssembly.Module): Promise<void> {
  return new Promise((resolve, reject) => {
    createLibrary({
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(module, imports).then(done, reject);
        return {};
      },
    }).then((created) => {
      library = created;
      check(library._worker_connect(library.addFunction(read, "iidii"), library.addFunction(sendHead, "viii"),
        library.addFunction(sendPart, "vii")));
    }).then(resolve, reject);
  });
}

function addFiles(given: GameFiles): void {
  const sorted = [...given].sort(([a], [b]) => a < b ? -1 : 1); // as they will be read
  files = new BlockReader(sorted.map(([, file]) => file));
  sorted.forEach(([path, { size }], number) => {
    const text = copyIn(path);
    check(library._worker_add_file(text, number, size));
    library._free(text);
  });
}

function serve({ route, query, body }: Call): void {
  const bytes = body instanceof Blob ? readBlob(body) : encoder.encode(body);
  const pointers = [copyIn(route), copyIn(query), body === undefined ? 0 : copyIn(bytes)] as const;
  check(library._worker_serve(...pointers, bytes.length));
  for (const pointer of pointers)
    library._free(pointer);
  send({ type: "end", memory: library.HEAPU8.length });
}

async function handle(message: ToWorker): Promise<void> {
  isAnswering = message.type === "call";
  if (message.type === "start")
    await start(message.library);
  else if (message.type === "files")
    addFiles(message.files);
  else
    serve(message.type === "call" ? message : message.call);
}

// Messages wait their turn behind the start. After a crash none is handled.
let turn = Promise.resolve();
self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  turn = turn.then(() => handle(data));
  turn.catch(() => { self.postMessage({ type: "crash" } satisfies FromWorker); });
};
