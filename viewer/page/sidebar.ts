// The tree and the list of changes, at the left. In a narrow window it is a drawer.

import { selectItems } from "./browse/selection";
import type { Catalog } from "./catalog";
import { fill, h, iconButton, onDrag } from "./dom";
import { keepSetting, setting } from "./settings";
import { clamp, counted } from "./text";

/** A click on one of these has chosen something, which the drawer would hide. */
const LEAF = ".branch:not([aria-expanded])";

function makeStatus(catalog: Catalog): HTMLElement {
  const status = h("div", { className: "foot", role: "status" });
  catalog.addEventListener("change", () => {
    const assets = catalog.root.asset ? [catalog.root] : selectItems(catalog.root, {});
    const counts = ["picture", "model"].map((kind) =>
      counted(assets.filter((item) => item.asset?.kind === kind).length, kind));
    status.ariaBusy = String(Boolean(catalog.activity));
    status.title = catalog.failure || counts.join(", ");
    fill(status, h("span", "name", status.title), h("span", "activity", catalog.activity));
  });
  return status;
}

export class Sidebar {
  readonly element = h("nav", { className: "sidebar", ariaLabel: "Files and changes" });
  /** For the header. */
  readonly opener = iconButton("folder", "Files and changes", () => { this.setOpen(!this.isOpen); });

  constructor(catalog: Catalog, private readonly tree: HTMLElement, changes: HTMLElement) {
    const handle = h("div", "handle");
    fill(this.element, tree, makeStatus(catalog), changes, handle);
    const showWidth = (): void => { this.element.style.setProperty("--width", setting("sidebar") ?? null); };
    onDrag(handle, (right) => {
      keepSetting("sidebar", `${clamp(this.element.offsetWidth + right, 160, innerWidth / 2)}px`);
      showWidth();
    });
    showWidth();

    this.opener.classList.add("opener");
    this.setOpen(false);
    document.addEventListener("click", (event) => {
      const way = event.composedPath();
      const isOnLeaf = way.some((each) => each instanceof Element && each.matches(LEAF));
      if (!way.includes(this.opener) && (isOnLeaf || !way.includes(this.element)))
        this.setOpen(false);
    });
    this.element.addEventListener("keydown", (event) => {
      if (this.isOpen && (event.key === "Escape" || (event.key === "Enter" && event.target === tree))) {
        event.preventDefault();
        this.setOpen(false);
        this.opener.focus();
      }
    });
  }

  private get isOpen(): boolean {
    return this.opener.ariaExpanded === "true";
  }

  private setOpen(isOpen: boolean): void {
    this.opener.ariaExpanded = String(isOpen);
    this.element.classList.toggle("open", isOpen);
    if (isOpen)
      this.tree.focus();
  }
}
