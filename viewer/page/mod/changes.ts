// The list of changes, below the tree.

import { goTo } from "../address";
import { button, fill, h, iconButton } from "../dom";
import { icon } from "../icons";
import { Scroller } from "../scroller";
import { grouped } from "../text";
import { showBuildDialog } from "./build";
import { loadChanges, saveChanges } from "./changes_zip";
import { baseName, type Edit, namedPath, pathOf } from "./edit";
import type { Mod } from "./mod";
import { markOf, summaryOf } from "./notice";
import { labelOf } from "./options";
import { fileButton } from "./replace";

const ROW_HEIGHT = 42;
const MAX_ROWS = 5;

export class ChangeList {
  readonly element: HTMLElement;
  private readonly rows = new Scroller<Edit>({ rowHeight: ROW_HEIGHT }, (edit) => this.makeRow(edit));
  private readonly count = h("span", "total");
  private readonly notes = h("div", "notes");
  private readonly saveButton: HTMLButtonElement;
  private readonly buildButton: HTMLButtonElement;
  private edits: Edit[] = [];

  constructor(private readonly mod: Mod) {
    const loadButton = fileButton("Load", "upload", ".zip", (zip) => void loadChanges(mod, zip));
    this.saveButton = button("Save", () => void saveChanges(mod), "download");
    Object.assign(loadButton.firstChild ?? {},
      { className: "button bare", title: "Add the changes in a zip" });
    Object.assign(this.saveButton, { className: "button bare", title: "Save these changes as a zip" });
    this.buildButton = button("Build mod", () => {
      void mod.settled().then(() => { showBuildDialog(mod); });
    }, "disc");
    this.buildButton.classList.add("primary");
    this.element = h("section", { className: "changes", ariaLabel: "Changes" },
      h("div", "row", h("h2", {}, "Changes"), this.count, this.saveButton, loadButton),
      this.rows.element, this.notes, this.buildButton);
    mod.addEventListener("change", () => { this.refresh(); });
    this.refresh();
  }

  /** A file of the work folder that was only saved again is no change. */
  private isWorthListing(edit: Edit): boolean {
    const verdict = this.mod.verdictOn(edit);
    if (edit.data)
      return true;
    return verdict ? verdict.changes.length + verdict.refusals.length > 0
      : this.edits.some(({ name }) => name === edit.name);
  }

  private refresh(): void {
    const { mod } = this;
    const edits = this.edits = mod.edits.filter((edit) => this.isWorthListing(edit)).reverse();
    this.element.ariaBusy = String(mod.isBusy);
    this.count.textContent = edits.length > 0 ? grouped(edits.length) : "";
    this.saveButton.hidden = !edits.some(({ data }) => data);
    this.buildButton.hidden = this.rows.element.hidden = edits.length === 0;
    this.rows.element.style.height = `${Math.min(edits.length, MAX_ROWS) * ROW_HEIGHT}px`;
    this.rows.setItems(edits);
    this.rows.update((row, edit) => { this.dress(row, edit); });
    fill(this.notes, ...this.makeNotes());
  }

  private makeNotes(): HTMLElement[] {
    const { mod } = this;
    const { undone } = mod;
    const hint = mod.folder ? `Each save in ${mod.folder} shows here.`
      : this.edits.length === 0 && !undone && "Drop a PNG on a picture, or a GLB on a model, to replace it.";
    return [
      ...[...new Set(mod.failures.values())].map((text) =>
        h("p", { className: "warning", role: "alert" }, icon("failed"), text)),
      ...mod.options.map((option) => h("div", "row hint", h("span", { title: option }, labelOf(option)),
        iconButton("close", `No longer: ${labelOf(option)}`, () => {
          mod.setOptions(mod.options.filter((each) => each !== option));
        }))),
      undone && h("div", "row hint", h("span", "name", `Undid ${baseName(namedPath(undone))}`),
        h("button", { className: "link", onclick: () => { mod.redo(); } }, "Redo")),
      hint && h("p", "hint", hint),
    ].filter((note) => typeof note === "object");
  }

  private makeRow(edit: Edit): HTMLElement {
    const name = baseName(namedPath(edit));
    const open = (): void => { goTo({ path: pathOf(edit, this.mod.verdictOn(edit)) }); };
    const row = h("div", "change",
      h("button", { className: "branch", onclick: open }, h("span", "mark"),
        h("span", "words", h("span", "name", name), h("span", "caption"))),
      edit.data && iconButton("undo", `Undo ${name}`, () => { this.mod.undo(edit); }));
    this.dress(row, edit);
    return row;
  }

  private dress(row: HTMLElement, edit: Edit): void {
    const verdict = this.mod.verdictOn(edit);
    row.title = `${edit.name}\n${summaryOf(verdict)}`;
    row.classList.toggle("refused", Boolean(verdict?.refusals.length));
    row.querySelector(".mark")?.replaceChildren(markOf(verdict));
    row.querySelector(".caption")?.replaceChildren(summaryOf(verdict));
  }
}
