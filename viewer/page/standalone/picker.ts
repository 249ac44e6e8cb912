// The start page's place to drop a game.

import { readAddress } from "../address";
import { button, empty, h, onFileDrop, showDialog } from "../dom";
import type { OpenGame, PathField } from "../host";
import { embedded } from "./embedded";
import { arrangeGame, droppedFiles, pickButton, topNames } from "./game_files";
import type { GameFiles } from "./messages";
import type { WorkerPool } from "./worker_pool";

/** An address that leads into it opens it, so that it can be linked to and reloaded. */
const DEMO = "trowel-demo.cue";

/** What the user has picked for the options, by their labels. */
const optionFiles = new Map<string, GameFiles>();

export function pathField(label: string, takesFolder: boolean): PathField {
  const value = (): string => topNames(optionFiles.get(label) ?? new Map<string, Blob>())[0] ?? "";
  const chosen = h("span", "name");
  const what = takesFolder ? "folder" : "file";
  const picker = pickButton(what, "Choose", what, (files) => {
    optionFiles.set(label, files);
    chosen.textContent = value();
  });
  picker.firstElementChild?.setAttribute("aria-label", label);
  return { element: h("div", "row", picker, chosen), value };
}

async function demoFiles(): Promise<GameFiles> {
  if (!readAddress().path?.startsWith(DEMO))
    history.replaceState(null, "", `#path=${DEMO}`);
  return new Map([[DEMO, await embedded("demo.cue")], ["demo.bin", await embedded("demo.bin")]]);
}

async function showLicences(): Promise<void> {
  showDialog("Licences", "licences", h("pre", { tabIndex: 0 }, await (await embedded("licences")).text()));
}

export function gamePicker(pool: WorkerPool, open: OpenGame,
                           showFailure: (failure: unknown) => void): HTMLElement {
  const openFiles = (coming: GameFiles | Promise<GameFiles>): void => {
    Promise.resolve(coming).then(async (given) => {
      if (given.size === 0)
        throw new Error("No files came. If you chose a folder, it is empty, or the browser withholds it: " +
          "copy the game to a folder of your own, and choose that.");
      const { input, files } = arrangeGame(given);
      pool.setFiles(new Map([...optionFiles.values(), files].flatMap((each) => [...each])));
      await open(input);
    }).catch(showFailure);
  };
  const choose = pickButton("files", "Choose files", "disc", (files) => {
    if (files.size > 0)
      openFiles(files);
  });
  choose.firstElementChild?.classList.add("primary");
  const zone = empty("disc", "Drop a game here", "A disc image, a .cue with its .bin files, a folder or " +
    "any file. It is read where it lies, and never leaves your computer.",
  choose, pickButton("folder", "Choose a folder", "folder", openFiles),
  button("Try the demo disc", () => { openFiles(demoFiles()); }, "play"));
  zone.classList.add("drop");

  const last = readAddress().path?.replace(/\/.*/s, "");
  if (last === DEMO)
    openFiles(demoFiles());
  const element = h("div", "picker", zone, h("div", "row",
    h("p", "hint", last && last !== DEMO && `Open ${last} again to go on where you were.`),
    h("button", { className: "link", onclick: () => void showLicences() }, "Licences")));

  onFileDrop(() => element.isConnected, (dropped) => { openFiles(droppedFiles(dropped, showFailure)); });
  pool.warmUp();
  return element;
}
