// A list or grid of any length, of which only the cells in sight exist.

import { h, onResize } from "./dom";
import { clamp } from "./text";

const SPARE_ROWS = 1;

let cellCount = 0;

interface Shape {
  rowHeight: number;
  /** Makes it a grid, with as many columns as fit. */
  minWidth?: number;
}

export class Scroller<T> {
  readonly element = h("div", "scroller");
  items: T[] = [];
  columns = 1;
  /** Hears which items are in sight. */
  onShow?: (items: T[]) => void;
  private readonly sheet = this.element.appendChild(h("div", "sheet"));
  private cells = new Map<T, HTMLElement>();

  constructor(private readonly shape: Shape, private readonly makeCell: (item: T) => HTMLElement,
              signal?: AbortSignal) {
    this.element.onscroll = () => { this.layOut(); };
    onResize(this.element, signal, () => { this.layOut(); });
  }

  get pageSize(): number {
    return Math.max(1, Math.floor(this.element.clientHeight / this.shape.rowHeight)) * this.columns;
  }

  /** Items that stay keep their cells. `scroll` is called when there is room for them all. */
  setItems(items: T[], scroll?: () => void): void {
    this.items = items;
    this.measure();
    scroll?.();
    this.layOut();
  }

  cellOf(item: T): HTMLElement | undefined {
    return this.cells.get(item);
  }

  /** Brings the cells in sight up to date, in place. */
  update(change: (cell: HTMLElement, item: T) => void): void {
    this.cells.forEach(change);
  }

  /** Marks the cell whose item passes the test, and names it to screen readers. */
  select(isSelected: (item: T) => boolean): void {
    this.element.removeAttribute("aria-activedescendant");
    for (const [item, cell] of this.cells) {
      cell.ariaSelected = String(isSelected(item));
      if (isSelected(item))
        this.element.setAttribute("aria-activedescendant", cell.id ||= `cell-${++cellCount}`);
    }
  }

  /** Scrolls no more than it must to an item near by, and puts one from afar in the middle. */
  reveal(index: number): void {
    const { rowHeight } = this.shape;
    const { scrollTop, clientHeight } = this.element;
    const top = Math.floor(index / this.columns) * rowHeight;
    const lowest = top + rowHeight + 2 * this.sheet.offsetTop - clientHeight;
    const nearest = clamp(scrollTop, lowest, top);
    this.element.scrollTop = Math.abs(nearest - scrollTop) > 2 * rowHeight ? (lowest + top) / 2 : nearest;
    this.layOut();
  }

  private measure(): void {
    const { rowHeight, minWidth = Infinity } = this.shape;
    this.columns = Math.max(1, Math.floor(this.sheet.clientWidth / minWidth));
    this.sheet.style.height = `${Math.ceil(this.items.length / this.columns) * rowHeight}px`;
  }

  private layOut(): void {
    this.measure();
    const { columns, shape: { rowHeight }, element: { scrollTop, clientHeight } } = this;
    const first = Math.max(0, Math.floor(scrollTop / rowHeight) - SPARE_ROWS) * columns;
    const end = (Math.ceil((scrollTop + clientHeight) / rowHeight) + SPARE_ROWS) * columns;
    const shown = this.items.slice(first, end);

    const cells = new Map(shown.map((item) => [item, this.cells.get(item) ?? this.makeCell(item)]));
    for (const [item, cell] of this.cells) {
      if (!cells.has(item))
        cell.remove();
    }
    // In order, for screen readers, and without moving a cell that is being clicked.
    let next = this.sheet.firstChild;
    [...cells.values()].forEach((cell, index) => {
      Object.assign(cell.style, {
        top: `${Math.floor((first + index) / columns) * rowHeight}px`,
        left: `${index % columns * 100 / columns}%`,
        width: `${100 / columns}%`,
        height: `${rowHeight}px`,
      });
      if (cell === next)
        next = cell.nextSibling;
      else
        this.sheet.insertBefore(cell, next);
    });
    this.cells = cells;
    this.onShow?.(shown);
  }
}
