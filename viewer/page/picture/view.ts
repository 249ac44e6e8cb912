// The tab for a picture.

import { here, note } from "../address";
import { dropdown, fill, h, iconButton, onKeys, section } from "../dom";
import { UsedBy } from "../mod/used_by";
import { Versions } from "../mod/versions";
import type { ViewContext } from "../view";
import { ZoomCanvas } from "./zoom_canvas";
import { FramePlayer } from "./player";
import { readPng } from "./png";

function paletteChooser(count: number, first: number, signal: AbortSignal,
                        chosen: (palette: number) => void): HTMLElement {
  const choose = (palette: number): void => {
    list.selectedIndex = (palette + count) % count;
    note({ palette: list.selectedIndex > 0 ? String(list.selectedIndex) : undefined });
    chosen(list.selectedIndex);
  };
  const names = Array.from({ length: count }, (_, index) => `Palette ${index}`);
  const list = dropdown("Palette", names, first, choose);
  const step = (by: number) => (): void => { choose(list.selectedIndex + by); };
  const keys = { ",": step(-1), ".": step(1) };
  onKeys(document.body, keys, signal);
  return h("div", "row", list, iconButton("left", "Previous palette (,)", keys[","]),
    iconButton("right", "Next palette (.)", keys["."]));
}

export async function showPicture(context: ViewContext): Promise<void> {
  const { item, signal } = context;
  const canvas = new ZoomCanvas(signal);
  const usedBy = new UsedBy(context);
  const colours = section("Colours", canvas.swatches);
  const decoded = new WeakMap<ArrayBuffer, ReturnType<typeof readPng>>();
  const decode = (png: ArrayBuffer): ReturnType<typeof readPng> => {
    const picture = decoded.get(png) ?? readPng(png);
    decoded.set(png, picture);
    return picture;
  };
  let player: FramePlayer | undefined;

  const versions = new Versions(context, async (shown, beside) => {
    const [picture, original] = await Promise.all([decode(shown), beside && decode(beside)]);
    signal.throwIfAborted();
    canvas.show(picture, original);
    if (picture.frames.length > 0)
      player ??= new FramePlayer(signal, (frame) => { canvas.showFrame(frame); });
    player?.load(picture.frames);
    colours.hidden = picture.palette.length === 0;
  }, ({ data, warnings }, palette) => {
    const name = `${item.name}${palette > 0 ? `.palette${palette}` : ""}.png`;
    context.setActions({
      command: context.commands.convert(item, { "--all-palettes": palette > 0 }),
      downloads: [{ label: "Download PNG", name, data }],
      warnings,
    });
    return name;
  });
  versions.onDraw = (isModded) => { usedBy.show(isModded); };
  const first = Number(here().palette ?? 0);
  await versions.start(first);
  fill(context.stage, canvas.element, player?.element);
  fill(context.panel, versions.element, usedBy.element, colours);

  const count = Number((await context.facts).get("palettes") ?? 1);
  signal.throwIfAborted();
  const choose = (palette: number): void => { versions.choosePalette(palette); };
  if (count > 1)
    canvas.swatches.before(paletteChooser(count, first, signal, choose));
}
