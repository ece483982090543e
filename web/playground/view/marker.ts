import { ConeGeometry, Group, Mesh, MeshBasicMaterial, Vector3 } from "three";
import type { Pose } from "../../src/index.js";
import { MARKER } from "./colors.js";

/** In metres above the body's origin: the arrowhead, and the pointer. */
const [HEIGHT, LIFT] = [1.7, 0.6];
/** In metres from it: where the pointer circles, and how near a body must be to need none. */
const [ORBIT, NEAR] = [3.6, 7];

/** An arrowhead that points down at the user's own body, and one that points from it to another. */
export class Marker {
  readonly group = new Group();
  readonly #pointer: Mesh;

  constructor() {
    const material = new MeshBasicMaterial({ color: MARKER });
    const head = new ConeGeometry(0.35, 0.8).rotateX(Math.PI).translate(0, HEIGHT, 0);
    const flat = new ConeGeometry(0.45, 1.1).rotateX(Math.PI / 2).scale(1, 0.1, 1);
    this.#pointer = new Mesh(flat.translate(0, LIFT, ORBIT), material);
    this.group.add(new Mesh(head, material), this.#pointer);
  }

  update(own: Pose | undefined, quarry: Pose | undefined): void {
    this.group.visible = own !== undefined;
    if (!own) return;
    this.group.position.fromArray(own.position);
    const { x, z } = new Vector3(...(quarry ?? own).position).sub(this.group.position);
    this.#pointer.visible = Math.hypot(x, z) > NEAR;
    this.#pointer.rotation.y = Math.atan2(x, z);
  }
}
