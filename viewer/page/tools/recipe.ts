// A scanned mesh beside its recipe: pick another reading or edit the text, and see the mesh change.

import { getBytes } from "../api";
import type { Item } from "../catalog";
import { button, Choice, failed, fill, h, section, toast } from "../dom";
import type { Model } from "../model/model";
import { oneAtATime } from "../one_at_a_time";
import { counted, messageOf } from "../text";
import type { ViewContext } from "../view";
import { Bindings } from "./bindings";
import { fetchChoices, ReadingLists, withReading } from "./readings";
import { getRecipeText, RecipeDraft } from "./recipe_draft";
import { fileKeys, isSameName, parseRecipe, type Recipe, replaced, writeRecipe } from "./recipe_json";

/** How the library begins a message about the recipe's text, as against one about the mesh. */
const MISTAKE = "the recipe: ";
const MAX_SIZE = 1 << 20;

type Axis = "y" | "z";

function checkSize(text: string): void {
  if (!text.trim())
    throw new Error(`${MISTAKE}it is empty. Undo or Start again brings one back`);
  if (new Blob([text]).size > MAX_SIZE)
    throw new Error(`${MISTAKE}it is larger than 1 MiB`);
}

function withUp(recipe: Recipe, model: Item, up: Axis): Recipe {
  const keys = { ...fileKeys(model.file ?? model), name: model.name };
  const old = recipe.models?.find(({ file, name = "" }) =>
    isSameName(file, keys.file) && isSameName(name, keys.name));
  const models = replaced(recipe.models, old, { ...old ?? keys, up });
  return { ...recipe, version: Math.max(recipe.version, 2), models };
}

/** The axis of the file that the GLB's nodes turn upwards. */
function upOf({ drawables: [first] }: Model): Axis {
  const [, , , , , fromY = 1, , , , fromZ = 0] = first?.matrixWorld.elements ?? [];
  return Math.abs(fromZ) > Math.abs(fromY) ? "z" : "y";
}

export async function showRecipe(context: ViewContext): Promise<void> {
  const { item, signal, commands } = context;
  const asset = item.asset ?? item;
  const [{ Viewport }, draft, foundText] = await Promise.all([import("../model/viewport"),
    RecipeDraft.open(context), getRecipeText("recipe", (item.file ?? item).path, signal)]);
  const choices = await fetchChoices(context, draft.given);
  const found = parseRecipe(foundText)?.layouts ?? [];
  draft.offer(found);

  const editor = h("textarea", { ariaLabel: "Recipe", spellcheck: false }, draft.text);
  const [scene, tally, state] = [h("div", "stage"), h("output", "tally"), h("div", "overlay")];
  const viewport = Viewport.open(scene, signal);
  fill(context.stage, h("div", "area trial", scene, tally, state));
  /** Nothing while the text has a mistake. */
  let recipe: Recipe | undefined;
  let up: Axis = "y";
  let drawn: Promise<void>;
  let waitingChanges = 0;

  const draw = oneAtATime(async () => {
    const body = draft.text;
    const save = { label: "Save recipe", name: "recipe.json", data: `${body.trim()}\n` };
    recipe = parseRecipe(body);
    try {
      checkSize(body);
      const [glb] = await Promise.all([getBytes("export", { path: asset.path }, { signal, body }),
        bindings.show(body)]);
      const model = await viewport?.show(glb.data);
      up = model ? upOf(model) : up;
      fill(tally, model && counted(model.triangleCount, "triangle"));
      fill(state);
      context.setActions({
        command: commands.convert(item, { "--recipe": "recipe.json" }),
        downloads: [{ label: "Download GLB", name: `${item.name}.glb`, data: glb.data }, save],
        warnings: glb.warnings,
      });
    } catch (failure) {
      const text = messageOf(failure);
      const isMistake = text.startsWith(MISTAKE);
      recipe = isMistake ? undefined : recipe;
      fill(state, isMistake ? failed("The recipe has a mistake", text.slice(MISTAKE.length))
        : failed("No mesh with this recipe", text));
      context.setActions({ downloads: isMistake ? [] : [save] });
    }
    if (body === draft.text && waitingChanges === 0)
      showControls();
  });
  const showControls = (): void => {
    lists.show(recipe);
    axes.show(up);
  };

  const earlier: string[] = [];
  const undo = Object.assign(button("Undo", () => {
    draft.text = earlier.pop() ?? draft.text;
    showDraft();
  }), { disabled: true });
  const showDraft = (): void => {
    editor.value = draft.text;
    undo.disabled = earlier.length === 0;
    drawn = draw();
  };
  let isTyping = false;
  editor.onblur = () => { isTyping = false; };
  editor.oninput = () => {
    if (!isTyping)
      earlier.push(draft.text);
    isTyping = true;
    draft.text = editor.value;
    showDraft();
  };
  const reset = button("Start again", () => {
    earlier.push(draft.text);
    draft.reset(found);
    showDraft();
  });

  /** It waits until the library has checked the text, so as never to write over a mistake. */
  const change = async (edit: (recipe: Recipe) => Recipe): Promise<void> => {
    waitingChanges++;
    await drawn;
    waitingChanges--;
    const latest = recipe && parseRecipe(draft.text);
    if (latest) {
      earlier.push(draft.text);
      draft.text = writeRecipe(edit(latest));
      showDraft();
    } else {
      toast("Correct the recipe's text first, or press Undo.");
      showControls();
    }
  };
  const lists = new ReadingLists(choices, draft.given, (reading) =>
    void change((old) => withReading(old, reading)));
  const bindings = new Bindings(context, (edit) => void change(edit));
  const axes = new Choice<Axis>("Up", { y: "Y is up", z: "Z is up" }, up, (axis) =>
    void change((old) => withUp(old, asset, axis)));
  axes.element.classList.add("corner");
  fill(context.panel, lists.element, bindings.element, Object.assign(
    section("Recipe", axes.element, editor, h("div", "row", undo, reset)), { className: "recipe" }),
  viewport?.panel);
  await (drawn = draw());
}
