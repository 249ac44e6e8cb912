// Which picture each part of a scanned mesh wears, and the entries of the recipe that say so.

import { getLines, ofType, type Part } from "../api";
import type { Item } from "../catalog";
import { button, h, section } from "../dom";
import { icon } from "../icons";
import { Scroller } from "../scroller";
import { hex } from "../text";
import type { ViewContext } from "../view";
import { pickPicture } from "./picture_picker";
import { fileKeys, isSameName, type PartEntry, type Recipe, replaced } from "./recipe_json";

const ROW_HEIGHT = 28;
const MAX_ROWS = 6;

/** The library seeks `in` from the mesh's folder upwards. */
function pictureKeys(picture: Item | undefined, meshFile: Item): Pick<PartEntry, "picture" | "in"> {
  const file = picture?.file;
  if (!picture || !file)
    return { picture: null, in: undefined };
  const above = meshFile.lineage.slice(0, -1);
  const way = file.lineage.filter((each) => !above.includes(each)).map(({ name }) => name);
  return {
    picture: picture.path.slice(file.path.length + 1),
    in: file === meshFile ? undefined : way.join("/") || file.name,
  };
}

function withPicture(recipe: Recipe, file: Item, changed: Part[], picture: Item | undefined): Recipe {
  const keys = fileKeys(file);
  const old = recipe.textures?.filter((entry) => isSameName(entry.file, keys.file)).at(-1);
  const parts = changed.reduce((entries, { at, uv_scale: scale }) => {
    const before = entries.filter((entry) => Number(entry.at) === at).at(-1);
    const kept = { at: `0x${hex(at)}`, uv_scale: scale.some((each) => each !== 1) ? scale : undefined };
    return replaced(entries, before, { ...before ?? kept, ...pictureKeys(picture, file) });
  }, old?.parts ?? []);
  const textures = replaced(recipe.textures, old, { ...old ?? keys, parts });
  return { ...recipe, version: Math.max(recipe.version, 2), textures };
}

export class Bindings {
  readonly element: HTMLElement;
  private readonly rows: Scroller<Part>;

  constructor(private readonly context: ViewContext,
              private readonly change: (edit: (recipe: Recipe) => Recipe) => void) {
    this.rows = new Scroller({ rowHeight: ROW_HEIGHT }, (part) => this.makeRow(part), context.signal);
    const all = button("Pick for all", () => { this.pick("A picture for every part", this.rows.items); });
    all.classList.add("bare", "corner");
    this.element = Object.assign(section("Pictures on parts", all, this.rows.element), { hidden: true });
  }

  /** Shows what holds with this recipe. */
  async show(body: string): Promise<void> {
    const { item, signal } = this.context;
    const query = { path: (item.asset ?? item).path, readings: 1 };
    const lines = await getLines("scan", query, { signal, body });
    const parts = ofType(lines, "find").flatMap((find) => find.parts ?? []);
    const focused = this.rows.items.find((part) => this.rows.cellOf(part) === document.activeElement);
    this.element.hidden = parts.length === 0;
    this.rows.element.style.height = `${Math.min(parts.length, MAX_ROWS) * ROW_HEIGHT}px`;
    this.rows.setItems(parts);
    const again = parts.find(({ at }) => at === focused?.at);
    if (again)
      this.rows.cellOf(again)?.focus();
  }

  private pick(title: string, parts: Part[]): void {
    const { item } = this.context;
    pickPicture(this.context, title, (picture) => {
      this.change((recipe) => withPicture(recipe, item.file ?? item, parts, picture));
    });
  }

  private makeRow(part: Part): HTMLElement {
    const name = hex(part.at, 8);
    const picture = part.picture ? [part.in, part.picture].filter(Boolean).join("/") : "No texture";
    const onclick = (): void => { this.pick(`A picture for part ${name}`, [part]); };
    return h("button", { className: "branch binding", title: `In the node ${part.node}`, onclick },
      icon("model"), h("span", {}, name), h("span", "value", picture), icon("picture"));
  }
}
