import { ConeGeometry, Mesh, MeshBasicMaterial } from "three";
import type { BodyView } from "../../src/index.js";
import { MARKER } from "./colors.js";

/** In metres above the body's origin. */
const HEIGHT = 1.4;

/** An arrowhead that points down at the user's own body. */
export class Marker {
  readonly mesh = new Mesh(
    new ConeGeometry(0.35, 0.8).rotateX(Math.PI),
    new MeshBasicMaterial({ color: MARKER }),
  );

  update(body: BodyView | undefined, alpha: number): void {
    this.mesh.visible = body !== undefined;
    if (!body) return;
    const [x, y, z] = body.interpolatedPose(alpha).position;
    this.mesh.position.set(x, y + HEIGHT, z);
  }
}
