// The tab for a picture.

import { here, note } from "../address";
import { getBytes } from "../api";
import { dropdown, fill, h, iconButton, onKeys, section, toast } from "../dom";
import type { Frame } from "../view";
import { messageOf } from "../words";
import { Easel } from "./easel";
import { readPng } from "./png";

export async function showPicture(frame: Frame): Promise<void> {
  const { item, signal } = frame;
  const easel = new Easel(signal);
  let chosen = Number(here().palette ?? 0);

  const load = async (palette: number): Promise<void> => {
    const { data, warnings } = await getBytes("export", { path: item.path, palette }, { signal });
    const picture = await readPng(data);
    signal.throwIfAborted();
    if (palette !== chosen)
      return;
    easel.show(picture);
    const name = `${item.name}${palette > 0 ? `.palette${palette}` : ""}.png`;
    frame.offer({
      command: frame.commands.convert(item.path, { "--all-palettes": palette > 0 }),
      downloads: [{ label: "Download PNG", name, data }],
      warnings,
    });
  };
  await load(chosen);
  fill(frame.stage, easel.element);
  if (!easel.swatches.hasChildNodes())
    return;

  const count = Number((await frame.facts).get("palettes") ?? 1);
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
  fill(frame.panel, section("Colours", count > 1 && h("div", "row", list,
    iconButton("left", "Previous palette (,)", keys[","]),
    iconButton("right", "Next palette (.)", keys["."])), easel.swatches));
}
