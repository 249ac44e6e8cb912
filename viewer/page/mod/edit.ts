// An edited file, and what Trowel says of it.

import type { Change } from "../api";
import type { Item } from "../catalog";

export interface Edit {
  /** As it would be called in a work folder: "game.cue/MENU/WALL.TIM.png". */
  readonly name: string;
  /** A file of the work folder has none, since the server reads it. */
  readonly data?: Blob;
  /** When the page got it, in milliseconds since 1970. */
  readonly time: number;
}

export interface Verdict {
  changes: Change[];
  refusals: string[];
  warnings: string[];
}

/** Names match in any letter case. */
export function keyOf({ name }: Pick<Edit, "name">): string {
  return name.toLowerCase();
}

export function kindOf({ name }: Pick<Edit, "name">): "picture" | "model" | "file" {
  return /\.png$/i.test(name) ? "picture" : /\.(glb|gltf)$/i.test(name) ? "model" : "file";
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The path that its name stands for. A name that is only near an asset's stands for none. */
export function namedPath({ name }: Pick<Edit, "name">): string {
  return name.replace(/(\.palette\d+)?\.png$|\.(glb|gltf|tmx)$/i, "");
}

/** The asset or member that it goes into. */
export function pathOf(edit: Edit, verdict?: Verdict): string {
  return verdict?.changes.find(({ kind }) => kind === kindOf(edit))?.path ?? namedPath(edit);
}

export function goesInto({ path, asset }: Item, edit: Edit, verdict?: Verdict): boolean {
  return namedPath(edit).toLowerCase() === path.toLowerCase() ||
    Boolean(verdict?.changes.some((change) => change.path === path || change.path === asset?.path));
}
