// trowel.html: the viewer in one file, with the library as WebAssembly.

import { startViewer } from "../app";
import type { Host } from "../host";
import { embedded, embeddedScript } from "./embedded";
import { LOOSE_FOLDER } from "./game_files";
import { gamePicker, pathField } from "./picker";
import { WorkerPool } from "./worker_pool";

async function compileLibrary(): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(await (await embedded("library.wasm")).arrayBuffer());
  } catch (cause) {
    throw new Error("It needs a browser from 2024 or later, with WebAssembly switched on.", { cause });
  }
}

async function makeHost(): Promise<Host> {
  const [library, libraryScript, thumbnailScript] = await Promise.all([
    compileLibrary(), embeddedScript("library_worker.js"), embeddedScript("thumbnail_worker.js")]);
  const pool = new WorkerPool(libraryScript, library);
  return {
    transport: pool,
    system: navigator.userAgent.includes("Windows") ? "windows" : "posix",
    inputOnDisk: (input) => input === LOOSE_FOLDER ? "." : input,
    startThumbnailWorker: () => new Worker(thumbnailScript),
    gamePicker: (open, showFailure) => gamePicker(pool, open, showFailure),
    pathField,
  };
}

startViewer(makeHost());
