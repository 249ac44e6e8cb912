// A scanned mesh beside its recipe: pick another reading or edit the text, and see the mesh change.

import { getBytes, getLines, ofType, type Reading } from "../api";
import { failed, fill, h, section } from "../dom";
import type { Frame } from "../view";
import { messageOf, percent } from "../words";
import { oneAtATime } from "./form";

type Layout = Reading["item"];
interface Recipe { layouts: Layout[] }

/** What the user has settled on, by layout. It carries over to every mesh until the page closes. */
const decisions = new Map<string, Layout>();

/** With each innermost object on one line. */
function write(recipe: Recipe): string {
  return JSON.stringify(recipe, null, 1).replace(/\{[^{}[]*\}/g, (inner) => inner.replace(/\n */g, " "));
}

function withDecisions(recipe: Recipe, ...latest: Layout[]): Recipe {
  const all = [...recipe.layouts, ...decisions.values(), ...latest];
  const layouts = new Map(all.map((item) => [item.layout, item]));
  return { ...recipe, layouts: [...layouts.values()] };
}

/** A layout's chosen readings work together, so they are one choice. */
function choicesByLayout(readings: Reading[]): Map<string, Reading[]> {
  const layouts = new Map<string, Reading[]>();
  for (const reading of readings) {
    const choices = layouts.get(reading.layout) ?? [];
    const chosen = reading.is_chosen && choices.find((choice) => choice.is_chosen);
    if (chosen)
      chosen.text += `\n${reading.text}`;
    else
      layouts.set(reading.layout, [...choices, { ...reading }]);
  }
  return layouts;
}

function makeChoice(reading: Reading, pick: () => void): HTMLElement {
  const decision = decisions.get(reading.layout);
  const checked = decision ? JSON.stringify(decision) === JSON.stringify(reading.item) : reading.is_chosen;
  return h("label", "reading", h("input", { type: "radio", name: reading.layout, checked, onchange: pick }),
    h("span", {}, reading.text), h("span", "count", percent(reading.confidence)));
}

export async function showRecipe(frame: Frame): Promise<void> {
  const { item, signal, commands } = frame;
  const { path } = item.asset ?? item;
  const [{ Theatre }, lines, { data }] = await Promise.all([import("../model/theatre"),
    getLines("scan", { path, readings: 1 }, { signal }),
    getBytes("recipe", { path: item.file?.path ?? path }, { signal })]);
  signal.throwIfAborted();
  const found = JSON.parse(new TextDecoder().decode(data)) as Recipe;

  const editor = h("textarea", { ariaLabel: "Recipe", spellcheck: false }, write(withDecisions(found)));
  const [scene, state] = [h("div", "stage"), h("div", "overlay")];
  const theatre = Theatre.open(scene, signal);
  fill(frame.stage, h("div", "area trial", scene, state));

  const draw = oneAtATime(async () => {
    const body = editor.value;
    try {
      const glb = await getBytes("export", { path }, { signal, body });
      await theatre?.show(glb.data);
      fill(state);
      for (const each of (JSON.parse(body) as Recipe).layouts)
        decisions.set(each.layout, each);
      frame.offer({
        command: commands.convert(item.path, { "--recipe": "recipe.json" }),
        download: { name: "recipe.json", data: `${body.trim()}\n`, label: "Save recipe" },
        warnings: glb.warnings,
      });
    } catch (failure) {
      fill(state, failed("No mesh with this recipe", messageOf(failure)));
      frame.offer({});
    }
  });
  const lists = [...choicesByLayout(ofType(lines, "reading"))].map(([layout, choices]) =>
    section("Readings", h("p", { className: "hint name", title: layout }, layout),
      ...choices.map((reading) => makeChoice(reading, () => {
        editor.value = write(withDecisions(found, reading.item));
        void draw();
      }))));
  editor.oninput = () => {
    for (const radio of frame.panel.querySelectorAll<HTMLInputElement>("[type=radio]"))
      radio.checked = false;
    void draw();
  };
  fill(frame.panel, ...lists, Object.assign(section("Recipe", editor), { className: "rest wide" }),
    theatre?.panel);
  await draw();
}
