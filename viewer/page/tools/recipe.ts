// A scanned mesh beside its recipe: pick another reading or edit the text, and see the mesh change.

import { getBytes, getLines, type Layout, ofType, type Reading } from "../api";
import { Choice, failed, fill, h, section } from "../dom";
import type { ViewContext } from "../view";
import { counted, messageOf, percent } from "../text";
import { oneAtATime } from "../one_at_a_time";

interface Recipe { layouts: Layout[] }

/** What the user has changed, by layout. It carries over to every mesh until the page closes. */
const changedLayouts = new Map<string, Layout>();

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** With each innermost object on one line. */
function write(recipe: Recipe): string {
  return JSON.stringify(recipe, null, 1).replace(/\{[^{}[]*\}/g, (inner) => inner.replace(/\n */g, " "));
}

function withLayouts(recipe: Recipe, changes: Iterable<Layout>): Recipe {
  const layouts = new Map([...recipe.layouts, ...changes].map((each) => [each.layout, each]));
  return { ...recipe, layouts: [...layouts.values()] };
}

function noteChanges(draft: Recipe, found: Recipe): void {
  for (const layout of draft.layouts) {
    if (changedLayouts.has(layout.layout) || !found.layouts.some((each) => isSame(each, layout)))
      changedLayouts.set(layout.layout, layout);
  }
}

/** A layout's chosen readings work together, so they are one choice. */
function choicesByLayout(readings: Reading[]): Map<string, Reading[]> {
  const layouts = new Map<string, Reading[]>();
  for (const reading of readings) {
    const choices = layouts.get(reading.layout) ?? [];
    const chosen = reading.chosen && choices.find((choice) => choice.chosen);
    if (chosen)
      chosen.text += `\n${reading.text}`;
    else
      layouts.set(reading.layout, [...choices, { ...reading }]);
  }
  return layouts;
}

function makeChoice(reading: Reading, pick: () => void): HTMLElement {
  const changed = changedLayouts.get(reading.layout);
  const checked = changed ? isSame(changed.readings, reading.item.readings) : reading.chosen;
  return h("label", "reading", h("input", { type: "radio", name: reading.layout, checked, onchange: pick }),
    h("span", {}, reading.text),
    h("span", { className: "count", title: "Confidence" }, percent(reading.confidence)));
}

export async function showRecipe(context: ViewContext): Promise<void> {
  const { item, signal, commands } = context;
  const { path } = item.asset ?? item;
  const [{ Viewport }, lines, { data }] = await Promise.all([import("../model/viewport"),
    getLines("scan", { path, readings: 1 }, { signal }),
    getBytes("recipe", { path: item.file?.path ?? path }, { signal })]);
  signal.throwIfAborted();
  const found = JSON.parse(new TextDecoder().decode(data)) as Recipe;
  const choices = choicesByLayout(ofType(lines, "reading"));
  /** The text as it last made sense. */
  let draft = withLayouts(found, changedLayouts.values());
  const ownLayouts = (): Layout[] => draft.layouts.filter(({ layout }) => choices.has(layout));

  const editor = h("textarea", { ariaLabel: "Recipe", spellcheck: false }, write(draft));
  const [scene, tally, state] = [h("div", "stage"), h("output", "tally"), h("div", "overlay")];
  const viewport = Viewport.open(scene, signal);
  fill(context.stage, h("div", "area trial", scene, tally, state));

  const draw = oneAtATime(async () => {
    const body = editor.value;
    try {
      const glb = await getBytes("export", { path }, { signal, body });
      const model = await viewport?.show(glb.data);
      fill(tally, model && counted(model.triangleCount, "triangle"));
      fill(state);
      if (body === editor.value) {
        noteChanges(draft = JSON.parse(body) as Recipe, found);
        axes.show(ownLayouts()[0]?.up ?? "y");
      }
      context.setActions({
        command: commands.convert(item.path, { "--recipe": "recipe.json" }),
        downloads: [{ label: "Download GLB", name: `${item.name}.glb`, data: glb.data },
          { label: "Save recipe", name: "recipe.json", data: `${body.trim()}\n` }],
        warnings: glb.warnings,
      });
    } catch (failure) {
      fill(state, failed("No mesh with this recipe", messageOf(failure)));
      context.setActions({});
    }
  });
  const change = (layouts: Layout[]): void => {
    editor.value = write(draft = withLayouts(draft, layouts));
    void draw();
  };
  const pick = ({ item: picked }: Reading): void => {
    const present = draft.layouts.find(({ layout }) => layout === picked.layout);
    change([{ ...present ?? picked, readings: picked.readings }]);
  };
  editor.oninput = () => {
    for (const radio of context.panel.querySelectorAll<HTMLInputElement>("[type=radio]"))
      radio.checked = false;
    void draw();
  };

  const axes = new Choice<"y" | "z">("Up", { y: "Y is up", z: "Z is up" }, "y", (up) => {
    change(ownLayouts().map((layout) => ({ ...layout, up })));
  });
  axes.element.classList.add("corner");
  const lists = [...choices].map(([layout, readings], index) =>
    section(choices.size > 1 ? `Readings of layout ${index + 1} of ${choices.size}` : "Readings",
      h("p", { className: "hint name", title: layout }, layout),
      ...readings.map((reading) => makeChoice(reading, () => { pick(reading); }))));
  fill(context.panel, h("div", "readings", ...lists),
    Object.assign(section("Recipe", axes.element, editor), { className: "recipe" }), viewport?.panel);
  await draw();
}
