// The tab for a file's bytes, and the fields that its parser read from them.

import { here, note } from "../address";
import { type Field, getLines, ofType } from "../api";
import type { Item } from "../catalog";
import { button, checkbox, empty, fill, h, onKeys, section, table } from "../dom";
import { Scroller } from "../scroller";
import type { ViewContext } from "../view";
import { byteSize, counted, hex, parseWhole } from "../text";
import { Dump, TINT_COUNT } from "./dump";
import { FieldMap } from "./fields";

function readNumbers(bytes: DataView, isLittle: boolean): [string, string][] {
  const read = (size: number, get: () => number[]): string =>
    bytes.byteLength < size ? "" : [...new Set(get())].join(" or ");
  return [
    ["8 bits", read(1, () => [bytes.getUint8(0), bytes.getInt8(0)])],
    ["16 bits", read(2, () => [bytes.getUint16(0, isLittle), bytes.getInt16(0, isLittle)])],
    ["32 bits", read(4, () => [bytes.getUint32(0, isLittle), bytes.getInt32(0, isLittle)])],
    ["float", read(4, () => [Number(bytes.getFloat32(0, isLittle).toPrecision(7))])],
  ];
}

function summarise({ fields, unexplained, size }: FieldMap): string {
  if (fields.length === 0)
    return "No field explains any of this file.";
  const share = unexplained < size / 1000 ? "under 0.1" : (100 * unexplained / size).toFixed(1);
  return `${counted(fields.length, "field")}; ` +
    (unexplained ? `${byteSize(unexplained)} (${share}%) unexplained` : "every byte is explained");
}

/** What a scan found counts as a field too. */
async function fetchFields(file: Item, { signal, commands }: ViewContext): Promise<Field[]> {
  const { path } = file;
  const isScanned = (file.isUnknown && !commands.has("no-scan")) || file.children.some(({ find }) => find);
  const [lines, scanned] = await Promise.all([getLines("describe", { path, fields: 1 }, { signal }),
    isScanned ? getLines("scan", { path }, { signal }) : []]);
  return ofType(lines, "field").concat(ofType(scanned, "find").map(({ offset, size, kind, reading }) =>
    ({ type: "field", offset, size, name: `found ${kind}`, value: reading })));
}

function makeFieldList(fieldMap: FieldMap, dump: Dump, signal: AbortSignal): Scroller<number> {
  const list = new Scroller<number>({ rowHeight: 24 }, (index) => {
    const { offset, name, value } = fieldMap.fields[index] as Field;
    return h("div", {
      className: "field", title: `0x${hex(offset)} ${name}: ${value}`, role: "option",
      ariaSelected: String(index === dump.owner), onclick: () => { dump.select(offset); },
    }, h("i", `tint-${index % TINT_COUNT}`), h("span", "name", name), h("span", "value", value));
  }, signal);
  Object.assign(list.element, { role: "listbox", ariaLabel: "Fields" });
  return list;
}

export async function showBytes(context: ViewContext): Promise<void> {
  const { signal, item } = context;
  const file = item.file ?? item;
  const { path, entry } = file;
  if (!entry?.size) {
    fill(context.stage, empty("file", "No bytes", "This file is empty."));
    return;
  }
  const inherits = ["all-lods", "palette", "with", "recipe", "as"];
  context.setActions({ command: context.commands.write("info", path, { "--fields": true }, inherits) });

  const dump = new Dump(path, entry.size, signal);
  const place = h("input", { type: "text", ariaLabel: "Offset", className: "number", spellcheck: false });
  place.onchange = () => {
    const offset = parseWhole(place.value);
    dump.select(isNaN(offset) ? dump.cursor : offset);
  };
  const summary = h("span", "count", "Reading the fields");
  const toolbar = h("div", "toolbar", h("label", "row", "Offset", place), summary);
  fill(context.stage, toolbar, dump.element);

  const values = h("div");
  const known: { fieldMap?: FieldMap; list?: Scroller<number> } = {};
  let isLittle = true;
  const tell = dump.onChange = (): void => {
    const { owner, cursor } = dump;
    const field = known.fieldMap?.fields[owner];
    if (place !== document.activeElement)
      place.value = `0x${hex(cursor)}`;
    note({ offset: cursor ? String(cursor) : undefined });
    fill(values, table([["field", field?.name ?? (known.fieldMap ? "unexplained" : "")],
      ["value", field?.value ?? ""], ...readNumbers(dump.ahead, isLittle)]));
    if (field)
      known.list?.reveal(owner);
    known.list?.update((row, index) => { row.ariaSelected = String(index === owner); });
  };
  fill(context.panel, section("At the cursor", values, checkbox("Big-endian", false, (isBig) => {
    isLittle = !isBig;
    tell();
  })));
  dump.select(parseWhole(here().offset ?? String(item.asset?.find?.offset)) || 0);

  const fieldMap = known.fieldMap = new FieldMap(await fetchFields(file, context), entry.size);
  summary.textContent = summarise(fieldMap);
  if (fieldMap.fields.length > 0) {
    known.list = makeFieldList(fieldMap, dump, signal);
    context.panel.append(Object.assign(section("Fields", known.list.element), { className: "rest" }));
    known.list.setItems([...fieldMap.fields.keys()]);
  }
  if (fieldMap.fields.length > 0 && fieldMap.unexplained > 0) {
    const next = (): void => { dump.select(fieldMap.gapAfter(dump.cursor)?.start ?? 0); };
    const nextButton = Object.assign(button("Next unexplained", next), { title: "N" });
    nextButton.prepend(h("i", "unexplained"));
    toolbar.append(nextButton);
    onKeys(document.body, { n: next }, signal);
  }
  dump.explain(fieldMap);
}
