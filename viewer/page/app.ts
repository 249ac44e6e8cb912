// Puts the page together, and shows whatever the address names.

import { followAddress, goTo, here, note, readAddress } from "./address";
import { type About, type Entry, getLines, ofType, useTransport } from "./api";
import { Pager } from "./browse/pager";
import { startThumbnails } from "./browse/thumbnails";
import { Tree } from "./browse/tree";
import { Catalog, isWithin } from "./catalog";
import { Commands } from "./command";
import { button, failed, fill, loading } from "./dom";
import { Header, restoreTheme } from "./header";
import type { Host } from "./host";
import { ChangeList } from "./mod/changes";
import { Mod } from "./mod/mod";
import { followWorkFolder } from "./mod/work_folder";
import { Sidebar } from "./sidebar";
import { showStartPage } from "./start/page";
import { messageOf } from "./text";
import { Workspace } from "./workspace";

async function showGame(about: About, entry: Entry, commands: Commands, mod: Mod): Promise<void> {
  const catalog = new Catalog(entry);
  const header = new Header(catalog.root, about.can_open);
  const tree = new Tree(catalog);
  const pager = new Pager(catalog);
  const workspace = new Workspace(catalog, commands, mod, pager.element);
  const sidebar = new Sidebar(catalog, tree.element, new ChangeList(mod).element);
  header.element.prepend(sidebar.opener);
  fill(document.body, header.element, sidebar.element, workspace.element);

  const show = async (signal: AbortSignal): Promise<void> => {
    workspace.showState(loading("Opening"));
    const found = await catalog.find(here().path ?? entry.path, signal);
    if (found.parent && found.isAsset)
      await catalog.list(found.parent, signal);
    signal.throwIfAborted();
    const item = found.parent?.asset ? found.parent : found;
    if (item.path !== here().path)
      note({ path: item.path });
    header.show(item);
    pager.show(item);
    tree.select(item);
    // Only its listing tells whether a file is an asset or a container.
    if (!here().tab || !item.isUnknown) {
      workspace.showState(loading(`${item.isUnknown ? "Scanning" : "Opening"} ${item.name}`));
      await catalog.list(item, signal);
    }
    if (item.asset)
      await catalog.lookUpFind(item.asset, signal);
    signal.throwIfAborted();
    await workspace.show(item, signal);
  };
  let showing = new AbortController();
  followAddress(entry.path, () => {
    showing.abort();
    const { signal } = showing = new AbortController();
    show(signal).catch((failure: unknown) => {
      if (signal.aborted)
        return;
      pager.show(catalog.known(here().path));
      workspace.showState(failed("This cannot be opened", messageOf(failure),
        button("Go to the top", () => { goTo({ path: entry.path }); })));
    });
  });
  await catalog.explore(!commands.has("no-scan"));
}

async function run(host: Host): Promise<void> {
  useTransport(host.transport);
  let lines = await getLines("about", {});
  if (ofType(lines, "about")[0]?.input === "") {
    await showStartPage(host);
    lines = await getLines("about", {});
  }
  const [about] = ofType(lines, "about");
  const [entry] = ofType(lines, "entry");
  if (!about || !entry)
    throw new Error(ofType(lines, "error")[0]?.text);
  // The address may be left from another game.
  if (about.can_open && !isWithin(readAddress().path ?? entry.path, entry.path))
    history.replaceState(null, "", "#");
  const options = ofType(lines, "option").map(({ text }) => text);
  const input = host.inputOnDisk?.(about.input) ?? about.input;
  const mod = new Mod(entry, options);
  startThumbnails(host.startThumbnailWorker(), mod);
  if (mod.folder)
    void followWorkFolder(mod);
  await showGame(about, entry, new Commands(input, entry.path, options, host.system ?? about.system), mod);
}

export function startViewer(host: Host | Promise<Host>): void {
  restoreTheme();
  fill(document.body, loading("Opening"));
  Promise.resolve(host).then(run).catch((failure: unknown) => {
    fill(document.body, failed("The viewer cannot start", messageOf(failure)));
  });
}
