// The mass of the shapes that aggregates have by the thousand. Asking the engine takes several calls.

import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import type { ShapeDef } from "../../types/definitions.js";
import type { Vec3 } from "../../types/math.js";
import type { Mass } from "../body/mass.js";
import type { ChildShape } from "./child-shape.js";

/** Within these, in kilograms and metres, the engine neither refuses nor changes anything. */
const [LIGHTEST, HEAVIEST, FURTHEST] = [1e-6, 1e12, 1e3];

/** It gives none for other shapes, nor for one that is turned or extreme. */
export function primitiveMassOf({ def, pose }: ChildShape, density: number): Mass | undefined {
  const solid = pose.rotation.w === 1 && pose.position.length() < FURTHEST && solidOf(def);
  if (!solid) return undefined;
  const mass = density * solid.volume;
  if (!(mass > LIGHTEST && mass < HEAVIEST)) return undefined;
  const inertiaOrientation = Quaternion.Identity();
  return { mass, centerOfMass: pose.position, inertia: solid.inertia, inertiaOrientation };
}

/** With the inertia per kilogram. */
function solidOf(def: ShapeDef): { volume: number; inertia: Vector3 } | undefined {
  if (def.type === "cuboid") {
    const [x, y, z] = def.halfExtents as Vec3;
    const inertia = new Vector3(y * y + z * z, x * x + z * z, x * x + y * y).scaleInPlace(1 / 3);
    return { volume: 8 * x * y * z, inertia };
  }
  if (def.type !== "sphere" && def.type !== "capsule" && def.type !== "cylinder") return undefined;
  // A tube, with half a ball at each end.
  const [radius, height] = [def.radius, def.type === "sphere" ? 0 : def.height];
  const square = radius * radius;
  const tube = Math.PI * square * height;
  const ball = def.type === "cylinder" ? 0 : (4 / 3) * Math.PI * square * radius;
  const along = (tube * square) / 2 + ball * 0.4 * square;
  const across =
    tube * (square / 4 + (height * height) / 12) +
    ball * (0.4 * square + (height * height) / 4 + (3 * height * radius) / 8);
  const volume = tube + ball;
  return { volume, inertia: new Vector3(across, along, across).scaleInPlace(1 / volume) };
}
