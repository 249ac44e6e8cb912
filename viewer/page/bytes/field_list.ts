// The list of a file's fields, and a search among their names and values.

import type { Field } from "../api";
import { h, onKeys, section } from "../dom";
import { Scroller } from "../scroller";
import { clamp, counted, hex } from "../text";
import { type Dump, TINT_COUNT } from "./dump";

export class FieldList {
  readonly element: HTMLElement;
  /** Of indices into `fields`. */
  private readonly rows: Scroller<number>;
  private readonly search = h("input",
    { type: "text", placeholder: "Search fields", ariaLabel: "Search fields", spellcheck: false });
  private readonly tally = h("p", { className: "hint", role: "status" });
  /** It may hold other fields, one of which then owns the byte at the cursor. */
  private picked = -1;

  constructor(private readonly fields: Field[], private readonly dump: Dump, signal: AbortSignal) {
    const rows = this.rows = new Scroller<number>({ rowHeight: 24 }, (index) => this.makeRow(index), signal);
    Object.assign(rows.element, { role: "listbox", ariaLabel: "Fields", tabIndex: 0 });
    rows.onShow = () => {
      const { current } = this;
      rows.select((index) => index === current);
    };
    onKeys(rows.element, { ArrowDown: () => { this.step(1); }, ArrowUp: () => { this.step(-1); } });
    this.search.oninput = () => { this.filter(); };
    this.search.onkeydown = (event) => {
      const count = { ArrowUp: -1, ArrowDown: 1, Enter: event.shiftKey ? -1 : 1 }[event.key];
      if (count) {
        event.preventDefault();
        this.step(count);
      } else if (event.key === "Escape") {
        this.search.value = "";
        this.search.blur();
        this.filter();
      }
    };
    this.element = section("Fields", this.search, this.tally, rows.element);
    this.element.className = "rest";
    this.filter();
  }

  followCursor(): void {
    const row = this.rows.items.indexOf(this.current);
    if (row >= 0)
      this.rows.reveal(row);
    else
      this.rows.setItems(this.rows.items);
  }

  private get current(): number {
    return this.fields[this.picked]?.offset === this.dump.cursor ? this.picked : this.dump.owner;
  }

  private filter(): void {
    const words = this.search.value.toLowerCase().match(/\S+/g) ?? [];
    const found = this.fields.flatMap(({ name, value }, index) =>
      words.every((word) => `${name} ${value}`.toLowerCase().includes(word)) ? [index] : []);
    this.tally.textContent = found.length ? `${counted(found.length, "field")} found` : "No field matches";
    this.tally.hidden = words.length === 0;
    this.rows.element.hidden = found.length === 0;
    this.rows.setItems(found, () => { this.rows.element.scrollTop = 0; });
  }

  private pick(index: number): void {
    this.dump.select(this.fields[this.picked = index]?.offset ?? this.dump.cursor);
  }

  private step(count: number): void {
    const { items } = this.rows;
    const row = items.indexOf(this.current);
    this.pick(items[row < 0 ? 0 : clamp(row + count, 0, items.length - 1)] ?? -1);
  }

  private makeRow(index: number): HTMLElement {
    const { offset, name, value } = this.fields[index] as Field;
    return h("div", {
      className: "field", title: `0x${hex(offset)} ${name}: ${value}`, role: "option",
      onclick: () => { this.pick(index); },
    }, h("i", `tint-${index % TINT_COUNT}`), h("span", "name", name), h("span", "value", value));
  }
}
