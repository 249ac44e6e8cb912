// The ways to look at an item.

import { showGrid } from "./browse/grid";
import { showBytes } from "./bytes/view";
import type { Item } from "./catalog";
import { showModel } from "./model/view";
import { showPicture } from "./picture/view";
import type { View } from "./view";
import { showRaw } from "./tools/raw";
import { showRecipe } from "./tools/recipe";
import { showTile } from "./tools/tile";

export interface Tab {
  /** In the address. The first tab has none. */
  key?: string;
  label: string;
  show: View;
  /** Whether its panel ends with the item's figures. */
  hasFacts?: boolean;
}

export function firstTab(item: Item): Tab {
  if (!item.asset)
    return { label: "Contents", show: showGrid, hasFacts: item.kind === "file" && item.depth > 0 };
  return item.asset.kind === "model" ? { label: "Model", show: showModel, hasFacts: true }
    : { label: "Picture", show: showPicture, hasFacts: true };
}

export function otherTabs(item: Item): Tab[] {
  const mayTile = item.asset?.kind === "picture" || (item.file && /\.(bmp|png)$/i.test(item.name));
  return [
    item.file && { key: "bytes", label: "Bytes", show: showBytes },
    item.kind === "file" && !item.asset && { key: "raw", label: "Raw pixels", show: showRaw },
    item.asset?.kind === "model" && item.asset.find && { key: "recipe", label: "Recipe", show: showRecipe },
    mayTile && { key: "tile", label: "Tile", show: showTile },
  ].filter((tab) => typeof tab === "object");
}
