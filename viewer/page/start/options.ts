// The options of `trowel view`, as controls.

import { getLines, ofType, type Query } from "../api";
import { checkbox, h, section } from "../dom";
import type { Host } from "../host";

const SWITCHES = {
  "all-lods": "Lower levels of detail and shadow meshes too",
  "opaque": "No transparency in pictures",
  "no-scan": "Leave files of no known format alone",
  "frames": "Final Fantasy Tactics: also assemble frames and animations",
  "join-chunks": "Twinsanity: also join linked chunks into one world",
  "plain-skins": "Twinsanity: leave out the vertex colours of skins",
};
const PATHS = { with: "More textures in", palette: "Palette", recipe: "Recipe" };
const LIMITS = ["max-depth", "max-members", "max-pixels", "max-vertices", "max-unpacked", "max-memory"];

/** With K, M or G for powers of 1024. Anything else is left for the route to refuse. */
function parseAmount(text: string): string | number {
  const [, digits, unit = ""] = /^\s*(\d+)\s*([KMG])\s*$/i.exec(text) ?? [];
  return digits ? Number(digits) * 1024 ** ("KMG".indexOf(unit.toUpperCase()) + 1) : text.trim();
}

export function optionsForm(host: Host): { element: HTMLElement; value: () => Query } {
  const values = new Map<string, () => string | number>();
  const row = (label: string, control: HTMLElement): HTMLElement =>
    h("div", "control", h("span", {}, label), control);

  const switches = Object.entries(SWITCHES).map(([name, label]) =>
    checkbox(label, false, (isSet) => values.set(name, () => Number(isSet))));
  const pathLabels = { ...PATHS, ...host.followsFolders && { edits: "Follow the edits in" } };
  const paths = Object.entries(pathLabels).map(([name, label]) => {
    const { element, value } = host.pathField(label, name === "with");
    values.set(name, value);
    return row(label, element);
  });
  const format = h("select", { ariaLabel: "Read it as" }, h("option", { value: "" }, "what it looks like"));
  values.set("as", () => format.value);
  const limits = LIMITS.map((name) => {
    const input = h("input", { type: "text", ariaLabel: name, placeholder: "default" });
    values.set(name, () => parseAmount(input.value));
    return row(`--${name}`, input);
  });

  const element = h("details", {}, h("summary", {}, "Options"), h("div", "options",
    section("What to show", ...switches, ...paths, row("Read it as", format)),
    section("Limits", ...limits, h("p", "hint", "Raise one only if a message names it."))));
  element.addEventListener("toggle", () => void getLines("formats", {}).then((lines) => {
    const readable = ofType(lines, "format").filter(({ read }) => read);
    format.append(...readable.map(({ name }) => h("option", {}, name)));
  }), { once: true });
  return { element, value: () => Object.fromEntries([...values].map(([name, value]) => [name, value()])) };
}
