// Files that the user drops or picks. None of their bytes is read here.

import { button, h } from "../dom";
import type { IconName } from "../icons";
import type { GameFiles } from "./messages";

/** The folder that holds several files which have nothing else in common. */
export const LOOSE_FOLDER = "chosen files";

/** A folder's handle comes at once. For one that Chromium withholds, it never comes, nor does a failure. */
const HANDLE_DELAY = 1500;

const TRACK = /\.(bin|img|iso|raw|wav|ecm|sbi|sub)$/i;

type Handle = FileSystemFileHandle | { kind: "directory"; name: string; values(): AsyncIterable<Handle> };
type DroppedItem = DataTransferItem & { getAsFileSystemHandle?: () => Promise<Handle | null> };

/** A button that shows the browser's own picker. Cancelling that gives no files. */
export function pickButton(what: "file" | "files" | "folder", label: string, name: IconName,
                           take: (files: GameFiles) => void): HTMLElement {
  const input = h("input",
    { type: "file", hidden: true, multiple: what === "files", webkitdirectory: what === "folder" });
  input.onchange = input.oncancel = () => {
    take(new Map([...input.files ?? []].map((file) => [file.webkitRelativePath || file.name, file])));
    input.value = ""; // so that the same file counts as a change
  };
  return h("span", "pick", button(label, () => { input.click(); }, name), input);
}

async function addEntry(entry: FileSystemEntry, files: GameFiles): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => { (entry as FileSystemFileEntry).file(...ends); });
    files.set(entry.fullPath.slice(1), file);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A folder's entries come in batches, and the last is empty.
  for (let count = 1; count > 0;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => { reader.readEntries(...ends); });
    await Promise.all(batch.map((each) => addEntry(each, files)));
    count = batch.length;
  }
}

async function addHandle(handle: Handle, path: string, files: GameFiles): Promise<void> {
  if (handle.kind === "file") {
    files.set(path, await handle.getFile());
    return;
  }
  const inside = [];
  for await (const each of handle.values())
    inside.push(each);
  await Promise.all(inside.map((each) => addHandle(each, `${path}/${each.name}`, files)));
}

async function addFolder(coming: Promise<Handle | null>, name: string, files: GameFiles,
                         warn?: (failure: Error) => void): Promise<void> {
  const withheld = new Error(`The browser does not let this page read ${name}, as it lies among the ` +
    "system's files. Press “Choose a folder”, or copy the game elsewhere.");
  const timer = setTimeout(() => warn?.(withheld), HANDLE_DELAY);
  const handle = await coming.catch(() => null);
  clearTimeout(timer);
  if (!handle)
    throw withheld;
  await addHandle(handle, name, files);
}

/** `warn` hears of a folder that seems to be withheld. Should it come after all, the work goes on. */
export async function droppedFiles({ items }: DataTransfer,
                                   warn?: (failure: Error) => void): Promise<GameFiles> {
  const files: GameFiles = new Map();
  await Promise.all([...items].map(async (item: DroppedItem) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    // Chromium cannot read a folder's entries in a page from disk, and only Chromium has handles.
    if (entry?.isDirectory && location.protocol === "file:" && item.getAsFileSystemHandle)
      await addFolder(item.getAsFileSystemHandle(), entry.name, files, warn);
    else if (entry?.isDirectory)
      await addEntry(entry, files);
    else if (file)
      files.set(file.name, file);
  }));
  return files;
}

export function topNames(files: GameFiles): string[] {
  return [...new Set([...files.keys()].map((path) => path.replace(/\/.*/s, "")))];
}

/** What to open: the only file or folder, or a cue among its tracks, or else a folder of them all. */
export function arrangeGame(files: GameFiles): { input: string; files: GameFiles } {
  const names = topNames(files);
  const [only, ...others] = names.length > 1 ? names.filter((name) => !TRACK.test(name)) : names;
  const isCue = /\.cue$/i.test(only ?? "");
  if (isCue && files.size === 1 && files.has(only ?? ""))
    throw new Error(`${only ?? ""} only lists the disc's tracks. Choose it together with its .bin files.`);
  if (only && others.length === 0 && (isCue || names.length === 1))
    return { input: only, files };
  const inFolder = [...files].map(([path, file]) => [`${LOOSE_FOLDER}/${path}`, file] as const);
  return { input: LOOSE_FOLDER, files: new Map(inFolder) };
}
