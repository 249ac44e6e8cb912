// What differs between the viewer that `trowel view` serves and the single file, trowel.html.

import type { System, Transport } from "./api";

/** Opens a game with the options on the start page. If that fails, the page says why. */
export type OpenGame = (input: string) => Promise<void>;

/** A control for an option whose value is a file or folder. */
export interface PathField { element: HTMLElement; value: () => string }

export interface Host {
  transport: Transport;
  /** The user's, where Trowel itself cannot tell. */
  system?: System;
  /** What a command must call the input, if that differs. */
  inputOnDisk?(input: string): string;
  /** Whether it can see a folder's files change. */
  followsFolders?: boolean;
  startThumbnailWorker(): Worker;
  /** The part of the start page in which the user finds the game. No failure clears the last one. */
  gamePicker(open: OpenGame, showFailure: (failure: unknown) => void): HTMLElement;
  pathField(label: string, takesFolder: boolean): PathField;
}
