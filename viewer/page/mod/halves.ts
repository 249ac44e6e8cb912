// A stage in two halves, with the original in the first and the modded in the second.

import { h } from "../dom";

export type Split = "none" | "across" | "down";

export function halfLabels(): HTMLElement {
  return h("div", "halves",
    h("div", {}, h("span", {}, "Original")), h("div", {}, h("span", "modded", "What the game will get")));
}

/** In the way that leaves more room for something of this shape. The style sheet follows. */
export function splitStage(stage: HTMLElement, isWanted: boolean, aspect = 1): Split {
  const split = !isWanted ? "none" : stage.clientWidth / stage.clientHeight >= aspect ? "across" : "down";
  stage.dataset.split = split;
  return split;
}
