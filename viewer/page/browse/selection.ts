// Which items a grid shows, and so which come before and after one that is opened from it.

import type { Place } from "../address";
import type { Item } from "../catalog";

export const FILTERS = { all: "All", picture: "Pictures", model: "Models", unknown: "Unknown" };
export type Filter = keyof typeof FILTERS;

export function filterOf(place: Place): Filter {
  return place.kind && Object.hasOwn(FILTERS, place.kind) ? place.kind as Filter : "all";
}

function isOfKind(item: Item, filter: Filter): boolean {
  if (filter === "all")
    return item.asset !== undefined || item.icon === "failed";
  return filter === "unknown" ? item.isUnknown : item.asset?.kind === filter;
}

/**
 * What lies below `scope`, is of the place's kind, and has each word of its search in its path.
 * A search of all kinds ends with the files that have nothing to draw.
 */
export function selectItems(scope: Item, place: Place): Item[] {
  const filter = filterOf(place);
  const words = place.search?.toLowerCase().replaceAll("\\", "/").match(/\S+/g) ?? [];
  if (words.length === 0)
    return scope.gather((item) => isOfKind(item, filter));
  const matches = scope.gather((item) => {
    const path = item.path.slice(scope.path.length).toLowerCase();
    return words.every((word) => path.includes(word));
  });
  return matches.filter((item) => isOfKind(item, filter))
    .concat(filter === "all" ? matches.filter((item) => item.icon === "file" && item.isLeaf) : []);
}

/** The grid that was on show last. */
export const lastGrid: { place: Place; items: Item[]; cursor?: Item; scrollTop: number } =
  { place: {}, items: [], scrollTop: 0 };
