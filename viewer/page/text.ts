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

export function clamp(number: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, number));
}

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}
