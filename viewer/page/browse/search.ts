// The search box. A search is one step of the history, and cancelling it takes that step back.

import { goInto, here, replaceWith, retreat, trail } from "../address";
import { h, onKeys } from "../dom";
import { icon } from "../icons";
import { oneAtATime } from "../one_at_a_time";

export class Search {
  private readonly box = h("input", {
    type: "search", placeholder: "Search names", ariaLabel: "Search", spellcheck: false,
  });
  readonly element = h("label", "search", icon("search"), this.box, h("kbd", {}, "/"));
  /** While so, the address lags behind the box. */
  private isRetreating = false;

  constructor(private readonly top: string) {
    const follow = oneAtATime(() => this.follow());
    this.box.oninput = () => void follow();
    this.box.onkeydown = (event) => {
      if (["ArrowDown", "Enter"].includes(event.key)) {
        event.preventDefault();
        document.querySelector<HTMLElement>(".grid")?.focus();
      } else if (event.key === "Escape") {
        this.box.value = "";
        this.box.blur();
        void follow();
      }
    };
    onKeys(document.body, { "/": () => { this.box.select(); } });
  }

  showAddress(): void {
    const search = here().search ?? "";
    if (!this.isRetreating && search !== this.box.value.trim())
      this.box.value = search;
  }

  private async follow(): Promise<void> {
    const place = { path: this.top, search: this.box.value.trim(), kind: here().kind };
    if (place.search === (here().search ?? ""))
      return;
    if (!here().search) {
      goInto(place);
    } else if (place.search) {
      replaceWith(place, trail());
    } else {
      this.isRetreating = true;
      await retreat(place);
      this.isRetreating = false;
    }
  }
}
