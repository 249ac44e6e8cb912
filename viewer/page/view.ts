// What each tab is given to fill.

import type { Catalog, Item } from "./catalog";
import type { Command, Commands } from "./command";
import type { Job } from "./job";
import type { Mod } from "./mod/mod";

export interface Download {
  label: string;
  name: string;
  /** The file; or the work that makes it, and gives nothing if there is nothing to save. */
  data: BlobPart | ((job: Job) => Promise<Blob | undefined>);
}

/** What the buttons at the top do. */
export interface Actions {
  command?: Command;
  /** The last is the main one. */
  downloads?: Download[];
  warnings?: string[];
}

export interface ViewContext {
  readonly catalog: Catalog;
  readonly commands: Commands;
  readonly mod: Mod;
  readonly item: Item;
  readonly stage: HTMLElement;
  readonly panel: HTMLElement;
  /** Ends the view. */
  readonly signal: AbortSignal;
  /** The item's figures, by name. */
  readonly facts: Promise<Map<string, string>>;
  setActions(setActions: Actions): void;
}

/** A failure takes the view's place on the stage. */
export type View = (context: ViewContext) => Promise<void> | void;
