// What the page and a worker that runs the library say to each other.

/** By their paths, such as "game/MENU/WALL.TIM". */
export type GameFiles = Map<string, Blob>;

export interface Call { type: "call"; route: string; query: string; body?: string | Blob }

export type ToWorker =
  | { type: "start"; library: WebAssembly.Module }
  | { type: "files"; files: GameFiles }
  | Call
  /** A call that another worker has answered, and that this one must make too. It gets no answer. */
  | { type: "repeat"; call: Call };

export type FromWorker =
  | { type: "head"; status: number; headers: Record<string, string> }
  | { type: "part"; data: Uint8Array }
  | { type: "end"; memory: number }
  /** The worker is of no more use. */
  | { type: "crash" };
