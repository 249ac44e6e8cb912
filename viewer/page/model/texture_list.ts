// The textures of a model, or of its selected part. Each leads to its picture.

import type { Texture } from "three";
import { goInto } from "../address";
import type { TextureLink } from "../api";
import { h, section } from "../dom";
import { takesDrops } from "../mod/drop_targets";
import { namedPath } from "../mod/edit";
import { Scroller } from "../scroller";

const ROW_HEIGHT = 40;
const MAX_ROWS = 5;
const THUMBNAIL_SIZE = 64;

function thumbnailOf(image: ImageBitmap): HTMLCanvasElement {
  const canvas = h("canvas", { className: "chequer", width: THUMBNAIL_SIZE, height: THUMBNAIL_SIZE });
  if (image.width > 0) // it has none once it is closed
    canvas.getContext("2d")?.drawImage(image, 0, 0, THUMBNAIL_SIZE, THUMBNAIL_SIZE);
  return canvas;
}

export class TextureList {
  readonly element: HTMLElement;
  private readonly rows: Scroller<Texture>;
  private readonly scope = h("span", "corner count");
  private paths = new Map<string, string | null>();

  constructor(signal: AbortSignal) {
    this.rows = new Scroller({ rowHeight: ROW_HEIGHT }, (texture) => this.makeRow(texture), signal);
    this.element = Object.assign(section("Textures", this.scope, this.rows.element), { hidden: true });
  }

  pathOf({ name }: Texture): string | undefined {
    return this.paths.get(name) ?? undefined;
  }

  /** Of the picture that Download would give this name. */
  pathForFile(name: string): string | undefined {
    const stem = namedPath({ name }).toLowerCase();
    return [...this.paths.values()].find((path) => path?.toLowerCase().endsWith(`/${stem}`)) ?? undefined;
  }

  setLinks(links: TextureLink[]): void {
    this.paths = new Map(links.map(({ name, path }) => [name, path]));
    const { items } = this.rows;
    this.rows.setItems([]);
    this.rows.setItems(items);
  }

  show(textures: Texture[], isOfPart: boolean): void {
    this.element.hidden = textures.length === 0;
    this.scope.textContent = isOfPart ? "of the selected part" : "";
    this.rows.element.style.height = `${Math.min(textures.length, MAX_ROWS) * ROW_HEIGHT}px`;
    this.rows.setItems(textures);
  }

  private makeRow(texture: Texture): HTMLElement {
    const image = texture.image as ImageBitmap;
    const path = this.pathOf(texture);
    const remark = this.paths.get(texture.name) === null ? " · no picture of its own here" : "";
    const row = h("button", { className: "branch texture", title: path ?? "", disabled: !path },
      thumbnailOf(image), h("span", "words", h("span", "name", texture.name),
        h("span", "caption", `${image.width} × ${image.height}${remark}`)));
    row.onclick = () => { goInto({ path }); };
    if (path)
      takesDrops(row, path);
    return row;
  }
}
