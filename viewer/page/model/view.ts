// The tab for a model.

import { fill } from "../dom";
import { takesDrops } from "../mod/drop_targets";
import { Versions } from "../mod/versions";
import type { ViewContext } from "../view";
import { textureLinksOf } from "./texture_links";

export async function showModel(context: ViewContext): Promise<void> {
  const { item, signal } = context;
  const opening = import("./viewport").then(({ Viewport }) => {
    signal.throwIfAborted();
    return Viewport.open(context.stage, signal, item.path);
  });
  const versions = new Versions(context, async (shown, beside) => (await opening)?.show(shown, beside),
    ({ data, warnings }) => {
      const name = `${item.name}.glb`;
      const downloads = [{ label: "Download GLB", name, data }];
      context.setActions({ command: context.commands.convert(item), downloads, warnings });
      return name;
    });
  const [viewport] = await Promise.all([opening, versions.start()]);
  fill(context.panel, versions.element, viewport?.panel);
  if (viewport) {
    takesDrops(viewport.element, (event) =>
      viewport.textures.pathForFile(event.dataTransfer?.files[0]?.name ?? "") ?? viewport.pictureAt(event));
    viewport.textures.setLinks(await textureLinksOf(item, signal).catch(() => []));
  }
}
