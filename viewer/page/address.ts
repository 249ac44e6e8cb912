// What is on show, kept after the # of the address so that reloading and going back restore it.

import { Store } from "./storage";

export type Place = Partial<Record<string, string>>;

/** What an entry of the browser's history holds beside its address. */
interface Step {
  /** The grids and searches that led here. Esc returns to the last. */
  trail: Place[];
  /** The view of the entry before. */
  previous?: string;
}

const WRITE_DELAY = 200; // browsers ration changes of the address
const MAX_TRAIL = 20;

/** How each view was left, with its camera and its controls. */
const views = new Store<Place>("sessionStorage", "trowel-views");

let current: Place = {};
let step: Step = { trail: [] };
let timer = 0;
let show: () => void;

export function linkTo(place: Place): string {
  const parts = Object.entries(place).flatMap(([name, value]) =>
    value ? [`${name}=${encodeURIComponent(value).replace(/%2[CF]/g, decodeURIComponent)}`] : []);
  return `#${parts.join("&")}`;
}

/** The same for places that differ only in a camera or a control. */
export function viewOf({ path, tab, search, kind }: Place): string {
  return linkTo({ path, tab, search, kind });
}

function cancelWrite(): void {
  clearTimeout(timer);
  timer = 0;
}

function write(): void {
  cancelWrite();
  history.replaceState(step, "", linkTo(current));
  views.set(viewOf(current), current);
}

export function readAddress(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function here(): Readonly<Place> {
  return current;
}

export function trail(): Place[] {
  return step.trail;
}

/** An item's tab, as the user last left it. */
export function tabOf(path: string, tab: string | undefined): Place {
  return views.get(viewOf({ path, tab })) ?? { path, tab };
}

/** Notes a change that is on show already, such as a move of the camera. */
export function note(change: Place): void {
  current = { ...current, ...change };
  if (!timer)
    write();
  cancelWrite();
  timer = window.setTimeout(write, WRITE_DELAY);
}

/** Another tab of the same item keeps the trail. */
function usualTrail({ path }: Place): Place[] {
  return path === current.path && !current.search ? step.trail : [];
}

/** Shows another place, and leaves no step for Back. */
export function replaceWith(place: Place, way = usualTrail(place)): void {
  views.set(viewOf(current), current);
  step = { ...step, trail: way };
  current = {};
  note(place);
  show();
}

export function goTo(place: Place, way = usualTrail(place)): void {
  if (viewOf(place) === viewOf(current))
    return;
  write();
  step = { trail: way, previous: viewOf(current) };
  current = place;
  history.pushState(step, "", linkTo(place));
  show();
}

/** Goes to a place from which Esc leads back here. */
export function goInto(place: Place): void {
  goTo(place, [...step.trail, current].slice(-MAX_TRAIL));
}

/** Goes to the end of the trail. Where that is the entry before, this one is taken off the history. */
export async function retreat(otherwise: Place): Promise<void> {
  const last = step.trail.at(-1) ?? otherwise;
  if (viewOf(last) !== step.previous) {
    goTo(last, step.trail.slice(0, -1));
    return;
  }
  write();
  history.back();
  await new Promise((resolve) => { window.addEventListener("popstate", resolve, { once: true }); });
}

/** An address with no path means `top`. */
export function followAddress(top: string, showPlace: () => void): void {
  show = showPlace;
  const read = (): void => {
    cancelWrite();
    current = { path: top, ...readAddress() };
    step = history.state as Step | null ?? { trail: [] };
    show();
  };
  window.addEventListener("popstate", () => {
    views.set(viewOf(current), current);
    read();
  });
  read();
}
