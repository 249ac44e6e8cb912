// The controls of `trowel raw`.

import { getBytes, getLines, ofType, type Query } from "../api";
import type { Download, ViewContext } from "../view";
import { hex, requireOffset } from "../text";
import { Form, preview } from "./form";
import { fitSize } from "./raw_size";
import { RecipeDraft } from "./recipe_draft";

const USUAL_COLORS = "usual";

/** The picture joins the user's recipe, so that each save holds all that came before. */
function saveInRecipe(context: ViewContext, query: Query): Download {
  const data: Download["data"] = async ({ signal }) => {
    const draft = await RecipeDraft.open({ ...context, signal });
    draft.offer([]);
    const saved = await getBytes("raw_recipe", query, { signal, body: draft.text });
    draft.text = new TextDecoder().decode(saved.data);
    return new Blob([saved.data]);
  };
  return { label: "Save recipe", name: "recipe.json", data };
}

export async function showRaw(context: ViewContext): Promise<void> {
  const { item, commands, signal } = context;
  const kinds = ofType(await getLines("about", {}, { signal }), "pixel_kind");
  const size = item.entry?.size ?? 0;
  const names = kinds.map((kind) => kind.name);

  const form = new Form();
  const pixels = form.choice("pixels", "Pixels", names, "ps1-8");
  const width = form.number("width", "Width", 256, { min: 1, max: 4096, sliderEnd: 1024 });
  const height = form.number("height", "Height at most", 512, { min: 1, max: 4096 });
  const bits = (): number => kinds[names.indexOf(pixels())]?.bits ?? 8;
  const rowSize = (): number => Math.ceil(width() * bits() / 8);
  const offset = form.number("offset", "Offset", 0,
    { min: 0, max: Math.max(size - 1, 0), sliderEnd: size, isOffset: true, bigStep: rowSize });
  const palette = form.palette(item);
  const paletteOffset = form.text("palette_offset", "Palette offset", "", "none");
  const colors = form.choice("palette_pixels", "Colours as",
    [USUAL_COLORS, ...kinds.filter((kind) => kind.bits > 8).map((kind) => kind.name)], USUAL_COLORS);
  const isPlain = form.flag("plain_palette", "PS2 colours in plain order");

  await preview(context, "raw", "Headerless pixels", form, () => {
    const drawn = fitSize(pixels(), bits(), { width: width(), height: height() }, size - offset());
    const hasPalette = bits() <= 8;
    const start = hasPalette && paletteOffset()
      ? requireOffset("Palette offset", paletteOffset(), Number.MAX_SAFE_INTEGER) : undefined;
    const source = hasPalette ? palette() : "";
    const colorKind = colors() === USUAL_COLORS ? "" : colors();
    const query = {
      path: item.path, pixels: pixels(), ...drawn, offset: offset(), palette: source,
      palette_offset: start ?? "", palette_pixels: colorKind, plain_palette: Number(isPlain()),
    };
    return {
      query,
      downloads: [saveInRecipe(context, query)],
      warnings: drawn.width === width() ? []
        : [`it is drawn ${drawn.width} wide, to suit this kind of pixels and the file's size`],
      command: commands.write("raw", item.path, {
        "--size": `${drawn.width}x${drawn.height}`,
        "--pixels": pixels(),
        "--offset": offset() > 0 && `0x${hex(offset())}`,
        "--palette": source !== "" && commands.onDisk(source),
        "--palette-offset": start !== undefined && `0x${hex(start)}`,
        "--palette-pixels": colorKind !== "" && colorKind,
        "--plain-palette": isPlain(),
        "-o": "raw.png",
      }, ["opaque", "palette"]),
    };
  });
}
