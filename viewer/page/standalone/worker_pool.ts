// Carries requests to workers that run the library. A page that is opened from disk can share no
// memory, so each worker has a session of its own, and is told all that has changed the others'.

import type { Options, Transport } from "../api";
import { clamp } from "../text";
import type { Call, FromWorker, GameFiles, ToWorker } from "./messages";

/** Routes after which a session answers differently. Every worker repeats them, in order. */
const CHANGING_ROUTES = ["open", "close"];
/** Beside one job's: for the search in the background, and for a click. */
const SPARE_WORKERS = 2;
/** A busy worker hears nothing, and ending it loses what it has scanned. So it may first finish. */
const CANCEL_DELAY = 1000;
/** WebAssembly never gives memory back, so a worker that has grown this large is ended when idle. */
const LARGE_MEMORY = 384 << 20;
const IDLE_DELAY = 10_000;

/** Each worker would unpack a copy of its own into memory. */
function isLargeArchive([path, { size }]: [string, Blob]): boolean {
  return /\.(7z|rar)(\.\d+)?$/i.test(path) && size > LARGE_MEMORY / 8;
}

/** A draft takes long to make, so one worker is set aside to make it and to answer for it. */
function needsDraft({ route, query }: Call): boolean {
  return route === "name" || new URLSearchParams(query).has("draft");
}

/** One call, and its answer as `fetch` would give it. */
class Exchange {
  readonly response: Promise<Response>;
  /** Aborts when the answer is whole, or has failed. */
  readonly over = new AbortController();
  status = 0;
  private resolve!: (response: Response) => void;
  private reject!: (reason: unknown) => void;
  private body?: ReadableStreamDefaultController<Uint8Array>;

  constructor(readonly call: Call) {
    this.response = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
  }

  receive(message: FromWorker): void {
    if (message.type === "head")
      this.status = message.status;
    if (this.over.signal.aborted)
      return;
    if (message.type === "head") {
      const stream = new ReadableStream<Uint8Array>({ start: (body) => { this.body = body; } });
      this.resolve(new Response(stream, message));
    } else if (message.type === "part") {
      this.body?.enqueue(message.data);
    } else {
      this.over.abort();
      this.body?.close();
    }
  }

  fail(): void {
    this.over.abort();
    const failure = new Error("the answer was cut short");
    this.reject(failure);
    this.body?.error(failure);
  }
}

interface Runner {
  readonly worker: Worker;
  /** How much of the pool's history it has been sent. */
  told: number;
  exchange?: Exchange;
  holdsDraft?: boolean;
  /** Ends it. */
  timer?: number;
}

export class WorkerPool implements Transport {
  readonly parallel = clamp(navigator.hardwareConcurrency, 1, 6);
  readonly lostText = "The work stopped, perhaps for want of memory. The trowel program can use more.";
  /** The one that was used last comes first, as its caches are the most likely to help. */
  private runners: Runner[] = [];
  private waiting: Exchange[] = [];
  private history: ToWorker[] = [];
  private hasLargeArchive = false;

  constructor(private readonly script: string, private readonly library: WebAssembly.Module) {}

  /** These are the whole disk from now on. */
  setFiles(files: GameFiles): void {
    this.hasLargeArchive = [...files].some(isLargeArchive);
    for (const runner of this.runners.filter(({ told }) => told > 0 || this.hasLargeArchive))
      this.end(runner);
    this.history = [{ type: "files", files }];
  }

  /** Starts workers ahead of need, while the user has yet to choose a game. */
  warmUp(): void {
    while (this.runners.length <= this.parallel)
      this.start();
  }

  send(route: string, query: string, { signal, body }: Options): Promise<Response> {
    const exchange = new Exchange({ type: "call", route, query, body });
    if (signal?.aborted) {
      exchange.fail();
    } else {
      this.cancelOn(signal, exchange);
      this.waiting.push(exchange);
      this.dispatch();
    }
    return exchange.response;
  }

  private cancelOn(signal: AbortSignal | undefined, exchange: Exchange): void {
    signal?.addEventListener("abort", () => {
      exchange.fail();
      this.waiting = this.waiting.filter((each) => each !== exchange);
      const runner = this.runners.find((each) => each.exchange === exchange);
      if (runner)
        this.endAfter(runner, CANCEL_DELAY);
    }, { signal: exchange.over.signal });
  }

  private dispatch(): void {
    this.waiting = this.waiting.filter((exchange) => {
      const runner = needsDraft(exchange.call) ? this.draftRunner() : this.freeRunner();
      if (!runner || runner.exchange)
        return true;
      clearTimeout(runner.timer);
      runner.exchange = exchange;
      for (const message of [...this.history.slice(runner.told), exchange.call])
        runner.worker.postMessage(message);
      runner.told = this.history.length;
      return false;
    });
  }

  private freeRunner(): Runner | undefined {
    const others = this.runners.filter(({ holdsDraft }) => !holdsDraft);
    const hasRoom = others.length < (this.hasLargeArchive ? 0 : this.parallel) + SPARE_WORKERS;
    return others.find(({ exchange }) => !exchange) ?? (hasRoom ? this.start() : undefined);
  }

  private draftRunner(): Runner {
    return this.runners.find(({ holdsDraft }) => holdsDraft) ??
      Object.assign(this.freeRunner() ?? this.start(), { holdsDraft: true });
  }

  private start(): Runner {
    const runner: Runner = { worker: new Worker(this.script), told: 0 };
    runner.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => { this.receive(runner, data); };
    runner.worker.onerror = () => { this.end(runner); };
    runner.worker.postMessage({ type: "start", library: this.library } satisfies ToWorker);
    this.runners.push(runner);
    return runner;
  }

  private receive(runner: Runner, message: FromWorker): void {
    const { exchange } = runner;
    if (message.type === "crash" || !exchange) {
      this.end(runner);
      return;
    }
    exchange.receive(message);
    if (message.type !== "end")
      return;
    if (exchange.status === 200 && CHANGING_ROUTES.includes(exchange.call.route)) {
      runner.told += Number(runner.told === this.history.length);
      this.history.push({ type: "repeat", call: exchange.call });
    }
    runner.exchange = undefined;
    clearTimeout(runner.timer);
    if (message.memory > LARGE_MEMORY && !this.hasLargeArchive && !runner.holdsDraft)
      this.endAfter(runner, IDLE_DELAY);
    this.runners = [runner, ...this.runners.filter((each) => each !== runner)];
    this.dispatch();
  }

  private endAfter(runner: Runner, delay: number): void {
    runner.timer = window.setTimeout(() => { this.end(runner); }, delay);
  }

  private end(runner: Runner): void {
    runner.worker.terminate();
    runner.exchange?.fail();
    runner.exchange = undefined;
    this.runners = this.runners.filter((each) => each !== runner);
    this.dispatch();
  }
}
