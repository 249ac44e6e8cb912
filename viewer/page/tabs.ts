// The ways to look at an item.

import { goTo, tabOf } from "./address";
import { showGrid } from "./browse/grid";
import { showBytes } from "./bytes/view";
import type { Item } from "./catalog";
import { fill, h } from "./dom";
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

export class TabBar {
  readonly element = h("div", { className: "tabs", role: "tablist" });
  /** Whether the next tab on show was chosen with the keyboard, and so keeps the focus. */
  private keepsFocus = false;

  clear(): void {
    fill(this.element);
  }

  show({ path }: Item, tabs: Tab[], chosen: Tab): void {
    fill(this.element, ...tabs.map(({ key, label }) => h("button", {
      role: "tab", ariaSelected: String(key === chosen.key),
      onclick: ({ detail: clickCount }) => {
        if (key === chosen.key)
          return;
        this.keepsFocus = clickCount === 0;
        goTo(tabOf(path, key));
      },
    }, label)));
    if (this.keepsFocus)
      this.element.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
    this.keepsFocus = false;
  }
}
