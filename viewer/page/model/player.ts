// Plays a model's animations.

import { type AnimationAction, type AnimationClip, AnimationMixer, LoopOnce } from "three";
import { here, note } from "../address";
import { dropdown, fill, h, iconButton, onKeys } from "../dom";
import { icon } from "../icons";
import type { Model } from "./model";

export class Player {
  readonly element: HTMLElement;
  private readonly tracks: { mixer: AnimationMixer; clips: AnimationClip[]; action?: AnimationAction }[];
  private readonly clips: AnimationClip[];
  private readonly list: HTMLSelectElement;
  private readonly playButton = iconButton("play", "Play or pause (Space)", () => { this.toggle(); });
  private readonly slider = h("input", { type: "range", ariaLabel: "Time", step: "any", value: "0" });
  private readonly clock = h("output");
  private clip?: AnimationClip;
  private isPlaying = false;

  /** It lists the last model's animations. The others play theirs of the same name. */
  constructor(models: Model[], signal: AbortSignal, private readonly redraw: () => void) {
    this.tracks =
      models.map(({ root, animations }) => ({ mixer: new AnimationMixer(root), clips: animations }));
    this.clips = models.at(-1)?.animations ?? [];
    const names = this.clips.map((clip) => clip.name);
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

  get hasMotion(): boolean {
    return this.tracks.some(({ action }) => action);
  }

  /** Does something with the models in their pose at rest. */
  atRest(act: () => void): void {
    this.pose(undefined);
    act();
    this.pose(this.clip);
    this.seek(this.slider.valueAsNumber);
  }

  advance(seconds: number): void {
    const duration = this.clip?.duration;
    if (this.isPlaying && duration)
      this.seek((this.slider.valueAsNumber + seconds) % duration);
  }

  private pose(clip: AnimationClip | undefined): void {
    for (const track of this.tracks) {
      const own =
        clip && track.clips.includes(clip) ? clip : track.clips.find(({ name }) => name === clip?.name);
      track.mixer.stopAllAction();
      track.action = own && track.mixer.clipAction(own).setLoop(LoopOnce, 1).play();
    }
  }

  /** `index` counts from 1, after the pose at rest. */
  private start(index: number): void {
    const clip = this.clip = this.clips[index - 1];
    this.list.selectedIndex = index;
    this.pose(clip);
    Object.assign(this.slider, { max: String(clip?.duration ?? 0), disabled: !clip });
    note({ animation: clip?.name });
    this.play(clip !== undefined);
    this.seek(0);
  }

  private toggle(): void {
    if (this.clip)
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
    for (const { mixer, action } of this.tracks) {
      if (action)
        action.time = time;
      mixer.update(0);
    }
    this.slider.valueAsNumber = time;
    this.clock.textContent = `${time.toFixed(2)} / ${Number(this.slider.max).toFixed(2)} s`;
    this.redraw();
  }
}
