// Controls whose values live in the address, and a picture that follows them.

import { here, note } from "../address";
import { getBytes, type Query } from "../api";
import { checkbox, dropdown, failed, fill, h, section } from "../dom";
import { Easel } from "../picture/easel";
import { readPng } from "../picture/png";
import type { Frame } from "../view";
import { clamp, hex, messageOf, parseWhole } from "../words";

interface Range {
  least: number;
  most: number;
  /** For the arrow keys. Shift takes sixteen. */
  step?: () => number;
  isHex?: boolean;
  hasSlider?: boolean;
}

/** What to ask the server for, and the command that does the same. */
export interface Trial { query: Query; command: string }

export class Form {
  readonly element = h("div", "form");
  onChange?: () => void;

  text(key: string, label: string, usual: string, placeholder = ""): () => string {
    const input = h("input", { type: "text", value: here()[key] ?? usual, placeholder, spellcheck: false });
    input.oninput = () => { this.changed(key, input.value); };
    this.add(label, input);
    return () => input.value.trim();
  }

  number(key: string, label: string, usual: number, range: Range): () => number {
    const { least, most, step = (): number => 1, isHex, hasSlider } = range;
    const read = this.text(key, label, isHex ? `0x${hex(usual)}` : String(usual));
    const input = this.element.lastElementChild?.querySelector("input") as HTMLInputElement;
    const slider = h("input", { type: "range", min: String(least), max: String(most), ariaLabel: `${label} slider` });
    const set = (number: number): void => {
      const value = slider.valueAsNumber = clamp(number, least, most);
      input.value = isHex ? `0x${hex(value)}` : String(value);
      this.changed(key, input.value);
    };
    input.className = "number";
    input.onkeydown = (event) => {
      const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (way) {
        event.preventDefault();
        set((parseWhole(read()) || 0) + way * step() * (event.shiftKey ? 16 : 1));
      }
    };
    // By whole steps, so that what was lined up stays so.
    slider.oninput = () => {
      const now = parseWhole(read()) || 0;
      set(now + Math.trunc((slider.valueAsNumber - now) / step()) * step());
    };
    input.onchange = () => { slider.valueAsNumber = parseWhole(read()) || 0; };
    slider.valueAsNumber = parseWhole(read()) || 0;
    if (hasSlider)
      this.element.append(slider);
    return () => {
      const number = parseWhole(read());
      if (!(number >= least && number <= most))
        throw new Error(`${label} takes a whole number from ${least} to ${most}`);
      return number;
    };
  }

  choice(key: string, label: string, values: string[], usual: string): () => string {
    const first = values.indexOf(here()[key] ?? usual);
    const list = dropdown(label, values, Math.max(first, 0), () => { this.changed(key, list.value); });
    this.add(label, list);
    return () => list.value;
  }

  flag(key: string, label: string): () => boolean {
    this.element.append(checkbox(label, Boolean(here()[key]), (isSet) => {
      this.changed(key, isSet ? "1" : undefined);
    }));
    return () => Boolean(here()[key]);
  }

  private add(label: string, control: HTMLElement): void {
    this.element.append(h("label", "control", h("span", {}, label), control));
  }

  private changed(key: string, value: string | undefined): void {
    note({ [key]: value });
    this.onChange?.();
  }
}

/** Shows what `route` makes of the form, one request at a time, however fast the form changes. */
export async function preview(frame: Frame, route: string, title: string, form: Form,
                              describe: () => Trial): Promise<void> {
  const { signal } = frame;
  const easel = new Easel(signal);
  const state = h("div", "overlay");
  const colours = section("Colours", easel.swatches);
  const hint = h("p", "hint", "↑ and ↓ step a number; Shift steps further.");
  easel.element.append(state);

  const draw = async (): Promise<void> => {
    try {
      const { query, command } = describe();
      const { data, warnings } = await getBytes(route, query, { signal });
      easel.show(await readPng(data));
      fill(state);
      frame.offer({ command, download: { name: `${frame.item.name}.${route}.png`, data }, warnings });
    } catch (failure) {
      fill(state, failed("No picture with these settings", messageOf(failure)));
      frame.offer({});
    }
    colours.hidden = state.hasChildNodes() || !easel.swatches.hasChildNodes();
  };
  let last = draw();
  let isQueued = false;
  form.onChange = () => {
    if (isQueued)
      return;
    isQueued = true;
    last = last.then(() => {
      isQueued = false;
      return draw();
    });
  };
  await last;
  signal.throwIfAborted();
  fill(frame.stage, easel.element);
  fill(frame.panel, section(title, form.element, hint), colours);
}
