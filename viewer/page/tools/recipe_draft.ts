// The user's recipe for the whole game, exactly as it was typed. It starts as the one that the viewer
// was given, and the browser keeps it, mistakes and all.

import { getBytes, type Layout } from "../api";
import type { Item } from "../catalog";
import { Store } from "../storage";
import type { ViewContext } from "../view";
import { EMPTY_RECIPE, isSame, layoutIn, parseRecipe, type Recipe, writeRecipe } from "./recipe_json";

interface Draft {
  text: string;
  /** The recipe that the viewer was given. With another, the draft no longer applies. */
  given: string;
  /** What a scan found in the file last on show. Unless the user changes them, they stay with that file. */
  offered: Layout[];
}

const drafts = new Store<Draft>("localStorage", "trowel-recipes", 10);

export async function getRecipeText(route: string, path: string, signal: AbortSignal): Promise<string> {
  return new TextDecoder().decode((await getBytes(route, { path }, { signal })).data);
}

export class RecipeDraft {
  /** What the viewer was given, or an empty one. */
  readonly given: Recipe;
  private draft: Draft;

  static async open({ catalog: { root }, signal }: ViewContext): Promise<RecipeDraft> {
    return new RecipeDraft(root, await getRecipeText("given_recipe", root.path, signal));
  }

  private constructor(private readonly root: Item, givenText: string) {
    this.given = parseRecipe(givenText) ?? EMPTY_RECIPE;
    const kept = drafts.get(this.key);
    this.draft = kept?.given === givenText ? kept
      : { text: writeRecipe(this.given), given: givenText, offered: [] };
  }

  get text(): string {
    return this.draft.text;
  }

  set text(text: string) {
    drafts.set(this.key, this.draft = { ...this.draft, text });
  }

  /** Adds the layouts that it lacks, for the user to correct, in place of those of the file before. */
  offer(found: Layout[]): void {
    const recipe = parseRecipe(this.text);
    if (!recipe)
      return;
    const { offered: before } = this.draft;
    const own = recipe.layouts?.filter((layout) => !before.some((each) => isSame(each, layout)));
    const offered = found.filter(({ layout }) => !layoutIn({ ...recipe, layouts: own }, layout));
    const names = (layouts: Layout[] = []): string[] => layouts.map((each) => JSON.stringify(each)).sort();
    const layouts = [...own ?? [], ...offered];
    const isAsTyped = isSame(names(layouts), names(recipe.layouts));
    const text = isAsTyped ? this.text : writeRecipe({ ...recipe, layouts });
    this.draft = { ...this.draft, offered, text };
  }

  /** Forgets every change. */
  reset(found: Layout[]): void {
    drafts.set(this.key, undefined);
    this.draft = { ...this.draft, text: writeRecipe(this.given), offered: [] };
    this.offer(found);
  }

  private get key(): string {
    return `${this.root.path} ${this.root.entry?.size ?? 0}`;
  }
}
