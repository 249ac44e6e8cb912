// The user's edits, and the game as it will be with them.

import { type Bytes, type Entry, getBytes, RouteError } from "../api";
import type { Item } from "../catalog";
import { Store } from "../storage";
import { messageOf } from "../text";
import { type Draft, Drafting } from "./draft";
import { type Edit, goesInto, keyOf, namedPath, type Verdict } from "./edit";
import { EditStore } from "./edit_store";

/** If all edits take longer than this to pack, a new one is first shown alone. */
const SLOW_DRAFT = 250;
const EDITS = "--edits=";
const GONE = 410;
/** Another tab may keep putting its own draft in the place of ours. */
const MAX_TRIES = 4;

const optionsByGame = new Store<string[]>("localStorage", "trowel-pack-options");

/** Sends "change" when the edits or what is known of them change, and "draft" when the game looks new. */
export class Mod extends EventTarget {
  /** Of the file or folder on disk. The names of edits and of downloads begin with it. */
  readonly topName: string;
  /** The work folder that is followed. */
  readonly folder?: string;
  /** Why the edits could not be tried, or are not kept. */
  readonly failures = new Map<"draft" | "store" | "folder", string>();
  /** What `redo` would bring back. */
  undone?: Edit;
  /** Tells it from other games in the browser's storage. */
  private readonly game: string;
  private own = new Map<string, Edit>();
  private inFolder: Edit[] = [];
  /** What each edit took the place of. */
  private readonly earlier = new WeakMap<Edit, Edit>();
  private readonly store: EditStore;
  private draft: Draft = { verdicts: new Map() };
  /** Of the latest edit alone, until the draft of all is made. */
  private quick?: Draft & { path: string };
  private drafting?: { done: Promise<void>; stop: AbortController };
  private lastDuration = 0;
  private unstoredCount = 0;

  /** `viewerOptions` are as `about` gives them. */
  constructor(input: Entry, readonly viewerOptions: string[]) {
    super();
    this.topName = input.path.replace(/\/.*/s, "");
    this.game = `${input.size} ${input.path}`;
    this.folder = viewerOptions.filter((option) => option.startsWith(EDITS)).at(-1)?.slice(EDITS.length);
    this.store = new EditStore(this.game, () => void this.load());
    void this.load();
  }

  /** The oldest comes first. One that the page holds hides the work folder's of its name. */
  get edits(): Edit[] {
    return [...this.inFolder.filter((edit) => !this.own.has(keyOf(edit))), ...this.own.values()]
      .sort((a, b) => a.time - b.time);
  }

  get refusedEdits(): Edit[] {
    return this.edits.filter((edit) => this.verdictOn(edit)?.refusals.length);
  }

  get options(): string[] {
    return optionsByGame.get(this.game) ?? [];
  }

  get isBusy(): boolean {
    return this.drafting !== undefined || this.unstoredCount > 0;
  }

  /** Nothing, until it has been tried. */
  verdictOn(edit: Edit): Verdict | undefined {
    return this.quick?.verdicts.get(edit) ?? this.draft.verdicts.get(edit);
  }

  editsOf(item: Item): Edit[] {
    return this.edits.filter((edit) => goesInto(item, edit, this.verdictOn(edit)));
  }

  add(...files: { name: string; data: Blob }[]): void {
    const edits = files.map((file) => ({ ...file, time: Date.now() }));
    this.undone = undefined;
    for (const edit of edits) {
      const old = this.own.get(keyOf(edit));
      if (old)
        this.earlier.set(edit, old);
      this.set(edit.name, edit);
    }
    this.refresh(edits);
  }

  /** Back to the file that it replaced, or to the original. */
  undo(edit: Edit): void {
    this.undone = edit;
    this.set(edit.name, this.earlier.get(edit));
    this.refresh();
  }

  redo(): void {
    if (this.undone?.data)
      this.add({ name: this.undone.name, data: this.undone.data });
  }

  setOptions(options: string[]): void {
    optionsByGame.set(this.game, options.length > 0 ? [...new Set(options)] : undefined);
    this.refresh();
  }

  setFolderEdits(edits: Edit[]): void {
    const known = new Set(this.inFolder);
    this.inFolder = edits;
    this.refresh(edits.filter((edit) => !known.has(edit)));
  }

  setFailure(kind: "draft" | "store" | "folder", text?: string): void {
    if (this.failures.get(kind) === text)
      return;
    if (text === undefined)
      this.failures.delete(kind);
    else
      this.failures.set(kind, text);
    this.dispatchEvent(new Event("change"));
  }

  /** An asset as it will be in the game, by the latest draft. Nothing, if there is none. */
  async export(path: string, palette = 0, signal?: AbortSignal): Promise<Bytes | undefined> {
    for (let tries = 1; ; tries++) {
      const { id } = this.quick?.path === path.toLowerCase() ? this.quick : this.draft;
      try {
        return id ? await getBytes("export", { path, palette, draft: id }, { signal }) : undefined;
      } catch (failure) {
        if (!(failure instanceof RouteError && failure.status === GONE) || tries === MAX_TRIES)
          throw failure;
      }
      if (!this.drafting && id === this.draft.id)
        this.refresh();
      await this.settled();
    }
  }

  /** Until every edit has been tried. */
  async settled(): Promise<void> {
    while (this.drafting)
      await this.drafting.done;
  }

  private async load(): Promise<void> {
    const edits = await this.store.load().catch(() => undefined); // storing an edit will say why
    if (edits) {
      this.own = new Map(edits.map((edit) => [keyOf(edit), edit]));
      this.refresh();
    }
  }

  private set(name: string, edit: Edit | undefined): void {
    if (edit)
      this.own.set(keyOf(edit), edit);
    else
      this.own.delete(keyOf({ name }));
    this.unstoredCount++;
    void this.store.set(name, edit).catch((failure: unknown) => {
      this.setFailure("store", `This browser cannot keep your changes (${messageOf(failure)}). ` +
        "Save them before you leave the page.");
    }).finally(() => {
      if (--this.unstoredCount === 0)
        this.dispatchEvent(new Event("change"));
    });
  }

  private refresh(added: Edit[] = []): void {
    this.drafting?.stop.abort();
    const stop = new AbortController();
    const shownId = this.draft.id;
    const finish = (failure?: unknown): void => {
      if (stop.signal.aborted)
        return;
      const looksNew = this.draft.id !== shownId || this.quick !== undefined;
      this.drafting = this.quick = undefined;
      this.setFailure("draft", failure === undefined ? undefined : messageOf(failure));
      this.dispatchEvent(new Event("change"));
      if (looksNew)
        this.dispatchEvent(new Event("draft"));
    };
    this.drafting = { stop, done: this.makeDrafts(added, stop.signal).then(finish, finish) };
    this.dispatchEvent(new Event("change"));
  }

  private async makeDrafts([latest, ...others]: Edit[], signal: AbortSignal): Promise<void> {
    const { edits } = this;
    const drafting = new Drafting(this.options, this.inFolder, this.folder, signal);
    if (latest && others.length === 0 && edits.length > 1 && this.lastDuration > SLOW_DRAFT) {
      const alone = await drafting.make([latest]);
      signal.throwIfAborted();
      this.quick = { ...alone, path: namedPath(latest).toLowerCase() };
      this.dispatchEvent(new Event("change"));
      this.dispatchEvent(new Event("draft"));
      await new Promise((resolve) => setTimeout(resolve)); // so that the view asks first
    }
    const start = performance.now();
    const draft = await drafting.make(edits);
    signal.throwIfAborted();
    this.lastDuration = performance.now() - start;
    this.draft = draft;
  }
}
