// What is on show, kept after the # of the address so that reloading and going back restore it.

export type Place = Partial<Record<string, string>>;

const WRITE_DELAY = 200; // browsers ration changes of the address

let current: Place = {};
let timer = 0;
let show: () => void;

export function linkTo(place: Place): string {
  const parts = Object.entries(place).flatMap(([name, value]) =>
    value ? [`${name}=${encodeURIComponent(value).replace(/%2[CF]/g, decodeURIComponent)}`] : []);
  return `#${parts.join("&")}`;
}

function write(): void {
  clearTimeout(timer);
  history.replaceState(null, "", linkTo(current));
}

export function readAddress(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function here(): Readonly<Place> {
  return current;
}

/** Notes a change that is on show already, such as a move of the camera. */
export function note(change: Place): void {
  current = { ...current, ...change };
  clearTimeout(timer);
  timer = window.setTimeout(write, WRITE_DELAY);
}

/** Shows another place, and leaves no step for Back. */
export function replaceWith(place: Place): void {
  current = {};
  note(place);
  show();
}

export function goTo(place: Place): void {
  write();
  current = place;
  history.pushState(null, "", linkTo(place));
  show();
}

export function followAddress(showPlace: () => void): void {
  show = showPlace;
  const read = (): void => {
    clearTimeout(timer);
    current = readAddress();
    show();
  };
  window.addEventListener("popstate", read);
  read();
}
