// The controls of `trowel tile`.

import type { ViewContext } from "../view";
import { hex, parseWhole } from "../text";
import { Form, preview } from "./form";

const LIFE_SIZE = 256;
const SIZE = { min: 1, max: 4096 };
const FIXED_POINT = { min: -(2 ** 31), max: 2 ** 31 - 1, bigStep: (): number => LIFE_SIZE / 4 };

function parseMap(text: string): [number, number][] {
  return text.split(",").filter((pair) => pair.trim()).map((pair) => {
    const [from = NaN, to = NaN, ...rest] = pair.split("=").map(parseWhole);
    if (rest.length > 0 || ![from, to].every((color) => color >= 0 && color < 256))
      throw new Error("Map takes pairs of colours from 0 to 255, such as 0=5,3=0");
    return [from, to];
  });
}

export async function showTile(context: ViewContext): Promise<void> {
  const { item, commands } = context;
  const form = new Form();
  const twice = (size = 0): number => Math.min(2 * size, 1024) || 256;
  const width = form.number("width", "Width", twice(item.asset?.entry?.width), SIZE);
  const height = form.number("height", "Height", twice(item.asset?.entry?.height), SIZE);
  const originX = form.number("origin_x", "Origin X", 0, FIXED_POINT);
  const originY = form.number("origin_y", "Origin Y", 0, FIXED_POINT);
  const scaleX = form.number("scale_x", "Scale X", LIFE_SIZE, FIXED_POINT);
  const scaleY = form.number("scale_y", "Scale Y", LIFE_SIZE, FIXED_POINT);
  form.hint("Origins and scales count in 256ths of a texel.");
  const map = form.text("map", "Map", "", "0=5,3=0");
  const palette = form.palette(item);
  const swapsAxes = form.flag("swap_axes", "Swap the axes");

  await preview(context, "tile", "Tiling", form, () => {
    const pairs = parseMap(map());
    const changes = new Map(pairs);
    const colors = Array.from({ length: 256 }, (_, color) => hex(changes.get(color) ?? color, 2));
    return {
      query: {
        path: item.path, width: width(), height: height(), origin_x: originX(), origin_y: originY(),
        scale_x: scaleX(), scale_y: scaleY(), swap_axes: Number(swapsAxes()), map: colors.join(""),
        palette: palette(),
      },
      command: commands.write("tile", item.path, {
        "--size": `${width()}x${height()}`,
        "--origin": `${originX()},${originY()}`,
        "--scale": `${scaleX()},${scaleY()}`,
        "--swap-axes": swapsAxes(),
        "--map": pairs.length > 0 && pairs.map((pair) => pair.join("=")).join(),
        "--palette": palette() !== "" && commands.onDisk(palette()),
        "-o": "tile.png",
      }, ["opaque", "palette", "with", "as"]),
    };
  });
}
