// The models that wear a replaced picture.

import { goInto } from "../address";
import { makeCell, showThumbnail } from "../browse/cell";
import { selectItems } from "../browse/selection";
import { wantThumbnails } from "../browse/thumbnails";
import type { Item } from "../catalog";
import { fill, h, section } from "../dom";
import { textureLinksOf } from "../model/texture_links";
import { oneAtATime } from "../one_at_a_time";
import type { ViewContext } from "../view";

const MAX_MODELS = 24;

/** The deepest folder or file that holds both. */
function sharedDepth(one: Item, other: Item): number {
  const lineage = other.lineage;
  return one.lineage.filter((each, depth) => each === lineage[depth]).length;
}

/** Only a model knows its textures, so each is asked in turn, from the nearest on. */
export class UsedBy {
  readonly element = h("div");
  private readonly list = h("div", { className: "users", role: "listbox", ariaLabel: "Models that use it" });
  private readonly section = section("Used by", this.list);
  private readonly cells = new Map<Item, HTMLElement>();
  private readonly asked = new Set<Item>();
  private isWanted = false;
  private readonly search = oneAtATime(() => this.askModels().catch(() => undefined));

  constructor(private readonly context: ViewContext) {
    const { catalog, signal } = context;
    catalog.addEventListener("change", () => void this.search(), { signal });
    signal.addEventListener("abort", () => { wantThumbnails([], () => undefined); });
  }

  show(isWanted: boolean): void {
    this.isWanted = isWanted;
    fill(this.element, isWanted && this.cells.size > 0 && this.section);
    void this.search();
  }

  private async askModels(): Promise<void> {
    const { catalog, item, mod, signal } = this.context;
    if (!this.isWanted)
      return;
    // An edit also goes into the identical copies of its picture.
    const paths = new Set([item.asset?.path, ...mod.editsOf(item).flatMap((edit) =>
      mod.verdictOn(edit)?.changes.map(({ path }) => path) ?? [])]);
    const models = selectItems(catalog.root, { kind: "model" }).filter((model) => !this.asked.has(model))
      .map((model) => ({ model, nearness: sharedDepth(model, item) }))
      .sort((a, b) => b.nearness - a.nearness);
    for (const { model } of models) {
      if (this.cells.size === MAX_MODELS)
        return;
      const links = await textureLinksOf(model, signal);
      this.asked.add(model);
      if (links.some(({ path }) => path !== null && paths.has(path)))
        this.add(model);
    }
  }

  private add(model: Item): void {
    const { root } = this.context.catalog;
    const cell = makeCell(model, root, () => { goInto({ path: model.path }); });
    cell.tabIndex = 0;
    this.cells.set(model, this.list.appendChild(cell));
    fill(this.element, this.isWanted && this.section);
    wantThumbnails([...this.cells.keys()], (item, thumbnail) => {
      showThumbnail(this.cells.get(item) ?? cell, item, root, thumbnail);
    });
  }
}
