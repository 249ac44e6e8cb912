// Plays a model's animations.

import { type AnimationAction, AnimationMixer, LoopOnce } from "three";
import { here, note } from "../address";
import { dropdown, fill, h, iconButton, onKeys } from "../dom";
import { icon } from "../icons";
import type { Model } from "./model";

export class Player {
  readonly element: HTMLElement;
  private readonly mixer: AnimationMixer;
  private readonly list: HTMLSelectElement;
  private readonly playButton = iconButton("play", "Play or pause (Space)", () => { this.toggle(); });
  private readonly slider = h("input", { type: "range", ariaLabel: "Time", step: "any", value: "0" });
  private readonly clock = h("output");
  private action?: AnimationAction;
  private isPlaying = false;

  constructor(private readonly model: Model, signal: AbortSignal,
              private readonly redraw: () => void) {
    this.mixer = new AnimationMixer(model.root);
    const names = model.animations.map((clip) => clip.name);
    const first = names.indexOf(here().animation ?? "");
    this.list = dropdown("Animation", ["At rest", ...names], 0, (index) => { this.start(index); });
    this.slider.oninput = () => {
      this.play(false);
      this.seek(this.slider.valueAsNumber);
    };
    this.element = h("div", "player", this.playButton, this.list, this.slider, this.clock);
    const step = (count: number): void => {
      this.start((this.list.selectedIndex + count + this.list.length) % this.list.length);
    };
    onKeys(document.body, {
      " ": () => { this.toggle(); }, ",": () => { step(-1); }, ".": () => { step(1); },
    }, signal);
    this.start(first + 1);
  }

  advance(seconds: number): void {
    const duration = this.action?.getClip().duration;
    if (this.isPlaying && duration)
      this.seek((this.slider.valueAsNumber + seconds) % duration);
  }

  /** `index` counts from 1, after the pose at rest. */
  private start(index: number): void {
    const clip = this.model.animations[index - 1];
    this.list.selectedIndex = index;
    this.mixer.stopAllAction();
    this.action = clip && this.mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
    Object.assign(this.slider, { max: String(clip?.duration ?? 0), disabled: !clip });
    note({ animation: clip?.name });
    this.play(clip !== undefined);
    this.seek(0);
  }

  private toggle(): void {
    if (this.action)
      this.play(!this.isPlaying);
    else
      this.start(1);
  }

  private play(plays: boolean): void {
    this.isPlaying = plays;
    fill(this.playButton, icon(plays ? "pause" : "play"));
    this.redraw();
  }

  private seek(time: number): void {
    if (this.action)
      this.action.time = time;
    this.mixer.update(0);
    this.slider.valueAsNumber = time;
    this.clock.textContent = `${time.toFixed(2)} / ${Number(this.slider.max).toFixed(2)} s`;
    this.redraw();
  }
}
