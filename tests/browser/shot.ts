// What is drawn on the screen.

import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";
import type { Locator } from "playwright-core";

export type Color = [number, number, number];

function paeth(left: number, up: number, corner: number): number {
  const [toLeft, toUp] = [Math.abs(up - corner), Math.abs(left - corner)];
  const toCorner = Math.abs(left + up - 2 * corner);
  return toLeft <= toUp && toLeft <= toCorner ? left : toUp <= toCorner ? up : corner;
}

/** Gives the colour at each place of an RGB or RGBA PNG. */
function readPng(png: Buffer): (x: number, y: number) => Color {
  const parts = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  const bytes = inflateSync(Buffer.concat(parts));
  const byte = (at: number): number => at < 0 ? 0 : bytes[at] ?? 0;
  const step = png[25] === 2 ? 3 : 4;
  const stride = 1 + step * png.readUInt32BE(16);
  for (let row = 0; row < bytes.length; row += stride) {
    const filter = byte(row);
    for (let at = row + 1; filter > 0 && at < row + stride; at++) {
      const before = at - step > row ? at - step : -1;
      const left = byte(before);
      const up = byte(at - stride);
      bytes[at] = byte(at) + (filter === 1 ? left : filter === 2 ? up
        : filter === 3 ? (left + up) >> 1 : paeth(left, up, byte(before - stride)));
    }
  }
  return (x, y) => {
    const at = y * stride + 1 + x * step;
    return [byte(at), byte(at + 1), byte(at + 2)];
  };
}

/** What an element looks like. */
export class Shot {
  constructor(readonly width: number, readonly height: number,
              readonly at: (x: number, y: number) => Color) {}

  static async of(element: Locator): Promise<Shot> {
    const page = element.page();
    const box = await element.boundingBox();
    assert(box, "the element is hidden");
    await page.evaluate(() => new Promise(requestAnimationFrame));
    // This takes less than half the time of page.screenshot.
    const session = await page.context().newCDPSession(page);
    const { data } = await session.send("Page.captureScreenshot", { optimizeForSpeed: true });
    await session.detach();
    const screen = readPng(Buffer.from(data, "base64"));
    const [left, top] = [Math.round(box.x), Math.round(box.y)];
    return new Shot(Math.round(box.width), Math.round(box.height), (x, y) => screen(left + x, top + y));
  }

  /** The share of the pixels that pass a test. */
  share(passes: (color: Color, x: number, y: number) => boolean): number {
    let count = 0;
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width; x++)
        count += Number(passes(this.at(x, y), x, y));
    }
    return count / (this.width * this.height);
  }

  /** The share of the pixels that plainly differ. */
  changeFrom(other: Shot): number {
    return this.share((color, x, y) =>
      other.at(x, y).some((part, channel) => Math.abs(part - (color[channel] ?? 0)) > 16));
  }
}
