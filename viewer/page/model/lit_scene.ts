// Lights and a camera, for the model's tab and for thumbnails alike.

import {
  Box3, DirectionalLight, DoubleSide, HemisphereLight, MathUtils, MeshBasicMaterial, PerspectiveCamera,
  Raycaster, Scene, Sphere, type Vector2, Vector3, WebGLRenderer,
} from "three";

const FIELD_OF_VIEW = 40;
const MARGIN = 1.12;
const USUAL_YAW = 0.55;
const USUAL_PITCH = -0.35;
/** How near a click must come to a point or a line, in the camera's distances. */
const REACH = 0.005;

/** What lies on it is tinted, as the selection is. */
export const MARKED_LAYER = 1;
const TINT = new MeshBasicMaterial({
  color: 0x12b5f0, opacity: 0.45, transparent: true, side: DoubleSide, forceSinglePass: true,
  depthWrite: false, polygonOffset: true, polygonOffsetUnits: -4,
});

/** Nothing, where there is no WebGL. */
export function makeRenderer(canvas: HTMLCanvasElement | OffscreenCanvas): WebGLRenderer | undefined {
  const options = { alpha: true, antialias: true };
  const context = canvas.getContext("webgl2", options) as WebGL2RenderingContext | null;
  if (!context)
    return undefined;
  const renderer = new WebGLRenderer({ canvas, context, ...options });
  renderer.debug.checkShaderErrors = false; // asking would wait for each shader in turn
  return renderer;
}

export class LitScene {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  /** From the camera to the point that it orbits. */
  distance = 1;
  /** Holds all that there is to draw. */
  private readonly extent = new Sphere();

  constructor() {
    const lamp = new DirectionalLight(0xffffff, 1.9);
    lamp.position.set(-0.5, 0.7, 1);
    this.camera.rotation.order = "YXZ";
    this.camera.add(lamp, lamp.target);
    this.scene.add(this.camera, new HemisphereLight(0xffffff, 0x8a8078, 1.5));
  }

  get target(): Vector3 {
    return this.camera.position.clone().addScaledVector(this.ahead, this.distance);
  }

  get radius(): number {
    return this.extent.radius > 0 ? this.extent.radius : 1;
  }

  private get ahead(): Vector3 {
    return new Vector3(0, 0, -1).applyQuaternion(this.camera.quaternion);
  }

  lookAt(target: Vector3): void {
    this.camera.position.copy(target).addScaledVector(this.ahead, -this.distance);
  }

  /** Comes as near as shows every point. */
  frame(points: Vector3[], yaw = USUAL_YAW, pitch = USUAL_PITCH): void {
    if (points.length === 0)
      return;
    this.extent.union(new Sphere().setFromPoints(points));
    this.camera.rotation.set(pitch, yaw, 0);
    const back = this.camera.quaternion.clone().invert();
    const seen = points.map((point) => point.clone().applyQuaternion(back));
    const center = new Box3().setFromPoints(seen).getCenter(new Vector3());
    const slope = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)) / MARGIN;
    this.distance = seen.reduce((max, point) => {
      const { x, y, z } = point.sub(center);
      return Math.max(max, z + Math.max(Math.abs(x) / this.camera.aspect, Math.abs(y)) / slope);
    }, 0) || 1;
    this.lookAt(center.applyQuaternion(this.camera.quaternion));
  }

  /** `point` runs from -1 to 1 across the view. `travel` is as for `render`. */
  rayThrough(point: Vector2, travel: Vector3): Raycaster {
    const caster = new Raycaster();
    this.camera.updateMatrixWorld();
    caster.setFromCamera(point, this.camera);
    caster.ray.origin.add(travel);
    caster.params.Points.threshold = caster.params.Line.threshold = REACH * this.distance;
    return caster;
  }

  /** For this picture alone, the camera is moved by `travel`. */
  render(renderer: WebGLRenderer, travel = new Vector3(), showsMarks = false): void {
    const { camera } = this;
    const home = camera.position.clone();
    camera.far = camera.position.distanceTo(this.extent.center) + 8 * this.radius;
    camera.near = Math.max(this.distance / 200, camera.far / 1e6);
    camera.updateProjectionMatrix();
    camera.position.add(travel);
    renderer.render(this.scene, camera);
    if (showsMarks)
      this.renderMarks(renderer);
    camera.position.copy(home);
  }

  private renderMarks(renderer: WebGLRenderer): void {
    const { camera, scene } = this;
    camera.layers.set(MARKED_LAYER);
    scene.overrideMaterial = TINT;
    renderer.autoClear = false;
    renderer.render(scene, camera);
    renderer.autoClear = true;
    scene.overrideMaterial = null;
    camera.layers.set(0);
  }
}
