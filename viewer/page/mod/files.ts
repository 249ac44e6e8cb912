// Files that a route hands out.

import { ofType, type Options, type Query, streamLines } from "../api";
import { type Job, readAsBlob } from "../job";

export interface NamedFile { name: string; data: Blob }

/** Each goes into the browser's own keeping as it comes, since it may be larger than memory. */
export async function receiveFiles(route: string, query: Query, body: Options["body"],
                                   job: Job): Promise<NamedFile[]> {
  const files: Promise<NamedFile>[] = [];
  let writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
  let errorCount = 0;
  try {
    await streamLines(route, query, async (lines) => {
      errorCount += ofType(lines, "error").length;
      for (const line of lines) {
        if (line.type === "file") {
          await writer?.close();
          const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
          writer = writable.getWriter();
          files.push(readAsBlob(readable).then((data) => ({ name: line.name, data })));
        } else if (line.type === "piece") {
          await writer?.write(line.data);
        } else if (line.type === "progress") {
          job.setProgress(line.share);
        } else if (line.type === "error") {
          job.report(line);
        } else if (line.type === "fact" && line.name === "plain") {
          job.report({ type: "warning", path: "", text: `${line.value}.` });
        }
      }
    }, { body, signal: job.signal });
    await writer?.close();
  } catch (failure) {
    // If the browser ran out of room, that is the cause to tell.
    await Promise.all([...files, writer?.abort(failure)]);
    throw failure;
  }
  if (errorCount > 0)
    throw new Error("Nothing came of it.");
  return Promise.all(files);
}
