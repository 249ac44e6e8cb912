// A picture's thumbnail. A long strip, such as a level, is cut to what it shows and wrapped like text.

/** Whole, a picture longer than this would be a few pixels high. */
const STRIP_ASPECT = 6;
const GAP = 4;

/** A picture as seen along its longer side. */
interface Strip { image: ImageBitmap; isTall: boolean; length: number; breadth: number }

/** Where the strip begins and ends to differ from its first pixel. */
function contentOf({ image, isTall, length }: Strip): [number, number] {
  const [steps, across] = [Math.min(length, 512), 32];
  const [width, height] = isTall ? [across, steps] : [steps, across];
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context?.drawImage(image, 0, 0, width, height);
  const pixels = new Uint32Array(context?.getImageData(0, 0, width, height).data.buffer ?? []);
  let [first, end] = [steps, 0];
  pixels.forEach((pixel, index) => {
    const step = isTall ? Math.floor(index / width) : index % width;
    if (pixel !== pixels[0])
      [first, end] = [Math.min(first, step), Math.max(end, step + 1)];
  });
  return first < end ? [first * length / steps, end * length / steps] : [0, length];
}

function wrap(strip: Strip, size: number): ImageBitmap {
  const [start, end] = contentOf(strip);
  const lines = Math.min(Math.max(Math.round(Math.sqrt((end - start) / strip.breadth)), 1), 8);
  const lineLength = (end - start) / lines;
  const scale = size / Math.max(lineLength, lines * strip.breadth);
  const [length, breadth] = [Math.ceil(lineLength * scale), Math.ceil(strip.breadth * scale)];
  const upright = (along: number, across: number): [number, number] =>
    strip.isTall ? [across, along] : [along, across];
  const canvas = new OffscreenCanvas(...upright(length, lines * (breadth + GAP) - GAP));
  const context = canvas.getContext("2d");
  for (let line = 0; context && line < lines; line++) {
    context.imageSmoothingQuality = "medium";
    context.drawImage(strip.image, ...upright(start + line * lineLength, 0),
      ...upright(lineLength, strip.breadth), ...upright(0, line * (breadth + GAP)),
      ...upright(length, breadth));
  }
  return canvas.transferToImageBitmap();
}

export async function shrink(png: ArrayBuffer, size: number): Promise<ImageBitmap> {
  const image = await createImageBitmap(new Blob([png]));
  const { width, height } = image;
  const [length, breadth] = [Math.max(width, height), Math.min(width, height)];
  if (length <= size)
    return image;
  const small = length >= STRIP_ASPECT * breadth
    ? wrap({ image, isTall: height > width, length, breadth }, size)
    : await createImageBitmap(image, {
      resizeWidth: Math.ceil(width * size / length),
      resizeHeight: Math.ceil(height * size / length),
      resizeQuality: "medium",
    });
  image.close();
  return small;
}
