// The 3D view with its controls. It draws only when something has changed.

import { LineBasicMaterial, Points, PointsMaterial, SkeletonHelper, type WebGLRenderer } from "three";
import { here, note } from "../address";
import { checkbox, Choice, empty, fill, h, iconButton, onKeys, onResize, section } from "../dom";
import { type Shading, SHADINGS } from "./materials";
import { Model } from "./model";
import { canSpread, gather, PartList, type Part, partsOf, spread } from "./parts";
import { CameraControls } from "./camera_controls";
import { Player } from "./player";
import { makeRenderer, LitScene } from "./lit_scene";

// A page may have only a few WebGL contexts, so every viewport uses this one.
const canvas = h("canvas", { role: "img", ariaLabel: "Model" });
const renderer = makeRenderer(canvas);

const LONGEST_STEP = 0.25; // seconds

/** Bones as lines and joints as dots, in front of everything. */
function makeSkeleton(model: Model): SkeletonHelper {
  const bones = new SkeletonHelper(model.root);
  const look = { color: 0x12b5f0, depthTest: false, transparent: true };
  bones.material = new LineBasicMaterial(look);
  bones.add(new Points(bones.geometry, new PointsMaterial({ ...look, size: 5, sizeAttenuation: false })));
  bones.traverse((each) => Object.assign(each, { renderOrder: 1, frustumCulled: false }));
  return bones;
}

export class Viewport {
  readonly element = h("div", "viewport");
  readonly panel = h("div");
  private readonly surface = h("div", "surface", canvas);
  private readonly lit = new LitScene();
  private readonly controls: CameraControls;
  private shading = Object.keys(SHADINGS).find((each) => each === here().shading) as Shading | undefined;
  private model?: Model;
  private skeleton?: SkeletonHelper;
  private player?: Player;
  private showing = new AbortController();
  private request = 0;
  private lastTime?: number;

  /** Without WebGL it says so on the stage, and gives nothing. */
  static open(stage: HTMLElement, signal: AbortSignal): Viewport | undefined {
    if (!renderer)
      fill(stage, empty("model", "The 3D view needs WebGL", "This browser has none, or it is " +
        "switched off. You can still download the model, and everything else works."));
    return renderer && new Viewport(renderer, stage, signal);
  }

  private constructor(private readonly renderer: WebGLRenderer, private readonly stage: HTMLElement,
                      private readonly signal: AbortSignal) {
    this.controls = new CameraControls(this.lit, this.surface, signal, () => { this.redraw(); });
    onResize(this.surface, signal, () => {
      this.measure();
      this.lit.render(renderer);
    });
    onKeys(document.body, { f: () => { this.frame(); } }, signal);
    canvas.addEventListener("webglcontextrestored", () => { this.redraw(); }, { signal });
    signal.addEventListener("abort", () => { this.clear(); });
  }

  /** Takes the place of the model before, if any. */
  async show(glb: ArrayBuffer): Promise<Model> {
    const { signal } = this;
    const model = await Model.parse(glb);
    if (signal.aborted)
      model.dispose();
    signal.throwIfAborted();
    this.clear();
    this.model = model;
    this.lit.scene.add(model.root);
    model.shade(this.shading ?? "textured");
    const parts = partsOf(model.root);
    model.root.updateMatrixWorld();
    if (here().spread && canSpread(parts))
      spread(parts);
    const outline = model.outline();

    if (model.animations.length > 0)
      this.player = new Player(model, this.showing.signal, () => { this.redraw(); });
    const tools = h("div", "hud tools", this.controls.modes.element,
      iconButton("fit", "Frame the model (F)", () => { this.frame(); }));
    fill(this.element, h("div", "area", this.surface, tools), this.player?.element);
    fill(this.stage, this.element);
    this.fillPanel(model, parts);
    this.measure();
    this.lit.frame(outline);
    this.controls.restore();
    this.redraw();
    return model;
  }

  private fillPanel(model: Model, parts: Part[]): void {
    const shadings = new Choice("Shading", SHADINGS, this.shading ?? "textured", (shading) => {
      model.shade(this.shading = shading);
      note({ shading: shading === "textured" ? undefined : shading });
      this.redraw();
    });
    const showSkeleton = (shows: boolean): void => {
      this.skeleton ??= makeSkeleton(model);
      this.lit.scene.add(Object.assign(this.skeleton, { visible: shows }));
      this.redraw();
    };
    const setSpread = (spreads: boolean): void => {
      (spreads ? spread : gather)(parts);
      note({ spread: spreads ? "1" : undefined });
      this.lit.frame(model.outline(), ...spreads ? [0.2, -0.2] : []);
      this.controls.moved();
    };
    const list = parts.length > 1 && new PartList(model, parts, this.showing.signal, (reframes) => {
      if (reframes)
        this.frame();
      this.redraw();
    });
    fill(this.panel, section("Display", shadings.element,
      model.hasSkeleton && checkbox("Skeleton", false, showSkeleton),
      canSpread(parts) && checkbox("Spread the parts out", Boolean(here().spread), setSpread)),
    list && list.element);
  }

  private clear(): void {
    this.showing.abort();
    this.showing = new AbortController();
    this.model?.root.removeFromParent();
    this.model?.dispose();
    this.skeleton?.removeFromParent().dispose();
    this.model = this.skeleton = this.player = undefined;
  }

  private frame(): void {
    const { x: pitch, y: yaw } = this.lit.camera.rotation;
    if (this.model)
      this.lit.frame(this.model.outline(), yaw, pitch);
    this.controls.moved();
  }

  private measure(): void {
    const width = Math.max(this.surface.clientWidth, 1);
    const height = Math.max(this.surface.clientHeight, 1);
    this.renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    this.lit.camera.aspect = width / height;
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
    this.lit.render(this.renderer);
  }
}
