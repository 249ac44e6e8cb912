// The controls of `trowel raw`.

import { getLines, ofType } from "../api";
import type { ViewContext } from "../view";
import { hex, parseWhole } from "../text";
import { Form, preview } from "./form";

const USUAL_COLORS = "usual";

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
    { min: 0, max: size, sliderEnd: size, isHex: true, bigStep: rowSize });
  const palette = form.palette(item);
  const paletteOffset = form.text("palette_offset", "Palette offset", "", "none");
  const colors = form.choice("palette_pixels", "Colours as",
    [USUAL_COLORS, ...kinds.filter((kind) => kind.bits > 8).map((kind) => kind.name)], USUAL_COLORS);
  const isPlain = form.flag("plain_palette", "PS2 colours in plain order");

  await preview(context, "raw", "Headerless pixels", form, () => {
    const rows = Math.max(Math.min(height(), Math.floor((size - offset()) / rowSize())), 1);
    const hasPalette = bits() <= 8;
    const start = hasPalette && paletteOffset() ? parseWhole(paletteOffset()) : undefined;
    if (start !== undefined && !(start >= 0))
      throw new Error("Palette offset takes a whole number, such as 512 or 0x200");
    const source = hasPalette ? palette() : "";
    const colorKind = colors() === USUAL_COLORS ? "" : colors();
    return {
      query: {
        path: item.path, pixels: pixels(), width: width(), height: rows, offset: offset(),
        palette: source, palette_offset: start ?? "", palette_pixels: colorKind,
        plain_palette: Number(isPlain()),
      },
      command: commands.write("raw", item.path, {
        "--size": `${width()}x${rows}`,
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
