// One item of the grid: its thumbnail and what it is called.

import { linkTo } from "../address";
import { getLines, ofType } from "../api";
import type { Item } from "../catalog";
import { fill, h } from "../dom";
import { icon } from "../icons";
import { takesDrops } from "../mod/drop_targets";
import { byteSize, percent } from "../text";
import type { Thumbnail } from "./thumbnails";

/** What files call themselves, such as a level's name. */
const ownNames = new WeakMap<Item, Promise<string | undefined>>();

const drawn = new WeakMap<HTMLElement, Thumbnail>();

function ownNameOf(file: Item): Promise<string | undefined> {
  const name = ownNames.get(file) ?? getLines("describe", { path: file.path })
    .then((lines) => ofType(lines, "fact").find((fact) => fact.name === "name")?.value, () => undefined);
  ownNames.set(file, name);
  return name;
}

/** The file to name it after, if its own name is only its part in that file, such as "level" or "sky". */
function namesakeOf({ isAsset, name, parent }: Item, scope: Item): Item | undefined {
  return isAsset && /^[a-z]+$/.test(name) && parent?.kind === "file" && parent !== scope ? parent : undefined;
}

function captionOf(item: Item, scope: Item): string {
  const entry = (item.asset ?? item).entry;
  // "textures" says less than the name of the level that they are in.
  const holder = item.isAsset && item.file && item.file.depth > scope.depth ? item.file : item.parent;
  if (holder && holder !== scope)
    return item.isUnknown ? `${byteSize(entry?.size ?? 0)} · ${holder.name}` : holder.name;
  if (entry?.width)
    return `${entry.width} × ${entry.height}`;
  if (item.find)
    return `${byteSize(item.find.size)} · ${percent(item.find.confidence)} sure`;
  return item.entry?.size ? byteSize(item.entry.size) : item.kind;
}

function showFailure(well: Element, text: string): void {
  well.className = "well failed";
  fill(well, icon("failed"), h("p", {}, text));
}

export function makeCell(item: Item, scope: Item, open: () => void): HTMLElement {
  const well = h("div", item.asset ? "well waiting" : "well", icon(item.icon));
  if (item.failure && !item.asset)
    showFailure(well, item.failure);
  const namesake = namesakeOf(item, scope);
  const cell = h("a", {
    className: "cell", href: linkTo({ path: item.path }), title: item.path, tabIndex: -1, role: "option",
  }, well, h("div", "name", icon(item.icon), h("span", {}, (namesake ?? item).name)),
  h("div", "caption", namesake ? item.name : captionOf(item, scope)));
  takesDrops(cell, item.path);
  cell.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey)
      return;
    event.preventDefault();
    open();
  };
  return cell;
}

/** The file has just been opened for the thumbnail, so asking for its name costs little. */
async function showOwnName(cell: HTMLElement, item: Item, file: Item): Promise<void> {
  const name = (await ownNameOf(file))?.trim();
  if (name) {
    cell.querySelector(".name span")?.replaceChildren(name);
    cell.querySelector(".caption")?.replaceChildren(`${item.name} · ${file.name}`);
  }
}

export function showThumbnail(cell: HTMLElement, item: Item, scope: Item, thumbnail: Thumbnail): void {
  const { image, failure } = thumbnail;
  const well = cell.querySelector(".well");
  if (!well || drawn.get(cell) === thumbnail)
    return;
  drawn.set(cell, thumbnail);
  well.className = "well";
  if (failure)
    showFailure(well, failure);
  const namesake = namesakeOf(item, scope);
  if (namesake)
    void showOwnName(cell, item, namesake);
  if (!image)
    return;
  const { width, height } = image;
  const canvas = h("canvas", { width, height, className: item.asset?.kind });
  canvas.classList.toggle("crisp", Math.max(width, height) <= 128);
  canvas.style.setProperty("--aspect", String(width / height));
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  fill(well, canvas, thumbnail.isReplaced && h("span", "badge", "Replaced"));
}
