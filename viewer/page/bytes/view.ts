// The tab for a file's bytes, and the fields that its parser read from them.

import { here, note } from "../address";
import { type Field, getLines, ofType } from "../api";
import type { Item } from "../catalog";
import { button, checkbox, empty, fill, h, onKeys, section, table } from "../dom";
import { icon } from "../icons";
import { keepSetting, setting } from "../settings";
import type { ViewContext } from "../view";
import { byteSize, counted, hex, messageOf, parseWhole, requireOffset } from "../text";
import { Dump } from "./dump";
import { FieldList } from "./field_list";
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

/** The box that shows the cursor's offset and takes another, and the place for its message. */
function makeOffsetBox(dump: Dump, size: number): [HTMLInputElement, HTMLElement] {
  const box = h("input", { type: "text", ariaLabel: "Offset", className: "number", spellcheck: false });
  const message = h("p", { className: "warning", role: "alert", hidden: true });
  box.onchange = () => {
    try {
      dump.select(requireOffset("Offset", box.value, size - 1));
      box.value = `0x${hex(dump.cursor)}`;
    } catch (failure) {
      fill(message, icon("failed"), messageOf(failure));
      message.hidden = false;
      box.ariaInvalid = "true";
    }
  };
  return [box, message];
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
  const [place, message] = makeOffsetBox(dump, entry.size);
  const summary = h("span", "count", "Reading the fields");
  const toolbar = h("div", "toolbar", h("label", "row", "Offset", place), message, summary);
  fill(context.stage, toolbar, dump.element);

  const values = h("div");
  const known: { fieldMap?: FieldMap; list?: FieldList } = {};
  const isBig = (): boolean => setting("endian") === "big";
  const tell = dump.onChange = (): void => {
    const { owner, cursor } = dump;
    const field = known.fieldMap?.fields[owner];
    if (place !== document.activeElement)
      place.value = `0x${hex(cursor)}`;
    message.hidden = true;
    place.ariaInvalid = null;
    note({ offset: cursor ? String(cursor) : undefined });
    fill(values, table([["field", field?.name ?? (known.fieldMap ? "unexplained" : "")],
      ["value", field?.value ?? ""], ...readNumbers(dump.ahead, !isBig())]));
    known.list?.followCursor();
  };
  fill(context.panel, section("At the cursor", values, checkbox("Big-endian", isBig(), (isSet) => {
    keepSetting("endian", isSet ? "big" : undefined);
    tell();
  })));
  dump.select(parseWhole(here().offset ?? String(item.asset?.find?.offset)) || 0);

  const fieldMap = known.fieldMap = new FieldMap(await fetchFields(file, context), entry.size);
  summary.textContent = summarise(fieldMap);
  if (fieldMap.fields.length > 0) {
    known.list = new FieldList(fieldMap.fields, dump, signal);
    context.panel.append(known.list.element);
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
