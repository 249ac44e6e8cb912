// An asset as it is and as it will be, for the tabs that show both.

import { type Bytes, getBytes } from "../api";
import { button, Choice, fill, h, save, section, toast } from "../dom";
import { oneAtATime } from "../one_at_a_time";
import { keepSetting, setting } from "../settings";
import { messageOf } from "../text";
import type { ViewContext } from "../view";

const SHOWINGS = { original: "Original", both: "Both", modded: "Modded" };
type Showing = keyof typeof SHOWINGS;

/** `beside` is the original, where both are to be seen. */
type Draw = (shown: ArrayBuffer, beside?: ArrayBuffer) => Promise<unknown>;

function isSame(one: ArrayBuffer | undefined, other: ArrayBuffer | undefined): boolean {
  if (!one || !other || one === other)
    return one === other;
  const [these, those] = [new Uint8Array(one), new Uint8Array(other)];
  let at = 0;
  while (at < these.length && these[at] === those[at])
    at++;
  return at === these.length && at === those.length;
}

/** Draws again whenever the mod changes the asset. */
export class Versions {
  /** For the panel. It is empty while the mod leaves the asset alone. */
  readonly element = h("div");
  /** Hears whether the mod changes the asset, after each drawing. */
  onDraw?: (isModded: boolean) => void;
  private palette = 0;
  private original?: { palette: number; bytes: Bytes };
  private drawn: (ArrayBuffer | undefined)[] = [];
  private showing: Showing = setting("compare") === "modded" ? "modded" : "both";
  private modded?: ArrayBuffer;
  private readonly choice = new Choice("Compare", SHOWINGS, this.showing, (showing) => {
    keepSetting("compare", this.showing = showing);
    void this.drawLatest();
  });
  private readonly controls: HTMLElement;
  private readonly drawLatest = oneAtATime(() => this.update().catch((failure: unknown) => {
    if (!this.context.signal.aborted)
      toast(messageOf(failure));
  }));

  /** `describe` hears of each original, and gives its file's name. */
  constructor(private readonly context: ViewContext, private readonly draw: Draw,
              private readonly describe: (original: Bytes, palette: number) => string) {
    this.controls = section("Changed by your mod", this.choice.element, button("Download modded", () => {
      if (this.original && this.modded)
        save(describe(this.original.bytes, this.original.palette), this.modded);
    }, "download"));
  }

  /** Fails if the asset cannot be shown. */
  async start(palette = 0): Promise<void> {
    const { mod, signal } = this.context;
    this.palette = palette;
    const first = this.update();
    mod.addEventListener("draft", () => { first.then(this.drawLatest, () => undefined); }, { signal });
    await first;
  }

  choosePalette(palette: number): void {
    this.palette = palette;
    void this.drawLatest();
  }

  private async update(): Promise<void> {
    const { item: { path }, mod, signal } = this.context;
    const { palette } = this;
    const [bytes, modded] = await Promise.all([
      this.original?.palette === palette ? this.original.bytes
        : getBytes("export", { path, palette }, { signal }),
      mod.export(path, palette, signal).catch((failure: unknown) => {
        signal.throwIfAborted();
        toast(`The modded one cannot be shown: ${messageOf(failure)}`);
      })]);
    signal.throwIfAborted();
    if (bytes !== this.original?.bytes)
      this.describe(bytes, palette);
    this.original = { palette, bytes };
    const before = this.modded;
    this.modded = modded && !isSame(modded.data, bytes.data) ? modded.data : undefined;
    if (this.showing === "original" && !isSame(before, this.modded))
      this.choice.show(this.showing = "both"); // or the change would go unseen
    if (Boolean(this.modded) !== this.controls.isConnected)
      fill(this.element, this.modded && this.controls);

    const shown = this.showing === "original" ? bytes.data : this.modded ?? bytes.data;
    const beside = this.showing === "both" && this.modded ? bytes.data : undefined;
    if (isSame(shown, this.drawn[0]) && isSame(beside, this.drawn[1]))
      return;
    this.drawn = [shown, beside];
    await this.draw(shown, beside);
    this.onDraw?.(this.modded !== undefined);
  }
}
