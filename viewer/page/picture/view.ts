// The tab for a picture.

import { here, note } from "../address";
import { getBytes } from "../api";
import { dropdown, fill, h, iconButton, onKeys, section, toast } from "../dom";
import type { ViewContext } from "../view";
import { messageOf } from "../text";
import { ZoomCanvas } from "./zoom_canvas";
import { readPng } from "./png";

export async function showPicture(context: ViewContext): Promise<void> {
  const { item, signal } = context;
  const canvas = new ZoomCanvas(signal);
  let chosen = Number(here().palette ?? 0);

  const load = async (palette: number): Promise<void> => {
    const { data, warnings } = await getBytes("export", { path: item.path, palette }, { signal });
    const picture = await readPng(data);
    signal.throwIfAborted();
    if (palette !== chosen)
      return;
    canvas.show(picture);
    const name = `${item.name}${palette > 0 ? `.palette${palette}` : ""}.png`;
    context.setActions({
      command: context.commands.convert(item.path, { "--all-palettes": palette > 0 }),
      downloads: [{ label: "Download PNG", name, data }],
      warnings,
    });
  };
  await load(chosen);
  fill(context.stage, canvas.element);
  if (!canvas.swatches.hasChildNodes())
    return;

  const count = Number((await context.facts).get("palettes") ?? 1);
  signal.throwIfAborted();
  const choose = (palette: number): void => {
    list.selectedIndex = chosen = (palette + count) % count;
    note({ palette: chosen > 0 ? String(chosen) : undefined });
    load(chosen).catch((failure: unknown) => {
      if (!signal.aborted)
        toast(messageOf(failure));
    });
  };
  const names = Array.from({ length: count }, (_, index) => `Palette ${index}`);
  const list = dropdown("Palette", names, chosen, choose);
  const keys = { ",": () => { choose(chosen - 1); }, ".": () => { choose(chosen + 1); } };
  onKeys(document.body, keys, signal);
  fill(context.panel, section("Colours", count > 1 && h("div", "row", list,
    iconButton("left", "Previous palette (,)", keys[","]),
    iconButton("right", "Next palette (.)", keys["."])), canvas.swatches));
}
