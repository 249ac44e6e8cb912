// Everything that is known to lie in the input. It grows in the background, and on request.

import { type Entry, type Find, getLines, type Kind, type Line, ofType, streamLines } from "./api";
import type { IconName } from "./icons";
import { messageOf, percent } from "./text";

const CHANGE_PERIOD = 200;

/** In any letter case. A path is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.toLowerCase().startsWith(`${folder}/`.toLowerCase());
}

export class Item {
  readonly name: string;
  readonly depth: number;
  entry?: Entry; // a scan names items that have not been listed
  children: Item[] = [];
  isListed = false;
  /** Whether the listing of the whole input, which searches nothing, has named it. */
  isIndexed = false;
  /** Where and how a scan found it. */
  find?: Find;
  failure?: string;

  constructor(readonly path: string, readonly kind: Kind, readonly parent?: Item) {
    this.name = path.slice(path.lastIndexOf("/") + 1);
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get isAsset(): boolean {
    return this.kind === "picture" || this.kind === "model";
  }

  get isUnknown(): boolean {
    return this.kind === "file" && !this.entry?.format && !this.entry?.part_of;
  }

  /** Whether nothing is known to lie in it, or likely to. */
  get isLeaf(): boolean {
    return this.children.length === 0 && (this.isListed || this.isIndexed || this.isUnknown);
  }

  /** Itself, or the one asset that a file is shown as. */
  get asset(): Item | undefined {
    if (this.isAsset)
      return this;
    const only = this.children.length === 1 ? this.children[0] : undefined;
    return only?.isAsset && this.entry?.format ? only : undefined;
  }

  /** The file whose bytes it is, or is made of. */
  get file(): Item | undefined {
    if (this.kind === "folder")
      return undefined;
    return this.lineage.reverse().find((each) => each.kind === "file");
  }

  /** From the input down to itself. */
  get lineage(): Item[] {
    return [...this.parent?.lineage ?? [], this];
  }

  get icon(): IconName {
    const kind = this.asset?.kind ?? this.kind;
    if (this.failure && this.children.length === 0)
      return "failed";
    return kind === "file" && this.entry?.format && !this.isLeaf ? "archive" : kind;
  }

  /**
   * What lies below it and passes the test, in order. A file stands for its only asset. Where a file
   * has assets of its own, its members are but their pieces, and are left out as `convert` does.
   */
  gather(test: (item: Item) => boolean, found: Item[] = [], takesFiles = true): Item[] {
    const takes = this.kind === "file" ? !this.hasOwnAssets() : takesFiles;
    for (const child of this.children) {
      if (child.kind === "file" && !takes)
        continue;
      if (test(child))
        found.push(child);
      if (!child.asset)
        child.gather(test, found, takes);
    }
    return found;
  }

  // Finds do not count: they may lie between a container's members.
  private hasOwnAssets(): boolean {
    return this.children.some((child) =>
      child.kind === "folder" ? child.hasOwnAssets() : child.isAsset && child.isIndexed);
  }
}

/** Sends "change" when it has learnt more. */
export class Catalog extends EventTarget {
  readonly root: Item;
  /** What is being done in the background, if anything. */
  activity = "Listing";
  failure = "";
  private readonly items = new Map<string, Item>();
  private hasChanges = false;

  constructor(entry: Entry) {
    super();
    this.root = Object.assign(new Item(entry.path, entry.kind), { entry });
    this.items.set(entry.path, this.root);
  }

  /** Lists what lies directly in an item. For an unknown file, that means a scan. */
  async list(item: Item, signal?: AbortSignal): Promise<void> {
    if (item.isListed || item.isAsset || (item.asset && !this.activity))
      return;
    const children: Item[] = [];
    await streamLines("list", { path: item.path }, (lines) => {
      this.addEntries(lines);
      for (const entry of ofType(lines, "entry")) {
        if (entry.path !== item.path)
          children.push(this.itemAt(entry.path, entry.kind));
      }
    }, { signal });
    item.children = children;
    item.isListed = true;
  }

  /** Learns whether an asset is a find, should the scan in the background not have come so far. */
  async lookUpFind({ path, find, isIndexed }: Item, signal: AbortSignal): Promise<void> {
    if (!find && !isIndexed)
      this.addFinds(await getLines("scan", { path }, { signal }));
  }

  known(path = this.root.path): Item | undefined {
    return this.items.get(path);
  }

  /** The item at a path, in any letter case, listing the way to it where need be. */
  async find(path: string, signal: AbortSignal): Promise<Item> {
    const known = this.items.get(path);
    if (known)
      return known;
    if (!isWithin(path, this.root.path))
      throw new Error(`${path} is not within ${this.root.path}`);
    let item = this.root;
    for (const name of path.slice(item.path.length).split("/").filter((each) => each)) {
      await this.list(item, signal);
      const child = item.children.find((each) => each.name.toLowerCase() === name.toLowerCase());
      if (!child)
        throw new Error(item.failure ?? `there is no ${name} in ${item.name}`);
      item = child;
    }
    return item;
  }

  /** Lists every container, and then scans what is unknown, so that a search finds everything. */
  async explore(scans: boolean): Promise<void> {
    const path = this.root.path;
    try {
      await streamLines("list", { path, recursive: 1 }, (lines) => {
        this.addEntries(lines);
        for (const entry of ofType(lines, "entry"))
          this.itemAt(entry.path, entry.kind).isIndexed = true;
      });
      if (scans && !this.root.isAsset) {
        this.activity = "Scanning";
        await streamLines("scan", { path }, (lines) => { this.addFinds(lines); });
      }
    } catch (failure) {
      this.failure = messageOf(failure);
    }
    this.activity = "";
    this.notify();
  }

  private addEntries(lines: Line[]): void {
    for (const line of lines) {
      if (line.type === "entry")
        this.itemAt(line.path, line.kind).entry = line;
      const broken = line.type === "error" && this.items.get(line.path);
      if (broken)
        broken.failure ??= line.text;
    }
    this.notify();
  }

  private addFinds(lines: Line[]): void {
    for (const line of lines) {
      if (line.type === "find")
        this.addFind(line);
      else if (line.type === "progress")
        this.activity = `Scanning ${percent(line.share)}`;
    }
    this.notify();
  }

  // One that gives no asset has the path of its file.
  private addFind(find: Find): void {
    const item = this.itemAt(find.path, find.kind);
    if (item.isAsset)
      item.find ??= find;
  }

  private itemAt(path: string, kind: Kind): Item {
    let item = this.items.get(path);
    if (!item) {
      const slash = path.lastIndexOf("/");
      const parent = slash < 0 ? this.root : this.itemAt(path.slice(0, slash), "folder");
      item = new Item(path, kind, parent);
      parent.children.push(item);
      this.items.set(path, item);
    }
    return item;
  }

  private notify(): void {
    if (this.hasChanges)
      return;
    this.hasChanges = true;
    setTimeout(() => {
      this.hasChanges = false;
      this.dispatchEvent(new Event("change"));
    }, this.items.size < 1000 ? 0 : CHANGE_PERIOD);
  }
}
