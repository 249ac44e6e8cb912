// Numbers and failures, for people.

export function grouped(number: number): string {
  return number.toLocaleString("en");
}

export function counted(number: number, noun: string): string {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function byteSize(size: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), 3);
  const unit = ["KiB", "MiB", "GiB"][power - 1];
  return unit ? `${(size / 1024 ** power).toFixed(1)} ${unit}` : counted(size, "byte");
}

export function hex(number: number, digits = 1): string {
  return number.toString(16).padStart(digits, "0");
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** A whole number in decimal, or in hexadecimal after 0x. NaN for anything else. */
export function parseWhole(text: string): number {
  const [, sign, digits] = /^\s*([+-]?)(\d+|0x[\da-f]+)\s*$/i.exec(text) ?? [];
  return sign === "-" ? -Number(digits) : Number(digits);
}

/**
 * A place in a file. Besides whole numbers it takes what hex editors show, as this page does: 00000090,
 * 1a0, 90h and $90. NaN for anything else.
 */
export function parseOffset(text: string): number {
  const typed = text.trim();
  const [, marked] = /^(?:0x|[$#])([\da-f]+)$/i.exec(typed) ?? /^([\da-f]+)h$/i.exec(typed) ?? [];
  if (marked ?? (/^[\da-f]+$/i.test(typed) && /^0|[a-f]|.{8}/i.test(typed)))
    return parseInt(marked ?? typed, 16);
  return /^(\d+|\d{1,3}(,\d{3})+)$/.test(typed) ? Number(typed.replaceAll(",", "")) : NaN;
}

/** Throws a message that names the control. */
export function requireOffset(label: string, text: string, last: number): number {
  const offset = parseOffset(text);
  if (isNaN(offset))
    throw new Error(`${label} takes a number such as 144, or in hexadecimal 0x90 or 00000090`);
  if (offset > last)
    throw new Error(`${label} 0x${hex(offset)} is past the file's last byte, at 0x${hex(last)}`);
  return offset;
}

export function clamp(number: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, number));
}

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}
