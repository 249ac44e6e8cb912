// The hex dump. It scrolls by itself, since no element can be as tall as a disc is long.

import { getBytes } from "../api";
import { failed, fill, h, onDrag, onKeys, onResize, onWheel } from "../dom";
import { clamp, hex, messageOf } from "../text";
import type { FieldMap, Span } from "./fields";

/** Below this many pixels, a row has 8 bytes and not 16. */
const FULL_WIDTH = 640;
const ROW_HEIGHT = 22;
const READ_AROUND = 16 << 10;
export const TINT_COUNT = 6;

function asCharacter(byte: number): string {
  return byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·";
}

export class Dump {
  private readonly rows = h("div", { className: "dump", role: "group", tabIndex: 0, ariaLabel: "Bytes" });
  private readonly map = h("canvas", { width: 1, height: 512 });
  private readonly thumb = h("div", "thumb");
  private readonly bar = h("div", { className: "map", title: "The whole file" }, this.map, this.thumb);
  readonly element = h("div", "area hex", this.rows, this.bar);
  cursor = 0;
  /** Hears that the cursor has moved, or that its bytes have come. */
  onChange?: () => void;
  private fieldMap?: FieldMap;
  private rowSize = 16;
  private topRow = 0;
  private loaded = { start: 0, bytes: new Uint8Array() };
  private isLoading = false;

  constructor(private readonly path: string, private readonly size: number,
              private readonly signal: AbortSignal) {
    onResize(this.element, signal, () => { this.resize(); });
    onWheel(this.element, (pixels) => { this.scrollTo(this.topRow + pixels / ROW_HEIGHT); });
    onDrag(this.bar, (_right, _down, event) => {
      const box = this.bar.getBoundingClientRect();
      this.scrollTo((event.clientY - box.top) / box.height * size / this.rowSize - this.rowCount / 2);
    });
    this.rows.onpointerdown = ({ target }) => {
      if (target instanceof HTMLElement && target.dataset.at)
        this.select(Number(target.dataset.at));
    };
    onDrag(this.rows, (_right, down, { pointerType }) => {
      if (pointerType === "touch")
        this.scrollTo(this.topRow - down / ROW_HEIGHT);
    });
    const step = (bytes: number, rows = (): number => 0) => (): void => {
      this.select(this.cursor + bytes + rows() * this.rowSize);
    };
    // Wherever the focus is, unless that has a use of its own for the key.
    onKeys(document.body, {
      ArrowLeft: step(-1), ArrowRight: step(1), ArrowUp: step(0, () => -1), ArrowDown: step(0, () => 1),
      PageUp: step(0, () => -this.rowCount), PageDown: step(0, () => this.rowCount),
      Home: step(-size), End: step(size),
    }, signal);
  }

  /** As many of the bytes from the cursor on as have come. */
  get ahead(): DataView {
    const from = this.cursor - this.loaded.start;
    return new DataView(this.loaded.bytes.slice(Math.max(from, 0), from < 0 ? 0 : from + 4).buffer);
  }

  /** The index of the field at the cursor, or -1. */
  get owner(): number {
    return this.fieldMap?.owners({ start: this.cursor, end: this.cursor + 1 })[0] ?? -1;
  }

  explain(fieldMap: FieldMap): void {
    this.fieldMap = fieldMap;
    const context = this.map.getContext("2d");
    const scale = this.map.height / this.size;
    if (context) {
      context.fillStyle = getComputedStyle(this.map).color;
      for (const { start, end } of fieldMap.gaps)
        context.fillRect(0, start * scale, 1, Math.max((end - start) * scale, 0.2));
    }
    this.bar.classList.add("explained");
    this.draw();
    this.onChange?.();
  }

  select(offset: number): void {
    this.cursor = clamp(offset, 0, this.size - 1);
    const row = Math.floor(this.cursor / this.rowSize);
    const nearest = clamp(this.topRow, row - this.rowCount + 1, row);
    this.scrollTo(Math.abs(nearest - this.topRow) > 2 ? row - 4 : nearest);
    this.onChange?.();
  }

  private get rowCount(): number {
    return Math.max(Math.floor(this.rows.clientHeight / ROW_HEIGHT) - 2, 5);
  }

  private get inSight(): Span {
    const start = Math.floor(this.topRow) * this.rowSize;
    return { start, end: Math.min(start + (this.rowCount + 1) * this.rowSize, this.size) };
  }

  private resize(): void {
    const isNarrow = this.element.classList.toggle("narrow", this.element.clientWidth < FULL_WIDTH);
    const top = this.topRow * this.rowSize;
    const isChanged = this.rowSize !== (isNarrow ? 8 : 16);
    this.rowSize = isNarrow ? 8 : 16;
    this.scrollTo(top / this.rowSize);
    if (isChanged)
      this.select(this.cursor);
  }

  private scrollTo(row: number): void {
    this.topRow = clamp(row, 0, Math.ceil(this.size / this.rowSize) - this.rowCount);
    this.draw();
  }

  private async load({ start: first, end }: Span): Promise<void> {
    const start = Math.max(first - READ_AROUND, 0);
    const size = Math.min(end + READ_AROUND, this.size) - start;
    this.isLoading = true;
    try {
      const query = { path: this.path, offset: start, size };
      const { data, warnings } = await getBytes("read", query, { signal: this.signal });
      if (data.byteLength < size)
        throw new Error(warnings[0] ?? "the file ends early");
      this.loaded = { start, bytes: new Uint8Array(data) };
    } catch (failure) {
      fill(this.rows, failed("These bytes cannot be read", messageOf(failure)));
      return;
    } finally {
      this.isLoading = false;
    }
    this.draw();
    this.onChange?.();
  }

  private draw(): void {
    const span = this.inSight;
    this.thumb.style.top = `${100 * span.start / this.size}%`;
    this.thumb.style.height = `${100 * (span.end - span.start) / this.size}%`;
    const { start, bytes } = this.loaded;
    if (span.start < start || span.end > start + bytes.length) {
      if (!this.isLoading)
        void this.load(span);
      return;
    }
    const owners = this.fieldMap?.owners(span);
    const current = this.owner;
    const makeCell = (at: number, show: (byte: number) => string): HTMLElement => {
      const byte = bytes[at - start];
      if (byte === undefined)
        return h("span");
      const owner = owners?.[at - span.start];
      const field = this.fieldMap?.fields[owner ?? -1];
      const cell = h("span", { title: field ? `${field.name}: ${field.value}` : "" }, show(byte));
      cell.dataset.at = String(at);
      if (owner !== undefined)
        cell.className = field ? `tint-${owner % TINT_COUNT}` : "unexplained";
      cell.classList.toggle("zero", byte === 0);
      cell.classList.toggle("current", field !== undefined && owner === current);
      cell.classList.toggle("cursor", at === this.cursor);
      return cell;
    };
    const columns = [...Array(this.rowSize).keys()];
    const lines = [h("div", "line heading", h("span", "offset"),
      h("span", "digits", ...columns.map((column) => h("span", {}, hex(column)))))];
    for (let first = span.start; first < span.end; first += this.rowSize) {
      const cells = (show: (byte: number) => string): HTMLElement[] =>
        columns.map((column) => makeCell(first + column, show));
      lines.push(h("div", "line", h("span", "offset", hex(first, 8)),
        h("span", "digits", ...cells((byte) => hex(byte, 2))),
        h("span", "characters", ...cells(asCharacter))));
    }
    fill(this.rows, ...lines);
  }
}
