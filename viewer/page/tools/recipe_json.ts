// A recipe as data. Whatever the page does not know of passes through it unchanged.

import type { Layout } from "../api";
import type { Item } from "../catalog";

/** An entry of `models` or `textures` is for the files that these match. */
export interface FileKeys { file: string; file_size?: number }
export interface ModelEntry extends FileKeys { name?: string; up?: string }
export interface PartEntry { at: number | string; picture: string | null; in?: string; uv_scale?: unknown }
export interface Recipe {
  version: number;
  layouts?: Layout[];
  models?: ModelEntry[];
  textures?: (FileKeys & { parts?: PartEntry[] })[];
}

export const EMPTY_RECIPE: Recipe = { version: 1, layouts: [] };

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function withLowerCaseKeys(_: string, value: unknown): unknown {
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toLowerCase(), inner])) : value;
}

/** Gives nothing for text that is too broken to change. The library names the mistake. */
export function parseRecipe(text: string): Recipe | undefined {
  try {
    const top: unknown = JSON.parse(text.trim(), withLowerCaseKeys);
    const layouts = isObject(top) ? top.layouts ?? [] : undefined;
    const isSound = Array.isArray(layouts) &&
      layouts.every((each) => isObject(each) && typeof each.layout === "string");
    return isSound ? top as Recipe : undefined;
  } catch {
    return undefined;
  }
}

/** With each innermost object on one line. */
export function writeRecipe(value: unknown, indent = ""): string {
  const inner = `${indent} `;
  if (typeof value !== "object" || value === null)
    return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  const texts = members.map(([key, member]) =>
    `${Array.isArray(value) ? "" : `${JSON.stringify(key)}: `}${writeRecipe(member, inner)}`);
  const [open, close] = Array.isArray(value) ? ["[", "]"] : ["{", "}"];
  return members.some(([, member]) => typeof member === "object" && member !== null)
    ? `${open}\n${inner}${texts.join(`,\n${inner}`)}\n${indent}${close}` : open + texts.join(", ") + close;
}

export function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Names are the same in any letter case, and layouts however they are spaced. */
export function isSameName(one: string, other: string): boolean {
  const [first, second] = [one, other].map((name) => name.trim().toLowerCase().replace(/ +/g, " "));
  return first === second;
}

/** With its folder, since games give one name and size to a file in each level's folder. */
export function fileKeys(file: Item): FileKeys {
  const end = file.lineage.slice(1).slice(-2).map(({ name }) => name).join("/");
  return { file: end || file.name, file_size: file.entry?.size };
}

export function layoutIn({ layouts }: Recipe, name: string): Layout | undefined {
  return layouts?.find(({ layout }) => isSameName(layout, name));
}

/** `changed` takes the place of `old`, or else comes last. */
export function replaced<T>(items: T[] | undefined, old: T | undefined, changed: T): T[] {
  return old ? (items ?? []).map((each) => each === old ? changed : each) : [...items ?? [], changed];
}
