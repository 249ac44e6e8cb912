// The size at which raw pixels are drawn.

export interface Size { width: number; height: number }

/** Swizzled pixels come in whole blocks. */
const BLOCKS: Partial<Record<string, Size>> = {
  "ps2-t8-as-ct32": { width: 16, height: 4 },
  "ps2-t4-as-ct16": { width: 32, height: 4 },
  "ps2-t4-as-ct32": { width: 32, height: 16 },
};
/** Beyond one page, this kind comes in whole pages. */
const PAGED = { kind: "ps2-t4-as-ct32", side: 128 };

function roundDown(number: number, step: number): number {
  return Math.max(number - number % step, step);
}

/** The largest within `wanted` that the kind allows and that `bytes` can fill, or else its smallest. */
export function fitSize(kind: string, bits: number, wanted: Size, bytes: number): Size {
  const fit = (block: Size, most: Size): Size => {
    const fullest = Math.floor(8 * bytes / (bits * block.height));
    const width = roundDown(Math.min(most.width, fullest), block.width);
    const rows = Math.floor(bytes / Math.ceil(width * bits / 8));
    return { width, height: roundDown(Math.min(most.height, rows), block.height) };
  };
  const block = BLOCKS[kind] ?? { width: 1, height: 1 };
  if (kind !== PAGED.kind)
    return fit(block, wanted);
  const { side } = PAGED;
  return wanted.width >= side && wanted.height >= side && bytes >= side * side / 2
    ? fit({ width: side, height: side }, wanted)
    : fit(block, { width: Math.min(wanted.width, side), height: Math.min(wanted.height, side) });
}
