// Plays an animated picture.

import { fill, h, iconButton, onKeys } from "../dom";
import { icon } from "../icons";
import type { Frame } from "./png";

export class FramePlayer {
  private readonly playButton = iconButton("play", "Play or pause (Space)", () => { this.toggle(); });
  private readonly slider = h("input", { type: "range", ariaLabel: "Frame", value: "0" });
  private readonly counter = h("output");
  readonly element = h("div", "player", this.playButton, this.slider, this.counter);
  private frames: Frame[] = [];
  private isPlaying = true;
  private timer?: number;

  constructor(signal: AbortSignal, private readonly show: (frame: Frame) => void) {
    this.slider.oninput = () => {
      this.isPlaying = false;
      this.seek(this.slider.valueAsNumber);
    };
    onKeys(document.body, { " ": () => { this.toggle(); } }, signal);
    signal.addEventListener("abort", () => { clearTimeout(this.timer); });
  }

  /** It starts from the first. */
  load(frames: Frame[]): void {
    this.frames = frames;
    this.slider.max = String(frames.length - 1);
    this.seek(0);
  }

  private toggle(): void {
    this.isPlaying = !this.isPlaying;
    this.seek(this.slider.valueAsNumber);
  }

  private seek(index: number): void {
    clearTimeout(this.timer);
    const frame = this.frames[index];
    if (!frame)
      return;
    this.show(frame);
    this.slider.valueAsNumber = index;
    this.counter.textContent = `${index + 1} / ${this.frames.length}`;
    const name = this.isPlaying ? "pause" : "play";
    // A click would be lost if the icon were replaced under the pointer.
    if (!this.playButton.querySelector(`.icon-${name}`))
      fill(this.playButton, icon(name));
    if (this.isPlaying) {
      const next = (index + 1) % this.frames.length;
      this.timer = window.setTimeout(() => { this.seek(next); }, 1000 * frame.seconds);
    }
  }
}
