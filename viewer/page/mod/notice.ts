// Above an asset: what became of its edit, or why it is refused and what would cure that.

import { getBytes } from "../api";
import type { Item } from "../catalog";
import { button, fill, h, toast } from "../dom";
import { icon } from "../icons";
import { messageOf } from "../text";
import { baseName, type Edit, kindOf, namedPath, type Verdict } from "./edit";
import type { Mod } from "./mod";
import { labelOf, optionsIn } from "./options";
import { sizeOfPng, toPng } from "./picture_file";

export function summaryOf(verdict: Verdict | undefined): string {
  if (!verdict)
    return "Fitting it to the game…";
  return verdict.refusals[0] ?? ([...new Set(verdict.changes.map(({ text }) => text))].join("; ") ||
    "It is the same as the original.");
}

export function markOf(verdict: Verdict | undefined): Element {
  return verdict ? icon(verdict.refusals.length > 0 ? "failed" : "done") : h("span", "spinner");
}

function cureButtons(mod: Mod, { refusals }: Verdict): HTMLElement[] {
  return optionsIn(refusals.join("\n")).filter((option) => !mod.options.includes(option)).map((option) =>
    Object.assign(button(labelOf(option), () => { mod.setOptions([...mod.options, option]); }),
      { title: option }));
}

/** For a picture of another size than the original. */
async function scaleButton(mod: Mod, edit: Edit): Promise<HTMLElement | undefined> {
  const { name, data } = edit;
  if (!data || kindOf(edit) !== "picture")
    return undefined;
  const original = await getBytes("export", { path: namedPath(edit) });
  const [size, wanted] = await Promise.all([sizeOfPng(data), sizeOfPng(new Blob([original.data]))]);
  if (!size || !wanted || (size.width === wanted.width && size.height === wanted.height))
    return undefined;
  return button(`Scale it to ${wanted.width} × ${wanted.height}`, () => {
    toPng(data, wanted).then((scaled) => { mod.add({ name, data: scaled }); },
      (failure: unknown) => { toast(messageOf(failure)); });
  });
}

function makeNotice(mod: Mod, edit: Edit, verdict: Verdict | undefined): HTMLElement {
  const isRefused = Boolean(verdict?.refusals.length);
  const name = baseName(namedPath(edit));
  const title = isRefused ? `The game cannot take this ${kindOf(edit)} for ${name}.`
    : verdict?.changes.length ? `${name} is replaced:` : `${name}:`;
  const more = verdict ? [...verdict.refusals.slice(1), ...verdict.warnings] : [];
  const buttons = h("div", "row", ...verdict ? cureButtons(mod, verdict) : [],
    edit.data && button("Undo", () => { mod.undo(edit); }, "undo"));
  if (verdict) {
    scaleButton(mod, edit).then((scale) => { buttons.prepend(scale ?? ""); },
      () => undefined); // the view tells of a picture that cannot be read
  }
  return h("div", { className: `notice${isRefused ? " refused" : ""}`, role: isRefused ? "alert" : "status" },
    markOf(verdict), h("div", "words", h("p", {}, h("strong", {}, title), " ", summaryOf(verdict)),
      ...[...new Set(more)].map((text) => h("p", "hint", text))), buttons);
}

export class Notices {
  readonly element = h("div", "notices");
  private item?: Item;
  /** The names of other edits that belong in this view, such as a model's textures. */
  private readonly included = new Set<string>();
  private drawn = new Map<Edit, { state: string; element: HTMLElement }>();

  constructor(private readonly mod: Mod) {
    mod.addEventListener("change", () => { this.draw(); });
  }

  show(item: Item, signal: AbortSignal): void {
    this.item = item;
    signal.addEventListener("abort", () => {
      this.item = undefined;
      this.included.clear();
      this.draw();
    });
    this.draw();
  }

  include(name: string): void {
    this.included.add(name);
    this.draw();
  }

  /** A notice that says the same stays, with its buttons under the pointer. */
  private draw(): void {
    const { mod, item } = this;
    const own = new Set(item && mod.editsOf(item));
    // It holds up the whole mod, and may have no asset to be shown on.
    const lastRefused = mod.refusedEdits.at(-1);
    const edits =
      mod.edits.filter((edit) => own.has(edit) || this.included.has(edit.name) || edit === lastRefused);
    this.drawn = new Map(edits.map((edit) => {
      const verdict = mod.verdictOn(edit);
      const state = JSON.stringify([verdict, mod.options]);
      const old = this.drawn.get(edit);
      return [edit,
        old?.state === state ? old : { state, element: makeNotice(mod, edit, verdict) }];
    }));
    const elements = [...this.drawn.values()].map(({ element }) => element);
    if (elements.length !== this.element.children.length || elements.some((each) => !each.isConnected))
      fill(this.element, ...elements);
  }
}
