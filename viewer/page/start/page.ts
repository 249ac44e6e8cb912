// The start page, on which the user picks a game.

import { getLines, ofType } from "../api";
import { fill, h, loading } from "../dom";
import { brand, themeButton } from "../header";
import type { Host } from "../host";
import { icon } from "../icons";
import { optionsForm } from "./options";

/** Ends when a game is open. */
export function showStartPage(host: Host): Promise<void> {
  return new Promise((resolve) => {
    const state = h("div", "outcome");
    const showFailure = (failure: unknown): void => {
      fill(state, failure instanceof Error && failure.name !== "AbortError" &&
        h("p", { className: "warning", role: "alert" }, icon("failed"), failure.message));
    };
    const options = optionsForm(host);
    const open = async (input: string): Promise<void> => {
      fill(state, loading("Opening"));
      try {
        const [error] = ofType(await getLines("open", { input, ...options.value() }, { body: "" }), "error");
        if (error)
          throw new Error(error.path ? `${error.path}: ${error.text}` : error.text);
        resolve();
      } catch (failure) {
        showFailure(failure);
      }
    };
    fill(document.body, h("header", {}, brand(), h("div", "crumbs"), themeButton()),
      h("main", "start", h("div", "column", h("h1", {}, "Open a game"),
        h("p", "lead", "See its pictures and models, save them, and make a mod. The game stays as it is."),
        host.gamePicker(open, showFailure), state, options.element)));
  });
}
