// The 3D view with its controls. It draws only when something has changed.

import { Vector2, Vector3, type WebGLRenderer } from "three";
import { empty, fill, h, iconButton, onKeys, onResize } from "../dom";
import { halfLabels, type Split, splitStage } from "../mod/halves";
import { CameraControls } from "./camera_controls";
import { Display } from "./display";
import { makeRenderer, LitScene } from "./lit_scene";
import { colorTextureOf, texturesOf } from "./materials";
import { type Drawable, Model } from "./model";
import { PlacedModel } from "./placed_model";
import { Player } from "./player";
import { Selection } from "./selection";
import { TextureList } from "./texture_list";

// A page may have only a few WebGL contexts, so every viewport uses this one.
const canvas = h("canvas", { role: "img", ariaLabel: "Model" });
const renderer = makeRenderer(canvas);

const LONGEST_STEP = 0.25; // seconds
/** How far a motion may carry the model before the camera goes along, in the camera's distances. */
const LEEWAY = 0.08;

export class Viewport {
  readonly element = h("div", "viewport");
  readonly panel = h("div");
  readonly textures: TextureList;
  private readonly surface = h("div", "surface", canvas);
  private readonly area = h("div", "area");
  private readonly lit = new LitScene();
  private readonly controls: CameraControls;
  private readonly display: Display;
  /** The original comes first, if it is shown too. */
  private placed: PlacedModel[] = [];
  private split: Split = "none";
  private restingCentre = new Vector3();
  private selection?: Selection;
  private player?: Player;
  private showing = new AbortController();
  private request = 0;
  private lastTime?: number;

  /** Without WebGL it says so on the stage, and gives nothing. `path` is the model's, if it has one. */
  static open(stage: HTMLElement, signal: AbortSignal, path?: string): Viewport | undefined {
    if (!renderer)
      fill(stage, empty("model", "The 3D view needs WebGL", "This browser has none, or it is " +
        "switched off. You can still download the model, and everything else works."));
    return renderer && new Viewport(renderer, stage, signal, path);
  }

  private constructor(private readonly renderer: WebGLRenderer, private readonly stage: HTMLElement,
                      private readonly signal: AbortSignal, private readonly path?: string) {
    this.textures = new TextureList(signal);
    this.controls = new CameraControls(this.lit, this.surface, signal, () => { this.redraw(); });
    this.controls.onClick = (event) => { this.selection?.pick(this.drawableAt(event)); };
    this.display = new Display(path, (what) => {
      if (what === "arrangement")
        this.rearrange();
      else
        this.dress();
    });
    onResize(this.surface, signal, () => {
      this.measure();
      this.render();
    });
    onKeys(document.body, { f: () => { this.frame(); } }, signal);
    canvas.addEventListener("webglcontextrestored", () => { this.redraw(); }, { signal });
    signal.addEventListener("abort", () => { this.clear(); });
  }

  /** Takes the place of the model before, if any. What was hidden stays so. */
  async show(glb: ArrayBuffer, original?: ArrayBuffer): Promise<Model> {
    const { signal } = this;
    const [model, beside] = await Promise.all([Model.parse(glb), original && Model.parse(original)]);
    const placed = new PlacedModel(model);
    const hidden = this.placed.at(-1)?.hiddenKeys ?? new Set();
    this.clear();
    this.placed = beside ? [new PlacedModel(beside), placed] : [placed];
    if (signal.aborted)
      this.clear();
    signal.throwIfAborted();
    for (const each of this.placed) {
      this.lit.scene.add(each.object);
      each.hide(hidden);
    }
    this.arrange();
    const outline = this.outline();
    this.addControls(placed);
    this.measure();
    this.lit.frame(outline);
    this.controls.restore();
    this.dress();
    return model;
  }

  /** The path of the picture that colours what lies under the pointer. */
  pictureAt(event: MouseEvent): string | undefined {
    const drawable = this.drawableAt(event);
    const texture = drawable && colorTextureOf(this.placed.at(-1)?.model.ownMaterialOf(drawable));
    return texture && this.textures.pathOf(texture);
  }

  private addControls(placed: PlacedModel): void {
    const { model } = placed;
    const { signal } = this.showing;
    if (model.animations.length > 0)
      this.player = new Player(this.placed.map((each) => each.model), signal, () => { this.redraw(); });
    const selection = this.selection = new Selection(placed, {
      selected: (drawables) => {
        const materials = drawables.map((each) => model.ownMaterialOf(each));
        this.textures.show(texturesOf(materials), !selection.isEmpty);
        this.mirror(placed);
      },
      shownChanged: (reframes) => {
        this.mirror(placed);
        this.atRest(() => { this.restingCentre = placed.centre(); });
        if (reframes)
          this.frame();
      },
    }, signal);
    const tools = h("div", "hud tools", this.controls.modes.element,
      iconButton("fit", "Frame the model (F)", () => { this.frame(); }));
    fill(this.area, this.surface, halfLabels(), selection.bar, tools);
    fill(this.element, this.area, this.player?.element);
    fill(this.stage, this.element);
    fill(this.panel, this.display.controlsFor(placed), this.path && this.textures.element,
      selection.list.element);
    selection.pick(undefined);
  }

  private mirror(modded: PlacedModel): void {
    if (this.placed.length > 1)
      this.placed[0]?.mirror(modded);
    this.redraw();
  }

  private dress(): void {
    for (const each of this.placed) {
      each.model.shade(this.display.shading);
      each.showSkeleton(this.display.showsSkeleton);
    }
    this.redraw();
  }

  private arrange(): void {
    for (const each of this.placed)
      each.arrange(this.display.up, this.display.spreads);
    this.restingCentre = this.placed.at(-1)?.centre() ?? new Vector3();
  }

  private rearrange(): void {
    this.atRest(() => {
      this.arrange();
      this.lit.frame(this.outline(), ...this.display.spreads ? [0.2, -0.2] : []);
    });
    this.controls.moved();
  }

  private atRest(act: () => void): void {
    if (this.player)
      this.player.atRest(act);
    else
      act();
  }

  private outline(): Vector3[] {
    return this.placed.flatMap(({ model }) => model.outline());
  }

  /** How far the camera goes along with a motion that travels. */
  private travel(): Vector3 {
    const shown = this.placed.at(-1);
    const way = shown && this.player?.hasMotion ? shown.centre().sub(this.restingCentre) : new Vector3();
    return way.setLength(Math.max(way.length() - LEEWAY * this.lit.distance, 0));
  }

  private clear(): void {
    this.showing.abort();
    this.showing = new AbortController();
    for (const each of this.placed)
      each.dispose();
    this.placed = [];
    this.selection = this.player = undefined;
  }

  private frame(): void {
    const { x: pitch, y: yaw } = this.lit.camera.rotation;
    const travel = this.travel();
    this.lit.frame(this.outline().map((point) => point.sub(travel)), yaw, pitch);
    this.controls.moved();
  }

  /** Of the part of the canvas that shows one model, in pixels of the page. */
  private get paneSize(): Vector2 {
    return new Vector2(Math.max(this.surface.clientWidth, 1) / (this.split === "across" ? 2 : 1),
      Math.max(this.surface.clientHeight, 1) / (this.split === "down" ? 2 : 1));
  }

  private measure(): void {
    const { clientWidth, clientHeight } = this.surface;
    this.split = splitStage(this.area, this.placed.length > 1);
    this.renderer.setDrawingBufferSize(Math.max(clientWidth, 1), Math.max(clientHeight, 1), devicePixelRatio);
    this.lit.camera.aspect = this.paneSize.width / this.paneSize.height;
  }

  /** Both halves show the same place, so a click on the original finds the modded part there. */
  private drawableAt({ clientX, clientY }: MouseEvent): Drawable | undefined {
    const { left, top } = this.surface.getBoundingClientRect();
    const { width, height } = this.paneSize;
    const point = new Vector2((clientX - left) / width % 1 * 2 - 1, 1 - (clientY - top) / height % 1 * 2);
    return this.placed.at(-1)?.model.hitBy(this.lit.rayThrough(point, this.travel()));
  }

  private render(): void {
    const { renderer, placed, split } = this;
    const { width, height } = this.paneSize;
    const travel = this.travel();
    renderer.setScissorTest(split !== "none");
    placed.forEach((shown, index) => {
      for (const each of placed)
        each.object.visible = each === shown;
      // WebGL counts rows from the bottom.
      const [left, bottom] = split === "down" ? [0, (1 - index) * height] : [index * width, 0];
      renderer.setViewport(left, bottom, width, height);
      renderer.setScissor(left, bottom, width, height);
      this.lit.render(renderer, travel, this.selection?.isEmpty === false);
    });
  }

  private redraw(): void {
    this.request ||= requestAnimationFrame((time) => { this.draw(time); });
  }

  private draw(time: number): void {
    this.request = 0;
    if (this.signal.aborted)
      return;
    const seconds = Math.min((time - (this.lastTime ?? time)) / 1000, LONGEST_STEP);
    // Whatever is still in motion asks for another frame.
    this.controls.advance(seconds);
    this.player?.advance(seconds);
    this.lastTime = this.request ? time : undefined;
    this.render();
  }
}
