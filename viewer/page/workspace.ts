// The middle of the page: an item's tabs, its stage and its panel.

import { goTo, here, replaceWith } from "./address";
import { getLines, ofType } from "./api";
import { lastGrid, selectItems } from "./browse/selection";
import type { Catalog, Item } from "./catalog";
import type { Command, Commands } from "./command";
import {
  button, failed, fill, h, iconButton, isCommand, loading, onKeys, save, section, showDialog, table,
  toast,
} from "./dom";
import { icon } from "./icons";
import { runJob } from "./job";
import { firstTab, otherTabs, type Tab } from "./tabs";
import type { Actions, Download } from "./view";
import { byteSize, grouped, hex, messageOf, percent } from "./text";

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied: ${text}`);
  } catch {
    prompt("Copy this command:", text);
  }
}

/** It asks for the shell only where the shells disagree. */
function copyButton(command: Command): HTMLElement {
  const [first = "", ...others] = new Set(Object.values(command));
  const askForShell = (): void => {
    const dialog = showDialog("Copy command", "shells", ...Object.entries(command).map(([shell, text]) =>
      section(shell, h("code", {}, text), button(`Copy for ${shell}`, () => {
        dialog.close();
        void copy(text);
      }))));
  };
  const onclick = others.length > 0 ? askForShell : (): void => void copy(first);
  return Object.assign(button("Copy command", onclick, "command"), { title: first });
}

async function download({ name, data }: Download): Promise<void> {
  const file = typeof data === "function" ? await runJob(name, data) : data;
  if (file !== undefined)
    save(name, file);
}

function factText(name: string, value: string): string {
  if (!/^\d+$/.test(value))
    return name === "pixels" ? value.replace("x", " × ") : value;
  return name === "bytes" ? byteSize(Number(value)) : grouped(Number(value));
}

async function fetchFacts({ path, asset }: Item, signal: AbortSignal,
                          warn: (texts: string[]) => void): Promise<Map<string, string>> {
  const lines = await getLines("describe", { path }, { signal });
  warn(ofType(lines, "warning").map((warning) => warning.text));
  const facts = new Map(ofType(lines, "fact").map(({ name, value }) => [name, value]));
  if (asset?.find) {
    const { offset, reading, confidence } = asset.find;
    facts.set("found at", `0x${hex(offset)}`).set("read as", reading).set("confidence", percent(confidence));
  }
  return facts;
}

export class Workspace {
  private readonly tabs = h("div", { className: "tabs", role: "tablist" });
  private readonly pager = h("div", "pager");
  private readonly actions = h("div", "actions");
  private readonly body = h("div", "body");
  readonly element = h("main", {}, h("div", "bar", this.tabs, this.pager, this.actions), this.body);

  constructor(private readonly catalog: Catalog, private readonly commands: Commands) {}

  showState(state: HTMLElement): void {
    for (const part of [this.tabs, this.pager, this.actions])
      fill(part);
    fill(this.body, h("div", "stage", state));
  }

  async show(item: Item, signal: AbortSignal): Promise<void> {
    const stage = h("div", "stage", loading(`Opening ${item.name}`));
    const [notes, panel, figures] = [h("div", "notes"), h("div", "controls"), h("div")];
    const first = firstTab(item);
    const tab = otherTabs(item).find((each) => each.key === here().tab) ?? first;
    const hasPanel = tab !== first || first.hasFacts;
    fill(this.body, stage, hasPanel && h("aside", { ariaLabel: "Details" }, panel, figures, notes));
    fill(this.actions);
    this.showTabs(item, [first, ...otherTabs(item)], tab);
    this.showPager(item, signal);

    const warnings = new Map<"item" | "view", string[]>();
    const warn = (source: "item" | "view", latest: string[]): void => {
      warnings.set(source, latest);
      const texts = [...new Set([...warnings.values()].flat())];
      fill(notes, texts.length > 0 &&
        section("Warnings", ...texts.map((text) => h("p", "warning", icon("failed"), text))));
    };
    // The view itself tells of a failure.
    const facts = tab.hasFacts ? fetchFacts(item, signal, (texts) => { warn("item", texts); })
      .catch(() => new Map<string, string>()) : Promise.resolve(new Map<string, string>());
    void facts.then((all) => {
      const rows = [...all].map(([name, value]): [string, string] => [name, factText(name, value)]);
      fill(figures, rows.length > 0 && section("Figures", table(rows)));
    });

    const setActions = (actions: Actions): void => {
      if (!signal.aborted)
        this.showActions(actions);
      warn("view", actions.warnings ?? []);
    };
    try {
      const { catalog, commands } = this;
      await tab.show({ catalog, commands, item, stage, panel, signal, facts, setActions });
    } catch (failure) {
      fill(stage, failed(`${item.name} cannot be shown`, messageOf(failure), tab === first &&
        item.file && button("Look at the bytes", () => { goTo({ path: item.path, tab: "bytes" }); })));
    }
  }

  private showTabs(item: Item, tabs: Tab[], chosen: Tab): void {
    const hadFocus = this.tabs.contains(document.activeElement);
    fill(this.tabs, ...tabs.map(({ key, label }) => h("button", {
      role: "tab", ariaSelected: String(key === chosen.key),
      onclick: () => { goTo({ path: item.path, tab: key }); },
    }, label)));
    if (hadFocus)
      this.tabs.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
  }

  /** Steps through the grid that the item was opened from, or else through every asset. */
  private showPager(item: Item, signal: AbortSignal): void {
    const neighbours = (): Item[] =>
      lastGrid.items.includes(item) ? lastGrid.items : selectItems(this.catalog.root, {});
    const step = (count: number) => (): void => {
      const items = neighbours();
      const next = items.includes(item) && items[items.indexOf(item) + count];
      if (next) {
        lastGrid.cursor = next;
        replaceWith({ path: next.path, tab: here().tab, shading: here().shading });
      }
    };
    const leave = (): void => {
      if (lastGrid.items.includes(item) && lastGrid.place.path !== item.path)
        goTo(lastGrid.place);
      else if (item.parent ?? here().search)
        goTo({ path: item.parent?.path });
    };
    onKeys(document.body, { "[": step(-1), "]": step(1), "Escape": leave }, signal);
    // The arrows step too, while no control has the focus.
    const arrows: Partial<Record<string, () => void>> = { ArrowLeft: step(-1), ArrowRight: step(1) };
    document.body.addEventListener("keydown", (event) => {
      if (event.target === document.body && isCommand(event))
        arrows[event.key]?.();
    }, { signal });

    const draw = (): void => {
      const items = neighbours();
      const index = items.indexOf(item);
      position.textContent = `${grouped(index + 1)} of ${grouped(items.length)}`;
      this.pager.hidden = index < 0 || items.length < 2;
    };
    const position = h("span");
    fill(this.pager, iconButton("left", "Previous ([)", step(-1)), position,
      iconButton("right", "Next (])", step(1)));
    this.catalog.addEventListener("change", draw, { signal });
    draw();
  }

  private showActions({ command, downloads = [] }: Actions): void {
    const savers = downloads.map((each) =>
      Object.assign(button(each.label, () => void download(each), "download"), { title: each.name }));
    savers.at(-1)?.classList.add("primary");
    fill(this.actions, command && copyButton(command), ...savers);
  }
}
