// Reads the PNG files that the server writes. A browser's own decoder would lose the indices, and
// the colours of transparent pixels.

export interface Picture {
  image: ImageData;
  /** One for each pixel, and then four bytes for each colour. Both are empty for direct colour. */
  indices: Uint8Array;
  palette: Uint8Array;
}

export interface Frame extends Picture {
  seconds: number;
}

const SIGNATURE_SIZE = 8;
const FRAME_NUMBER_SIZE = 4;
const DELAY_AT = 20;
const RGB = 2;
const INDEXED = 3;

function readChunks(png: ArrayBuffer): (type: string) => Uint8Array<ArrayBuffer>[] {
  const chunks: [string, Uint8Array<ArrayBuffer>][] = [];
  for (let at = SIGNATURE_SIZE; at < png.byteLength;) {
    const size = new DataView(png).getUint32(at);
    const type = String.fromCharCode(...new Uint8Array(png, at + 4, 4));
    chunks.push([type, new Uint8Array(png, at + 8, size)]);
    at += size + 12;
  }
  return (type) => chunks.filter(([each]) => each === type).map(([, data]) => data);
}

function joinPalette(colors: Uint8Array = new Uint8Array(), alphas?: Uint8Array): Uint8Array {
  const palette = new Uint8Array(colors.length / 3 * 4);
  for (let i = 0; i < colors.length / 3; i++)
    palette.set([...colors.subarray(3 * i, 3 * i + 3), alphas?.[i] ?? 255], 4 * i);
  return palette;
}

export function paint(image: ImageData, indices: Uint8Array, palette: Uint8Array): ImageData {
  const colors = new Uint32Array(palette.buffer);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < indices.length; i++)
    pixels[i] = colors[indices[i] ?? 0] ?? 0;
  return image;
}

async function readPixels(png: ArrayBuffer, packed: Uint8Array<ArrayBuffer>[],
                          palette: Uint8Array): Promise<Picture> {
  const header = new DataView(png, SIGNATURE_SIZE + 8);
  const [width, height] = [header.getUint32(0), header.getUint32(4)];
  const [bits, type] = [header.getUint8(8), header.getUint8(9)];
  const stream = new Blob(packed).stream().pipeThrough(new DecompressionStream("deflate"));
  const rows = new Uint8Array(await new Response(stream).arrayBuffer());

  const image = new ImageData(width, height);
  const pixels = image.data.fill(255);
  const indices = new Uint8Array(type === INDEXED ? width * height : 0);
  const rowSize = rows.length / height;
  for (let y = 0; y < height; y++) {
    // Without --small, which the viewer does not take, no row is filtered.
    const row = rows.subarray(y * rowSize + 1, (y + 1) * rowSize);
    if (type === RGB) {
      for (let from = 0, to = 4 * y * width; from < row.length; from++, to += from % 3 ? 1 : 2)
        pixels[to] = row[from] ?? 0;
    } else if (type !== INDEXED) {
      pixels.set(row, 4 * y * width);
    } else if (bits === 8) {
      indices.set(row, y * width);
    } else {
      for (let x = 0; x < width; x++)
        indices[y * width + x] = (row[x >> 1] ?? 0) >> (x % 2 ? 0 : 4) & 15;
    }
  }
  return { image: paint(image, indices, palette), indices, palette };
}

/** One that moves has frames too, of which it is the first. Each fills all of the picture. */
export async function readPng(png: ArrayBuffer): Promise<Picture & { frames: Frame[] }> {
  const chunks = readChunks(png);
  const palette = joinPalette(chunks("PLTE")[0], chunks("tRNS")[0]);
  const first = await readPixels(png, chunks("IDAT"), palette);
  const later = await Promise.all(
    chunks("fdAT").map((data) => readPixels(png, [data.subarray(FRAME_NUMBER_SIZE)], palette)));
  const frames = chunks("fcTL").map((control, index) => {
    const delay = new DataView(png, control.byteOffset + DELAY_AT);
    return { ...later[index - 1] ?? first, seconds: delay.getUint16(0) / delay.getUint16(2) };
  });
  return { ...first, frames };
}
