// The library as Emscripten builds it, with the functions of viewer/worker/main.c.

declare module "trowel-library" {
  type Pointer = number;

  export interface Library {
    /** Is replaced when memory grows. */
    readonly HEAPU8: Uint8Array;
    UTF8ToString(text: Pointer): string;
    addFunction(callback: (...values: number[]) => unknown, signature: string): Pointer;
    _malloc(size: number): Pointer;
    _free(memory: Pointer): void;
    _worker_connect(read: Pointer, sendHead: Pointer, sendPart: Pointer): number;
    _worker_add_file(path: Pointer, number: number, size: number): number;
    _worker_serve(route: Pointer, query: Pointer, body: Pointer, bodySize: number): number;
  }

  export default function createLibrary(hooks: {
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object;
  }): Promise<Library>;
}
