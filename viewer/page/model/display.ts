// How the user has chosen to see models, and the controls for that.

import { here, note } from "../address";
import { checkbox, Choice, h, section } from "../dom";
import { keepSetting, setting } from "../settings";
import { Store } from "../storage";
import { SHADINGS } from "./materials";
import { canSpread } from "./parts";
import { type PlacedModel, UP_AXES, type UpAxis } from "./placed_model";

const upAxes = new Store<string>("localStorage", "trowel-up-axes");

function keyIn<T extends string>(table: Record<T, string>, text: string | undefined): T | undefined {
  return text !== undefined && Object.hasOwn(table, text) ? text as T : undefined;
}

/** The address has the last word, so that a link shows what its sender saw. */
export function chosen(name: string): string | undefined {
  return here()[name] ?? setting(name);
}

export function choose(name: string, value: string | undefined): void {
  note({ [name]: value });
  keepSetting(name, value);
}

export class Display {
  shading = keyIn(SHADINGS, chosen("shading")) ?? "textured";
  showsSkeleton = chosen("skeleton") === "1";
  spreads = chosen("spread") === "1";
  up: UpAxis;

  /** The up axis is kept for the model at `path`. With none, it cannot be changed. */
  constructor(private readonly path: string | undefined,
              private readonly changed: (what: "look" | "arrangement") => void) {
    this.up = keyIn(UP_AXES, path && (here().up ?? upAxes.get(path))) ?? "y";
  }

  controlsFor({ model, parts }: PlacedModel): HTMLElement {
    const shadings = new Choice("Shading", SHADINGS, this.shading, (shading) => {
      this.shading = shading;
      choose("shading", shading === "textured" ? undefined : shading);
      this.changed("look");
    });
    const showSkeleton = (shows: boolean): void => {
      choose("skeleton", (this.showsSkeleton = shows) ? "1" : undefined);
      this.changed("look");
    };
    const setSpread = (spreads: boolean): void => {
      choose("spread", (this.spreads = spreads) ? "1" : undefined);
      this.changed("arrangement");
    };
    return section("Display", shadings.element, this.path && this.upControl(this.path),
      model.hasSkeleton && checkbox("Skeleton", this.showsSkeleton, showSkeleton),
      canSpread(parts) && checkbox("Spread the parts out", this.spreads, setSpread));
  }

  private upControl(path: string): HTMLElement {
    const axes = new Choice("Up axis", UP_AXES, this.up, (axis) => {
      const up = (this.up = axis) === "y" ? undefined : axis;
      note({ up });
      upAxes.set(path, up);
      this.changed("arrangement");
    });
    return h("div", { className: "row up-axis", title: "Turns the view, and leaves the GLB as it is" },
      h("span", "count", "Up axis"), axes.element);
  }
}
