// A picture on a chequerboard, to zoom and drag, with its palette. Its original may lie beside it.

import { here, note } from "../address";
import { fill, h, iconButton, onDrag, onKeys, onResize, onWheel } from "../dom";
import { halfLabels, splitStage } from "../mod/halves";
import { clamp, hex, percent } from "../text";
import { paint, type Picture } from "./png";

const ZOOMS = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const MARGIN = 28;
const WHEEL_STEP = 50;

/** The pixel in the middle, and the zoom. */
interface Camera { x: number; y: number; zoom: number }

/** Where the pointer rests on a picture. It is still there when a key brings another. */
let pointer: { clientX: number; clientY: number } | undefined;

function colorText(colors: Uint8Array | Uint8ClampedArray, index: number): string {
  return `#${[...colors.subarray(4 * index, 4 * index + 4)].map((part) => hex(part, 2)).join("")}`;
}

class Pane {
  readonly canvas = h("canvas", { className: "chequer", role: "img" });
  readonly element = h("div", "zoom-canvas", this.canvas);
  picture?: Picture;

  constructor(label: string) {
    this.canvas.ariaLabel = label;
  }

  show(picture: Picture | undefined): void {
    if (picture && picture !== this.picture) {
      Object.assign(this.canvas, { width: picture.image.width, height: picture.image.height });
      this.draw(picture.image);
    }
    this.picture = picture;
  }

  draw(image: ImageData): void {
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  /** As if it had this size, so that an original of another size covers the same ground. */
  place({ x, y, zoom }: Camera, { width, height }: { width: number; height: number }): void {
    Object.assign(this.canvas.style, {
      left: `${Math.round(this.element.clientWidth / 2 - x * zoom)}px`,
      top: `${Math.round(this.element.clientHeight / 2 - y * zoom)}px`,
      width: `${width * zoom}px`,
      height: `${height * zoom}px`,
    });
    this.canvas.classList.toggle("crisp", width * zoom >= this.canvas.width);
  }

  /** What lies under the pointer. */
  probe(): { text: string; index?: number } | undefined {
    if (!this.picture || !pointer ||
      document.elementFromPoint(pointer.clientX, pointer.clientY) !== this.canvas)
      return undefined;
    const { image: { width, height, data }, indices } = this.picture;
    const box = this.canvas.getBoundingClientRect();
    const x = clamp(Math.floor((pointer.clientX - box.left) * width / box.width), 0, width - 1);
    const y = clamp(Math.floor((pointer.clientY - box.top) * height / box.height), 0, height - 1);
    const index = indices[y * width + x];
    const color = colorText(data, y * width + x);
    return { text: `${x}, ${y} · ${index === undefined ? "" : `index ${index} · `}${color}`, index };
  }
}

export class ZoomCanvas {
  readonly element = h("div", "area");
  readonly swatches = h("div", "swatches");
  private readonly pane = new Pane("Picture");
  private readonly originalPane = new Pane("Original picture");
  private readonly readout = h("output", "hud readout");
  private readonly zoomLabel = h("button", { className: "button bare zoom", title: "Life size (1)" });
  /** With none, the picture is made to fit. */
  private camera?: Camera;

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
    fill(this.element, this.pane.element, halfLabels(), this.readout, h("div", "hud tools",
      iconButton("minus", "Zoom out (−)", keys["-"]), this.zoomLabel,
      iconButton("plus", "Zoom in (+)", keys["+"]), iconButton("fit", "Fit (F)", keys.f)));
    onKeys(document.body, keys, signal);
    onResize(this.element, signal, () => { this.place(); });
    this.followPointer(this.pane.element);
    this.followPointer(this.originalPane.element);
    this.swatches.onpointerleave = () => {
      this.showReadout("");
      if (this.pane.picture)
        this.pane.draw(this.pane.picture.image);
    };
  }

  show(picture: Picture, original?: Picture): void {
    this.pane.show(picture);
    this.originalPane.show(original);
    if (original)
      this.element.prepend(this.originalPane.element);
    else
      this.originalPane.element.remove();
    fill(this.swatches, ...Array.from({ length: picture.palette.length / 4 }, (_, index) => {
      const swatch = h("span", { onpointerenter: () => { this.highlight(index); } });
      swatch.style.background = colorText(picture.palette, index);
      return swatch;
    }));
    this.place();
  }

  /** In place of the picture, whose size and palette it has. */
  showFrame(frame: Picture): void {
    this.pane.show(frame);
  }

  private get view(): Camera {
    const { canvas: { width, height }, element: { clientWidth, clientHeight } } = this.pane;
    const room = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
    // Whole numbers keep every pixel the same size.
    const zoom = room < 1 ? Math.max(room, 0.01) : Math.min(Math.floor(room), 16);
    return this.camera ?? { x: width / 2, y: height / 2, zoom };
  }

  private place(): void {
    const { canvas } = this.pane;
    splitStage(this.element, this.originalPane.picture !== undefined, canvas.width / canvas.height);
    const { view } = this;
    this.pane.place(view, canvas);
    this.originalPane.place(view, canvas);
    this.zoomLabel.textContent = percent(view.zoom);
    this.probe();
  }

  private move(camera: Camera | undefined): void {
    const { width, height } = this.pane.canvas;
    this.camera =
      camera && { x: clamp(camera.x, 0, width), y: clamp(camera.y, 0, height), zoom: camera.zoom };
    const numbers = Object.values({ ...this.camera });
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

  private followPointer(surface: HTMLElement): void {
    let turned = 0;
    onWheel(surface, (pixels, event) => {
      turned += event.ctrlKey ? 5 * pixels : pixels; // a pinch
      if (Math.abs(turned) < WHEEL_STEP)
        return;
      const box = surface.getBoundingClientRect();
      this.zoomBy(-Math.sign(turned), event.clientX - box.left - box.width / 2,
        event.clientY - box.top - box.height / 2);
      turned = 0;
    });
    onDrag(surface, (right, down) => {
      const { x, y, zoom } = this.view;
      if (right || down)
        this.move({ x: x - right / zoom, y: y - down / zoom, zoom });
    });
    surface.onpointerenter = surface.onpointermove = surface.onpointerleave = (event) => {
      pointer =
        event.type === "pointerleave" ? undefined : { clientX: event.clientX, clientY: event.clientY };
      this.probe();
    };
  }

  private showReadout(text: string, index = -1): void {
    this.readout.textContent = text;
    this.swatches.querySelector(".marked")?.classList.remove("marked");
    this.swatches.children[index]?.classList.add("marked");
  }

  /** The swatches are not the original's, so none is marked for it. */
  private probe(): void {
    const found = this.pane.probe();
    this.showReadout((found ?? this.originalPane.probe())?.text ?? "", found?.index);
  }

  /** Fades every pixel but those of one index. */
  private highlight(index: number): void {
    if (!this.pane.picture)
      return;
    const { image, indices, palette } = this.pane.picture;
    const faded = palette.map((part, at) => at % 4 < 3 ? part : at >> 2 === index ? 255 : part / 8);
    this.pane.draw(paint(new ImageData(image.width, image.height), indices, faded));
    this.showReadout(`index ${index} · ${colorText(palette, index)}`, index);
  }
}
