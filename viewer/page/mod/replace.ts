// Files that the user drops or chooses, and the assets that they replace.

import { goInto, here } from "../address";
import { getLines, ofType, throwFirstError } from "../api";
import { selectItems } from "../browse/selection";
import type { Catalog, Item } from "../catalog";
import { button, h, onFileDrop } from "../dom";
import type { IconName } from "../icons";
import { runJob } from "../job";
import { loadChanges } from "./changes_zip";
import { pathDroppedOn } from "./drop_targets";
import { kindOf, namedPath } from "./edit";
import type { NamedFile } from "./files";
import type { Mod } from "./mod";
import { toPng } from "./picture_file";

const OTHER_PICTURES = /\.(jpe?g|webp|bmp|gif|avif)$/i;
/** A level's map for Tiled lies beside its picture. */
const MAP = /\.tmx$/i;

/** A button that shows the browser's own picker. */
export function fileButton(label: string, name: IconName, accept: string,
                           take: (file: File) => void): HTMLElement {
  const input = h("input", { type: "file", hidden: true, accept });
  input.onchange = () => {
    [...input.files ?? []].forEach(take);
    input.value = ""; // so that the same file counts as a change
  };
  return h("span", "pick", button(label, () => { input.click(); }, name), input);
}

function extensionOf(name: string): string | undefined {
  return /\.[^.]+$/.exec(name.toLowerCase())?.[0];
}

function assetKindOf(file: File): string {
  return OTHER_PICTURES.test(file.name) || MAP.test(file.name) ? "picture" : kindOf(file);
}

/** Such as another TIM for a TIM. It takes the place of the whole file. */
function isGameFileFor(item: Item, file: File): boolean {
  return item.kind === "file" && kindOf(file) === "file" && extensionOf(file.name) === extensionOf(item.name);
}

function fits(item: Item, file: File): boolean {
  return item.asset?.kind === assetKindOf(file) || isGameFileFor(item, file);
}

function whyNoPlaceFor(file: File, shown: Item | undefined): string {
  if (shown?.asset?.kind === "model" && assetKindOf(file) === "picture")
    return "Drop a picture on the part that is to wear it, or on one of the textures in the list.";
  if (assetKindOf(file) !== "file")
    return `Drop ${file.name} on the ${assetKindOf(file)} that it replaces.`;
  return `${file.name} replaces nothing here. A picture takes a PNG, and a model takes a GLB, which ` +
    "Blender exports as “glTF Binary”.";
}

export class Replacer {
  /** The asset, folder or file in view. */
  shown?: Item;

  /** `onTextureReplaced` hears the name of an edit that was dropped on a model. */
  constructor(private readonly catalog: Catalog, private readonly mod: Mod,
              private readonly onTextureReplaced: (name: string) => void) {
    onFileDrop(() => true, ({ files }, event) => {
      void this.take([...files], pathDroppedOn(event));
    });
  }

  button({ asset }: Item): HTMLElement {
    const accept = asset?.kind === "model" ? ".glb" : "image/*,.tmx";
    return fileButton("Replace", "replace", accept, (file) => void this.take([file]));
  }

  private async take(files: File[], pointedPath?: string): Promise<void> {
    const zips = files.filter(({ name }) => extensionOf(name) === ".zip");
    const others = files.filter((file) => !zips.includes(file));
    for (const zip of zips)
      await loadChanges(this.mod, zip);
    if (others.length > 0)
      await runJob(others.map(({ name }) => name).join(", "), (job) =>
        this.replace(others, pointedPath, job.signal,
          (text) => { job.report({ type: "error", path: "", text }); }));
  }

  private async replace(files: File[], pointedPath: string | undefined, signal: AbortSignal,
                        refuse: (text: string) => void): Promise<void> {
    const { shown } = this;
    const found = pointedPath === undefined ? undefined : await this.catalog.find(pointedPath, signal);
    const pointed = found?.parent?.asset ? found.parent : found;
    const edits: (NamedFile & { item: Item })[] = [];
    for (const file of files) {
      // One file goes where it was dropped. Of several, each goes by its name.
      const aimed =
        files.length === 1 ? [pointed, shown].find((item) => item && fits(item, file)) : undefined;
      const item = aimed ?? this.namesakeOf(file, pointed ?? shown);
      if (item)
        edits.push({ item, ...await this.asEdit(item, file, signal) });
      else
        refuse(whyNoPlaceFor(file, shown));
    }
    const [first] = edits;
    if (!first)
      return;
    this.mod.add(...edits.map(({ name, data }) => ({ name, data })));
    if (edits.length > 1 || this.shown !== shown)
      return;
    // A model stays in view to show its new texture.
    if (shown?.asset?.kind === "model" && first.item.asset?.kind === "picture" && !here().tab)
      this.onTextureReplaced(first.name);
    else
      goInto({ path: first.item.path });
  }

  /** The one asset that Download would give this name, as near to `near` as there is any. */
  private namesakeOf(file: File, near: Item | undefined): Item | undefined {
    const name = namedPath(file).toLowerCase();
    for (const scope of (near ?? this.catalog.root).lineage.reverse()) {
      const namesakes =
        selectItems(scope, {}).filter((item) => item.name.toLowerCase() === name && fits(item, file));
      if (namesakes.length > 0)
        return namesakes.length === 1 ? namesakes[0] : undefined;
    }
    return undefined;
  }

  /** It takes a copy, since a file that is saved again can no longer be read. */
  private async asEdit(item: Item, file: File, signal: AbortSignal): Promise<NamedFile> {
    const data = new Blob([await file.arrayBuffer()]);
    if (isGameFileFor(item, file))
      return { name: item.path, data };
    const inView = item === this.shown && !here().tab ? here().palette : undefined;
    const palette = /\.palette(\d+)\.png$/i.exec(file.name)?.[1] ?? inView ?? 0;
    const lines = await getLines("name", { path: item.path, palette }, { signal });
    throwFirstError(lines);
    const name = ofType(lines, "name")[0]?.file ?? "";
    if (MAP.test(file.name))
      return { name: `${namedPath({ name })}.tmx`, data };
    return { name, data: OTHER_PICTURES.test(file.name) ? await toPng(data) : data };
  }
}
