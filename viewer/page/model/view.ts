// The tab for a model.

import { getBytes } from "../api";
import { fill } from "../dom";
import type { Frame } from "../view";

export async function showModel(frame: Frame): Promise<void> {
  const { item, signal } = frame;
  const [{ Theatre }, { data, warnings }] =
    await Promise.all([import("./theatre"), getBytes("export", { path: item.path }, { signal })]);
  signal.throwIfAborted();
  frame.offer({
    command: frame.commands.convert(item.path),
    downloads: [{ label: "Download GLB", name: `${item.name}.glb`, data }],
    warnings,
  });
  const theatre = Theatre.open(frame.stage, signal);
  await theatre?.show(data);
  fill(frame.panel, theatre?.panel);
}
