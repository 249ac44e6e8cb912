// Moves the camera by pointer and keys, and keeps it in the address.

import { Vector3 } from "three";
import { here, note } from "../address";
import { Choice, isCommand, onDrag, onWheel } from "../dom";
import { clamp } from "../text";
import { choose, chosen } from "./display";
import type { LitScene } from "./lit_scene";

const RADIANS_A_PIXEL = 0.006;
const DISTANCES_A_SECOND = 0.5;
/** A hand moves this many pixels in a click. */
const CLICK_SLACK = 4;

// By position on the keyboard, whatever its layout.
const DIRECTIONS: Partial<Record<string, [number, number, number]>> = {
  KeyW: [0, 0, -1], KeyS: [0, 0, 1], KeyA: [-1, 0, 0], KeyD: [1, 0, 0], KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
};

export class CameraControls {
  private flies = chosen("fly") === "1";
  readonly modes = new Choice("Camera", { orbit: "Orbit", fly: "Fly" },
    this.flies ? "fly" : "orbit", (mode) => {
      this.setFlying(mode === "fly");
      choose("fly", this.flies ? "1" : undefined);
    });
  /** Hears a press that was no drag. */
  onClick?: (event: MouseEvent) => void;
  private readonly held = new Set<string>();
  private isFast = false;

  constructor(private readonly lit: LitScene, surface: HTMLElement, signal: AbortSignal,
              private readonly redraw: () => void) {
    surface.oncontextmenu = (event) => { event.preventDefault(); };
    let dragged = 0;
    surface.onclick = (event) => {
      if (dragged <= CLICK_SLACK)
        this.onClick?.(event);
    };
    onDrag(surface, (right, down, event) => {
      dragged = event.type === "pointerdown" ? 0 : dragged + Math.hypot(right, down);
      if (event.buttons !== 1 || event.shiftKey)
        this.slide(new Vector3(-right, down, 0).multiplyScalar(0.73 / surface.clientHeight));
      else if (right || down)
        this.turn(right, down);
    });
    onWheel(surface, (pixels) => { this.approach(Math.exp(clamp(pixels, -200, 200) * 0.0015)); });
    window.addEventListener("keydown", (event) => {
      this.isFast = event.shiftKey;
      if (DIRECTIONS[event.code] && isCommand(event)) {
        event.preventDefault();
        this.held.add(event.code);
        this.setFlying(true);
        redraw();
      }
    }, { signal });
    window.addEventListener("keyup", (event) => {
      this.isFast = event.shiftKey;
      this.held.delete(event.code);
    }, { signal });
    window.addEventListener("blur", () => { this.held.clear(); }, { signal });
  }

  /** Puts the camera where the address says, if it does. */
  restore(): void {
    const numbers = here().camera?.split(",").map(Number) ?? [];
    const [x = 0, y = 0, z = 0, yaw = 0, pitch = 0, distance = 0] = numbers;
    if (numbers.every(isFinite) && distance > 0) {
      this.lit.camera.position.set(x, y, z);
      this.lit.camera.rotation.set(pitch, yaw, 0);
      this.lit.distance = distance;
    }
  }

  /** Flies on while a key is held. */
  advance(seconds: number): void {
    const way = new Vector3();
    for (const code of this.held)
      way.add(new Vector3(...DIRECTIONS[code] ?? []));
    if (this.held.size > 0)
      this.slide(way.multiplyScalar(seconds * DISTANCES_A_SECOND * (this.isFast ? 4 : 1)));
  }

  moved(): void {
    const { camera: { position, rotation }, distance } = this.lit;
    const numbers = [...position, rotation.y, rotation.x, distance];
    note({ camera: numbers.map((number) => Number(number.toPrecision(6))).join() });
    this.redraw();
  }

  private setFlying(flies: boolean): void {
    this.flies = flies;
    this.modes.show(flies ? "fly" : "orbit");
    note({ fly: flies ? "1" : undefined });
  }

  private turn(right: number, down: number): void {
    const { camera: { rotation }, target } = this.lit;
    const rate = this.flies ? RADIANS_A_PIXEL / 2 : RADIANS_A_PIXEL;
    rotation.set(clamp(rotation.x - down * rate, -Math.PI / 2, Math.PI / 2),
      (rotation.y - right * rate) % (2 * Math.PI), 0);
    if (!this.flies)
      this.lit.lookAt(target);
    this.moved();
  }

  /** `way` is in the camera's axes, and in units of its distance. */
  private slide(way: Vector3): void {
    const { camera, distance } = this.lit;
    camera.position.addScaledVector(way.applyQuaternion(camera.quaternion), distance);
    this.moved();
  }

  /** Coming nearer also slows flight down, which suits looking at small things. */
  private approach(factor: number): void {
    const { target, radius } = this.lit;
    this.lit.distance = clamp(this.lit.distance * factor, radius / 1e4, radius * 100);
    this.lit.lookAt(target);
    this.moved();
  }
}
