/** However often the result is called, `work` never overlaps itself, and runs after the last call. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let isQueued = false;
  return () => {
    if (!isQueued) {
      last = last.then(() => {
        isQueued = false;
        return work();
      });
    }
    isQueued = true;
    return last;
  };
}
