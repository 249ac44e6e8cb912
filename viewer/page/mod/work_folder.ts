// Follows the saves in the folder of --edits.

import { getLines, ofType, throwFirstError } from "../api";
import { messageOf } from "../text";
import type { Edit } from "./edit";
import type { Mod } from "./mod";

const PERIOD = 200;
/** An editor may still be writing, so a new version counts once it has stood for this long. */
const SETTLING = 60;

/** The names of the files that are not as `convert` wrote them, by keys that change with each save. */
async function look(): Promise<Map<string, string>> {
  const lines = await getLines("work", {});
  throwFirstError(lines);
  return new Map(ofType(lines, "touched").map(({ name, version }) => [`${version} ${name}`, name]));
}

function haveSameKeys(one: Map<string, unknown>, other: Map<string, unknown>): boolean {
  return one.size === other.size && [...one.keys()].every((key) => other.has(key));
}

export async function followWorkFolder(mod: Mod): Promise<never> {
  let edits = new Map<string, Edit>();
  let seen = new Map<string, string>();
  for (;;) {
    const start = performance.now();
    const before = seen;
    try {
      seen = await look();
      mod.setFailure("folder");
    } catch (failure) {
      mod.setFailure("folder", messageOf(failure));
    }
    const isSettled = haveSameKeys(seen, before);
    if (isSettled && !haveSameKeys(seen, edits)) {
      edits = new Map([...seen].map(([key, name]) => [key, edits.get(key) ?? { name, time: Date.now() }]));
      mod.setFolderEdits([...edits.values()]);
    }
    // However large the folder is, looking takes no more than a third of the time.
    const pause = isSettled ? Math.max(PERIOD, 2 * (performance.now() - start)) : SETTLING;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
