import { ConeGeometry, Mesh, MeshBasicMaterial } from "three";
import type { Pose } from "../../src/index.js";
import { MARKER } from "./colors.js";

/** In metres above the body's origin. */
const HEIGHT = 1.7;

/** An arrowhead that points down at the user's own body. */
export class Marker {
  readonly mesh = new Mesh(
    new ConeGeometry(0.35, 0.8).rotateX(Math.PI),
    new MeshBasicMaterial({ color: MARKER }),
  );

  update(pose: Pose | undefined): void {
    this.mesh.visible = pose !== undefined;
    if (!pose) return;
    const [x, y, z] = pose.position;
    this.mesh.position.set(x, y + HEIGHT, z);
  }
}
