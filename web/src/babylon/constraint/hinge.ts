// A hinge holds its two axes parallel or opposite, whichever is nearer. Axes at a right angle are
// balanced between the two, and a game that gives those means them to be parallel.

import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import type { BodyInstance } from "../body/instance.js";
import { Pose } from "../pose.js";

/** Axes whose cosine is nearer to zero than this are at a right angle. */
const BALANCED = 1e-3;
/** In radians. It is well past `BALANCED`, and small beside the quarter turn that follows. */
const TIP = 0.02;

type End = [instance: BodyInstance, frame: Pose];

/** Turns one body of a new, balanced hinge a little toward the side where its axes align. */
export function tipHinge(axis: number, parent: End, child: End): void {
  const [moved, other] = child[0].kind === "dynamic" ? [child, parent] : [parent, child];
  const { native, kind } = moved[0];
  if (kind !== "dynamic") return;
  const [from, to] = [directionOf(axis, moved), directionOf(axis, other)];
  if (Math.abs(from.dot(to)) >= BALANCED) return;
  const { x, y, z } = from.cross(to).scale(TIP / 2);
  native.rotation = new Quaternion(x, y, z, 1)
    .multiply(Quaternion.FromArray(native.rotation))
    .normalize();
}

function directionOf(axis: number, [{ native }, frame]: End): Vector3 {
  const { rotation } = Pose.of(native.pose).compose(frame);
  return new Vector3(+(axis === 0), +(axis === 1), +(axis === 2)).applyRotationQuaternion(rotation);
}
