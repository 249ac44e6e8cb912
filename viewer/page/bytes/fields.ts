// Which field explains each byte of a file.

import type { Field } from "../api";

export interface Span { start: number; end: number }

/** The first index at which a rising test holds, or the length. */
function firstWhere<T>(items: T[], test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle] as T))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

export class FieldMap {
  /** By offset, with each field before those that lie within it. */
  readonly fields: Field[];
  /** What no field explains. */
  readonly gaps: Span[] = [];
  readonly unexplained: number;
  /** For each field, the furthest end of any so far. */
  private readonly reaches: number[] = [];

  constructor(fields: Field[], readonly size: number) {
    this.fields = fields.filter((field) => field.size > 0 && field.offset < size)
      .sort((one, other) => one.offset - other.offset || other.size - one.size);
    let reach = 0;
    for (const field of this.fields) {
      if (field.offset > reach)
        this.gaps.push({ start: reach, end: field.offset });
      reach = Math.max(reach, field.offset + field.size);
      this.reaches.push(reach);
    }
    if (reach < size)
      this.gaps.push({ start: reach, end: size });
    this.unexplained = this.gaps.reduce((sum, gap) => sum + gap.end - gap.start, 0);
  }

  /** For each byte of a span, the index of the innermost field, or -1. */
  owners({ start, end }: Span): Int32Array {
    const owners = new Int32Array(end - start).fill(-1);
    for (let index = firstWhere(this.reaches, (reach) => reach > start); ; index++) {
      const field = this.fields[index];
      if (!field || field.offset >= end)
        return owners;
      const from = field.offset - start;
      owners.fill(index, Math.max(from, 0), Math.max(from + field.size, 0));
    }
  }

  /** The first gap that starts after an offset, or else the first of all. */
  gapAfter(offset: number): Span | undefined {
    return this.gaps[firstWhere(this.gaps, (gap) => gap.start > offset)] ?? this.gaps[0];
  }
}
