// Controls whose values live in the address, and a picture that follows them.

import { here, note } from "../address";
import { getBytes, type Query } from "../api";
import { isWithin, type Item } from "../catalog";
import type { Command } from "../command";
import { checkbox, dropdown, failed, fill, h, section } from "../dom";
import { oneAtATime } from "../one_at_a_time";
import { ZoomCanvas } from "../picture/zoom_canvas";
import { readPng } from "../picture/png";
import type { Download, ViewContext } from "../view";
import { clamp, hex, messageOf, parseOffset, parseWhole, requireOffset } from "../text";

interface Range {
  min: number;
  max: number;
  /** How far an arrow key moves it with Shift. The slider keeps to such steps too. */
  bigStep?: () => number;
  /** Gives it a slider. */
  sliderEnd?: number;
  /** A place in a file, shown in hexadecimal. */
  isOffset?: boolean;
}

export interface PreviewRequest {
  /** What to ask the route for, and the command that does the same. */
  query: Query;
  command: Command;
  /** Beside the PNG. */
  downloads?: Download[];
  warnings?: string[];
}

const MAX_SUGGESTIONS = 200;

export class Form {
  readonly element = h("div", "form");
  onChange?: () => void;
  /** By key. */
  private readonly labels = new Map<string, string>();

  /** The library names the flags of its command, where the user has the controls with the same keys. */
  reword(message: string): string {
    return message.replace(/--([a-z-]+)( FILE| N\b)?/g, (whole, flag: string) => {
      const label = this.labels.get(flag.replaceAll("-", "_"));
      return label ? `“${label}”` : whole;
    });
  }

  hint(text: string): void {
    this.element.append(h("p", "hint", text));
  }

  text(key: string, label: string, usual: string, placeholder = ""): () => string {
    const input = this.addInput(key, label, usual, placeholder);
    return () => input.value.trim();
  }

  number(key: string, label: string, usual: number, range: Range): () => number {
    const { min, max, bigStep = (): number => 8, sliderEnd, isOffset } = range;
    const write = (number: number): string => isOffset ? `0x${hex(number)}` : String(number);
    const input = this.addInput(key, label, write(usual), "");
    const slider = h("input",
      { type: "range", min: String(min), max: String(sliderEnd), ariaLabel: `${label} slider` });
    const now = (): number => (isOffset ? parseOffset : parseWhole)(input.value) || 0;
    const move = (distance: number): void => {
      input.value = write(clamp(now() + distance, min, max));
      this.changed(key, input.value);
    };
    const follow = (): void => { slider.valueAsNumber = now(); };
    input.className = "number";
    input.onchange = follow;
    input.onkeydown = (event) => {
      const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (way) {
        event.preventDefault();
        move(event.shiftKey ? way * bigStep() : way);
        follow();
      }
    };
    slider.oninput = () => {
      const distance = slider.valueAsNumber - now();
      const steps = Math.sign(distance) * Math.ceil(Math.abs(distance) / bigStep());
      move(steps * bigStep());
      follow();
    };
    follow();
    if (sliderEnd)
      this.element.append(slider);
    return () => {
      if (isOffset)
        return requireOffset(label, input.value, max);
      const number = parseWhole(input.value);
      if (!(number >= min && number <= max))
        throw new Error(`${label} takes a whole number from ${min} to ${max}`);
      return number;
    };
  }

  /** A path from the top, or the name of one of the item's neighbours. Gives "" for none. */
  palette(item: Item): () => string {
    const input = this.addInput("palette", "Palette from", "", "name or path");
    const { path: top } = item.lineage[0] ?? item;
    const neighbours = item.parent?.children.slice(0, MAX_SUGGESTIONS) ?? [];
    this.element.append(h("datalist", { id: "neighbours" },
      ...neighbours.map(({ name }) => h("option", { value: name }))));
    input.setAttribute("list", "neighbours");
    return () => {
      const typed = input.value.trim().replaceAll("\\", "/");
      const isWhole = !typed || isWithin(typed, top);
      return isWhole ? typed : `${item.parent?.path ?? top}/${typed}`;
    };
  }

  choice(key: string, label: string, values: string[], usual: string): () => string {
    const first = values.indexOf(here()[key] ?? usual);
    const list = dropdown(label, values, Math.max(first, 0), () => { this.changed(key, list.value); });
    this.add(key, label, list);
    return () => list.value;
  }

  flag(key: string, label: string): () => boolean {
    this.element.append(checkbox(label, Boolean(here()[key]), (isSet) => {
      this.changed(key, isSet ? "1" : undefined);
    }));
    return () => Boolean(here()[key]);
  }

  private addInput(key: string, label: string, usual: string, placeholder: string): HTMLInputElement {
    const input = h("input", { type: "text", value: here()[key] ?? usual, placeholder, spellcheck: false });
    input.oninput = () => { this.changed(key, input.value); };
    this.add(key, label, input);
    return input;
  }

  private add(key: string, label: string, control: HTMLElement): void {
    this.labels.set(key, label);
    this.element.append(h("label", "control", h("span", {}, label), control));
  }

  private changed(key: string, value: string | undefined): void {
    note({ [key]: value });
    this.onChange?.();
  }
}

/** Shows what `route` makes of the form, as it changes. */
export async function preview(context: ViewContext, route: string, title: string, form: Form,
                              describe: () => PreviewRequest): Promise<void> {
  const { signal } = context;
  const canvas = new ZoomCanvas(signal);
  const state = h("div", "overlay");
  const colours = section("Colours", canvas.swatches);
  form.hint("↑ and ↓ step a number, and leap with Shift.");
  canvas.element.append(state);

  const draw = oneAtATime(async () => {
    try {
      const { query, command, downloads = [], warnings: own = [] } = describe();
      const { data, warnings } = await getBytes(route, query, { signal });
      canvas.show(await readPng(data));
      fill(state);
      const name = `${context.item.name}.${route}.png`;
      context.setActions({
        command, downloads: [...downloads, { label: "Download PNG", name, data }],
        warnings: [...own, ...warnings.map((warning) => form.reword(warning))],
      });
    } catch (failure) {
      fill(state, failed("No picture with these settings", form.reword(messageOf(failure))));
      context.setActions({});
    }
    colours.hidden = state.hasChildNodes() || !canvas.swatches.hasChildNodes();
  });
  form.onChange = () => void draw();
  await draw();
  signal.throwIfAborted();
  fill(context.stage, canvas.element);
  fill(context.panel, section(title, form.element), colours);
}
