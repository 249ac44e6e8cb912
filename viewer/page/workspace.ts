// The middle of the page: an item's tabs, its stage and its panel.

import { goTo, here, tabOf } from "./address";
import { getLines, ofType } from "./api";
import type { Catalog, Item } from "./catalog";
import type { Command, Commands } from "./command";
import { button, type Child, failed, fill, h, loading, save, section, showDialog, table, toast } from "./dom";
import { icon } from "./icons";
import { runJob } from "./job";
import type { Mod } from "./mod/mod";
import { Notices } from "./mod/notice";
import { Replacer } from "./mod/replace";
import { firstTab, otherTabs, TabBar } from "./tabs";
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
  private readonly tabs = new TabBar();
  private readonly actions = h("div", "actions");
  private readonly body = h("div", "body");
  private readonly notices: Notices;
  private readonly replacer: Replacer;
  readonly element: HTMLElement;

  constructor(private readonly catalog: Catalog, private readonly commands: Commands,
              private readonly mod: Mod, pager: HTMLElement) {
    this.notices = new Notices(mod);
    this.replacer = new Replacer(catalog, mod, (name) => { this.notices.include(name); });
    this.element = h("main", {}, h("div", "bar", this.tabs.element, pager, this.actions),
      this.notices.element, this.body);
  }

  showState(state: HTMLElement): void {
    this.replacer.shown = undefined;
    this.tabs.clear();
    fill(this.actions);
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
    this.tabs.show(item, [first, ...otherTabs(item)], tab);
    this.replacer.shown = item;
    this.notices.show(item, signal);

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
        this.showActions(actions, tab === first && item.asset && this.replacer.button(item));
      warn("view", actions.warnings ?? []);
    };
    try {
      const { catalog, commands, mod } = this;
      await tab.show({ catalog, commands, mod, item, stage, panel, signal, facts, setActions });
    } catch (failure) {
      fill(stage, failed(`${item.name} cannot be shown`, messageOf(failure), tab === first &&
        item.file && button("Look at the bytes", () => { goTo(tabOf(item.path, "bytes")); })));
    }
  }

  private showActions({ command, downloads = [] }: Actions, replace: Child): void {
    const savers = downloads.map((each) =>
      Object.assign(button(each.label, () => void download(each), "download"), { title: each.name }));
    savers.at(-1)?.classList.add("primary");
    fill(this.actions, command && copyButton(command), replace, ...savers);
  }
}
