// Pictures that the browser makes fit for `pack`.

export interface Size { width: number; height: number }

const PNG_HEADER_SIZE = 24;

/** Nothing, for what is no PNG. */
export async function sizeOfPng(png: Blob): Promise<Size | undefined> {
  const header = new DataView(await png.slice(0, PNG_HEADER_SIZE).arrayBuffer());
  const isPng = header.byteLength === PNG_HEADER_SIZE && header.getUint32(0) === 0x89504e47;
  return isPng ? { width: header.getUint32(16), height: header.getUint32(20) } : undefined;
}

/** From any picture that the browser reads. */
export async function toPng(picture: Blob, size?: Size): Promise<Blob> {
  const resizing =
    size && { resizeWidth: size.width, resizeHeight: size.height, resizeQuality: "high" as const };
  const image = await createImageBitmap(picture, { premultiplyAlpha: "none", ...resizing })
    .catch((cause: unknown) => {
      throw new Error("The browser cannot read this picture. Save it as a PNG.", { cause });
    });
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(image);
  return canvas.convertToBlob();
}
