// Long work, in a corner of the page with its progress and Cancel. It goes on while the user browses.

import type { Message } from "./api";
import { button, fill, h } from "./dom";
import { icon } from "./icons";
import { messageOf } from "./text";

export interface Job {
  readonly signal: AbortSignal;
  setProgress(share: number): void;
  /** Messages stay on show when the work is done. One that comes twice is shown once. */
  report(message: Message): void;
}

const MAX_MESSAGES = 200;
const CHUNK_SIZE = 1 << 20;

const corner = h("div", "jobs");

function messageRow({ type, path, text }: Message): HTMLElement {
  return h("p", { className: "warning", role: type === "error" ? "alert" : null },
    icon("failed"), path ? `${path}: ${text}` : text);
}

/** Each chunk of a Blob is a trip to another process, so they are made few. */
function inLargeChunks(): TransformStream<Uint8Array, Uint8Array> {
  let chunk = new Uint8Array(CHUNK_SIZE);
  let size = 0;
  return new TransformStream({
    transform(part, out) {
      for (let rest = part; rest.length > 0;) {
        const taken = rest.subarray(0, CHUNK_SIZE - size);
        chunk.set(taken, size);
        size += taken.length;
        rest = rest.subarray(taken.length);
        if (size === CHUNK_SIZE) {
          out.enqueue(chunk);
          [chunk, size] = [new Uint8Array(CHUNK_SIZE), 0];
        }
      }
    },
    flush(out) { out.enqueue(chunk.subarray(0, size)); },
  });
}

/** The browser keeps a large one on disk. Unlike `Response.blob`, this fails with the stream's own error. */
export async function readAsBlob(stream: ReadableStream<Uint8Array>): Promise<Blob> {
  const { readable, writable } = inLargeChunks();
  const [piped, blob] = await Promise.allSettled([stream.pipeTo(writable), new Response(readable).blob()]);
  if (piped.status === "rejected" && piped.reason instanceof Error)
    throw piped.reason;
  if (blob.status === "rejected")
    throw new Error("The browser has no room for a file as large as this. Try a smaller folder.");
  return blob.value;
}

/** Gives nothing if the work fails or is cancelled. */
export async function runJob<T>(title: string, work: (job: Job) => Promise<T>): Promise<T | undefined> {
  const stop = new AbortController();
  const close = (): void => {
    stop.abort();
    card.remove();
  };
  const closer = button("Cancel", close);
  const progress = h("progress", { ariaLabel: title, value: 0 });
  const outcome = h("p", "hint");
  const list = h("div", "messages");
  const card = h("div", "job", h("div", "row", h("span", "name", title), closer), progress, list);
  document.body.appendChild(corner).append(card);

  const seen = new Set<string>();
  const more = h("p", "hint");
  const report = (message: Message): void => {
    const key = JSON.stringify(message);
    if (seen.has(key))
      return;
    seen.add(key);
    // No number of warnings hides an error.
    if (message.type === "error" && list.querySelectorAll("[role=alert]").length < MAX_MESSAGES)
      list.insertBefore(messageRow(message), list.querySelector(":scope > :not([role=alert])"));
    else if (seen.size <= MAX_MESSAGES)
      list.append(messageRow(message));
    else
      list.appendChild(more).textContent = "There are more. “trowel check” reports them all.";
  };
  const setProgress = (share: number): void => { progress.value = share; };
  try {
    const result = await work({ signal: stop.signal, report, setProgress });
    outcome.textContent = "Done, with these messages:";
    return stop.signal.aborted ? undefined : result;
  } catch (failure) {
    outcome.textContent = "It could not be done:";
    report({ type: "error", path: "", text: messageOf(failure) });
    return undefined;
  } finally {
    progress.replaceWith(outcome);
    fill(closer, "Close");
    stop.abort();
    if (seen.size === 0)
      card.remove();
  }
}
