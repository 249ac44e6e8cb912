// The options of `trowel pack` by which the user accepts what would be refused. Each is kept as it is
// typed: "--grow", "--ignore bones".

import type { Query } from "../api";

const LABELS: Partial<Record<string, string>> = {
  "--grow": "Let files move to the end of the disc",
  "--approximate": "Accept a rough match",
  "--keep-collision": "Leave the collision where it is",
  "--ignore origin": "Accept edits made from another file",
  "--ignore unreadable": "Accept files that Trowel cannot read",
  "--ignore texture-copies": "Leave a texture's copies as they are",
  "--ignore faint-paint": "Take a JPEG's faint differences for noise",
  "--ignore thumbnail": "Keep a level's old thumbnail",
};
const IGNORE = "--ignore ";

/** What is ignored is a kind of change, such as "bones", or a file. */
export function labelOf(option: string): string {
  const ignored = option.slice(IGNORE.length);
  return LABELS[option] ?? `Leave out ${ignored.includes(".") ? "" : "changes to "}${ignored}`;
}

/** Those that a refusal names as its cure, or that a command holds. */
export function optionsIn(text: string): string[] {
  const unquoted = text.replace(/(?<=--ignore )(["'])([\w.-]+)\1/g, "$2");
  return [...new Set(unquoted.match(/--(grow|approximate|keep-collision|ignore [\w-]+(\.[\w-]+)*)/g))];
}

export function asQuery(options: string[]): Query {
  const ignored = options.filter((option) => option.startsWith(IGNORE));
  const switches = options.filter((option) => !ignored.includes(option));
  return {
    ...Object.fromEntries(switches.map((option) => [option.slice("--".length), 1])),
    ignore: ignored.map((option) => option.slice(IGNORE.length)).join(),
  };
}
