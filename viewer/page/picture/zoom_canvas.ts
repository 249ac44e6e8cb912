// A picture on a chequerboard, to zoom and drag, with its palette.

import { here, note } from "../address";
import { fill, h, iconButton, onDrag, onKeys, onResize, onWheel } from "../dom";
import { clamp, hex, percent } from "../text";
import { paint, type Picture } from "./png";

const ZOOMS = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const MARGIN = 28;
const WHEEL_STEP = 50;

function colorText(colors: Uint8Array | Uint8ClampedArray, index: number): string {
  return `#${[...colors.subarray(4 * index, 4 * index + 4)].map((part) => hex(part, 2)).join("")}`;
}

export class ZoomCanvas {
  readonly element = h("div", "area");
  readonly swatches = h("div", "swatches");
  private readonly canvas = h("canvas", { className: "chequer", role: "img", ariaLabel: "Picture" });
  private readonly surface = h("div", "zoom-canvas", this.canvas);
  private readonly readout = h("output", "hud readout");
  private readonly zoomLabel = h("button", { className: "button bare zoom", title: "Life size (1)" });
  private picture?: Picture;
  /** The pixel in the middle, and the zoom; or nothing, to fit. */
  private camera?: { x: number; y: number; zoom: number };

  constructor(signal: AbortSignal) {
    const [x = NaN, y = NaN, zoom = NaN] = here().camera?.split(",").map(Number) ?? [];
    if (isFinite(x + y + zoom) && zoom > 0)
      this.camera = { x, y, zoom };
    const keys = {
      "-": () => { this.zoomBy(-1); },
      "+": () => { this.zoomBy(1); },
      "=": () => { this.zoomBy(1); },
      "1": () => { this.move({ ...this.view, zoom: 1 }); },
      "f": () => { this.move(undefined); },
    };
    this.zoomLabel.onclick = keys[1];
    fill(this.element, this.surface, this.readout, h("div", "hud tools",
      iconButton("minus", "Zoom out (−)", keys["-"]), this.zoomLabel,
      iconButton("plus", "Zoom in (+)", keys["+"]), iconButton("fit", "Fit (F)", keys.f)));
    onKeys(document.body, keys, signal);
    onResize(this.surface, signal, () => { this.place(); });
    this.followPointer();
  }

  show(picture: Picture): void {
    const { image, palette } = this.picture = picture;
    Object.assign(this.canvas, { width: image.width, height: image.height });
    this.draw(image);
    this.place();
    fill(this.swatches, ...Array.from({ length: palette.length / 4 }, (_, index) => {
      const swatch = h("span", { onpointerenter: () => { this.highlight(index); } });
      swatch.style.background = colorText(palette, index);
      return swatch;
    }));
  }

  private get view(): { x: number; y: number; zoom: number } {
    const { width, height } = this.canvas;
    const room = Math.min((this.surface.clientWidth - 2 * MARGIN) / width,
      (this.surface.clientHeight - 2 * MARGIN) / height);
    // Whole numbers keep every pixel the same size.
    const zoom = room < 1 ? Math.max(room, 0.01) : Math.min(Math.floor(room), 16);
    return this.camera ?? { x: width / 2, y: height / 2, zoom };
  }

  private draw(image: ImageData): void {
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  private place(): void {
    const { x, y, zoom } = this.view;
    Object.assign(this.canvas.style, {
      left: `${Math.round(this.surface.clientWidth / 2 - x * zoom)}px`,
      top: `${Math.round(this.surface.clientHeight / 2 - y * zoom)}px`,
      width: `${this.canvas.width * zoom}px`,
      height: `${this.canvas.height * zoom}px`,
    });
    this.canvas.classList.toggle("crisp", zoom >= 1);
    this.zoomLabel.textContent = percent(zoom);
  }

  private move(camera: typeof this.camera): void {
    this.camera = camera && {
      x: clamp(camera.x, 0, this.canvas.width),
      y: clamp(camera.y, 0, this.canvas.height),
      zoom: camera.zoom,
    };
    const numbers = Object.values(this.camera ?? {});
    note({ camera: numbers.map((number) => Number(number.toFixed(4))).join() });
    this.place();
  }

  /** The point that lies `right` and `down` of the middle stays where it is. */
  private zoomBy(step: number, right = 0, down = 0): void {
    const { x, y, zoom: old } = this.view;
    const further = ZOOMS.filter((each) => (each - old) * step > 0);
    const zoom = further.at(step > 0 ? 0 : -1) ?? old;
    this.move({ x: x + right / old - right / zoom, y: y + down / old - down / zoom, zoom });
  }

  private followPointer(): void {
    let turned = 0;
    onWheel(this.surface, (pixels, event) => {
      turned += event.ctrlKey ? 5 * pixels : pixels; // a pinch
      if (Math.abs(turned) < WHEEL_STEP)
        return;
      const box = this.surface.getBoundingClientRect();
      this.zoomBy(-Math.sign(turned), event.clientX - box.left - box.width / 2,
        event.clientY - box.top - box.height / 2);
      turned = 0;
    });
    onDrag(this.surface, (right, down) => {
      const { x, y, zoom } = this.view;
      if (right || down)
        this.move({ x: x - right / zoom, y: y - down / zoom, zoom });
    });
    this.surface.onpointermove = (event) => {
      const box = this.canvas.getBoundingClientRect();
      this.probe(Math.floor((event.clientX - box.left) / this.view.zoom),
        Math.floor((event.clientY - box.top) / this.view.zoom));
    };
    this.surface.onpointerleave = () => { this.showReadout(""); };
    this.swatches.onpointerleave = () => {
      this.showReadout("");
      if (this.picture)
        this.draw(this.picture.image);
    };
  }

  private showReadout(text: string, index = -1): void {
    this.readout.textContent = text;
    this.swatches.querySelector(".marked")?.classList.remove("marked");
    this.swatches.children[index]?.classList.add("marked");
  }

  private probe(x: number, y: number): void {
    const { width, height } = this.canvas;
    if (!this.picture || x < 0 || y < 0 || x >= width || y >= height) {
      this.showReadout("");
      return;
    }
    const index = this.picture.indices[y * width + x];
    const color = colorText(this.picture.image.data, y * width + x);
    this.showReadout(`${x}, ${y} · ${index === undefined ? "" : `index ${index} · `}${color}`, index);
  }

  /** Fades every pixel but those of one index. */
  private highlight(index: number): void {
    if (!this.picture)
      return;
    const { image, indices, palette } = this.picture;
    const faded = palette.map((part, at) => at % 4 < 3 ? part : at >> 2 === index ? 255 : part / 8);
    this.draw(paint(new ImageData(image.width, image.height), indices, faded));
    this.showReadout(`index ${index} · ${colorText(palette, index)}`, index);
  }
}
