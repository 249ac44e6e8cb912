// The ways in which a scanned mesh's layouts may be read, as lists to pick from.

import { getLines, type Layout, ofType, type Reading } from "../api";
import { h, section } from "../dom";
import { percent } from "../text";
import type { ViewContext } from "../view";
import { EMPTY_RECIPE, isSame, layoutIn, type Recipe, replaced } from "./recipe_json";

/** A layout's chosen readings work together, so they are one choice. Each find repeats its file's. */
function choicesOf(layout: string, lines: Reading[]): Reading[] {
  const path = lines.find((line) => line.layout === layout)?.path;
  const own = lines.filter((line) => line.layout === layout && line.path === path);
  const chosen = own.filter((line) => line.chosen);
  const text = chosen.map((line) => line.text).join("\n");
  return [...chosen.slice(0, 1).map((line) => ({ ...line, text })), ...own.filter((line) => !line.chosen)];
}

/** By layout. A layout that the given recipe lists is never searched, so that takes a scan without it. */
export async function fetchChoices({ item, signal }: ViewContext, given: Recipe): Promise<Reading[][]> {
  const scan = async (path: string, body?: string): Promise<Reading[]> =>
    ofType(await getLines("scan", { path, readings: 1 }, { signal, body }), "reading");
  const lines = await scan((item.asset ?? item).path);
  const layouts = [...new Set(lines.map(({ layout }) => layout))];
  const searched = layouts.some((layout) => layoutIn(given, layout))
    ? await scan((item.file ?? item).path, JSON.stringify(EMPTY_RECIPE)) : [];
  return layouts.map((layout) => {
    const [own, others] = [choicesOf(layout, lines), choicesOf(layout, searched)];
    return own.filter((one) => !others.some((other) => isSame(one.item.readings, other.item.readings)))
      .concat(others);
  });
}

/** The readings with which the user leaves some batches out. They go with whichever is picked. */
function exclusionsOf(layout: Layout | undefined, picked: Layout): unknown[] {
  const listOf = (each?: Layout): { draw?: unknown; when?: unknown }[] =>
    Array.isArray(each?.readings) ? each.readings as [] : [];
  return listOf(layout).filter((reading) => String(reading.draw).toLowerCase() === "nothing" &&
    reading.when && !listOf(picked).some((each) => isSame(each, reading)));
}

function readingsWith(layout: Layout | undefined, picked: Layout): unknown[] {
  return [...exclusionsOf(layout, picked), ...picked.readings as unknown[]];
}

export function withReading(recipe: Recipe, { item: picked }: Reading): Recipe {
  const old = layoutIn(recipe, picked.layout);
  const layout = { ...old ?? picked, readings: readingsWith(old, picked) };
  return { ...recipe, layouts: replaced(recipe.layouts, old, layout) };
}

export class ReadingLists {
  readonly element = h("div", "readings");
  private readonly radios = new Map<Reading, HTMLInputElement>();

  constructor(choices: Reading[][], private readonly given: Recipe, pick: (reading: Reading) => void) {
    const makeRow = (reading: Reading): HTMLElement => {
      const radio = h("input", { type: "radio", name: reading.layout, onchange: () => { pick(reading); } });
      this.radios.set(reading, radio);
      return h("label", "reading", radio, h("span", {}, reading.text),
        h("span", { className: "count", title: "Confidence" }, percent(reading.confidence)));
    };
    this.element.append(...choices.map((readings, index) =>
      section(choices.length > 1 ? `Readings of layout ${index + 1} of ${choices.length}` : "Readings",
        h("p", { className: "hint name", title: readings[0]?.layout }, readings[0]?.layout),
        ...readings.map(makeRow))));
  }

  /** Marks what the recipe has. With none, or with a reading of the user's own, nothing is marked. */
  show(recipe: Recipe | undefined): void {
    for (const [{ layout: name, item, chosen }, radio] of this.radios) {
      const layout = recipe && layoutIn(recipe, name);
      const isAsGiven = chosen && isSame(layout?.readings, layoutIn(this.given, name)?.readings);
      const isFirst = radio === this.element.querySelector(`[name="${CSS.escape(name)}"]`);
      radio.checked = Boolean(recipe) &&
        ((isAsGiven && isFirst) || isSame(layout?.readings, readingsWith(layout, item)));
    }
  }
}
