// The tab for a model.

import { getBytes } from "../api";
import { fill } from "../dom";
import type { ViewContext } from "../view";

export async function showModel(context: ViewContext): Promise<void> {
  const { item, signal } = context;
  const [{ Viewport }, { data, warnings }] =
    await Promise.all([import("./viewport"), getBytes("export", { path: item.path }, { signal })]);
  signal.throwIfAborted();
  context.setActions({
    command: context.commands.convert(item.path),
    downloads: [{ label: "Download GLB", name: `${item.name}.glb`, data }],
    warnings,
  });
  const viewport = Viewport.open(context.stage, signal);
  await viewport?.show(data);
  fill(context.panel, viewport?.panel);
}
