// What each tab is given to fill.

import type { Catalog, Item } from "./catalog";
import type { Commands } from "./command";

export interface Download { label: string; name: string; data: BlobPart }

/** What the buttons at the top do. */
export interface Actions {
  command?: string;
  /** The last is the main one. */
  downloads?: Download[];
  warnings?: string[];
}

export interface ViewContext {
  readonly catalog: Catalog;
  readonly commands: Commands;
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
