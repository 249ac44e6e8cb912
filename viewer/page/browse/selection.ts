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

/** All that the tree shows below an item. */
function descendants(item: Item, found: Item[] = []): Item[] {
  for (const child of item.asset ? [] : item.children) {
    found.push(child);
    descendants(child, found);
  }
  return found;
}

/**
 * What lies below `scope`, is of the place's kind, and has each word of its search in its path.
 * A search gives what `convert` would write, then the pieces of that, then files with nothing to draw.
 */
export function selectItems(scope: Item, place: Place): Item[] {
  const filter = filterOf(place);
  const words = place.search?.toLowerCase().replaceAll("\\", "/").match(/\S+/g) ?? [];
  if (words.length === 0)
    return scope.gather((item) => isOfKind(item, filter));
  const isMatch = (item: Item): boolean => {
    const path = item.path.slice(scope.path.length).toLowerCase();
    return words.every((word) => path.includes(word));
  };
  const matches = [...new Set([...scope.gather(isMatch), ...descendants(scope).filter(isMatch)])];
  return matches.filter((item) => isOfKind(item, filter))
    .concat(filter === "all" ? matches.filter((item) => item.icon === "file") : []);
}
