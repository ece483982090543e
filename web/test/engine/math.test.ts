import assert from "node:assert/strict";
import { test } from "node:test";
import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { near } from "../support/near.js";
import { engine } from "../support/worlds.js";

const { vec3, quat } = engine;
const ROUNDING = 1e-5;

test("vectors agree with three.js", () => {
  const [a, b] = [new Vector3(1, -2, 3), new Vector3(4, 0.5, 2)];
  near(vec3.dot(a, b), a.dot(b), ROUNDING);
  near(vec3.length(a), a.length(), ROUNDING);
  near(vec3.distance(a, b), a.distanceTo(b), ROUNDING);
  near(vec3.angleTo(a, b), a.angleTo(b), ROUNDING);
  for (const [ours, theirs] of [
    [vec3.cross(a, b), a.clone().cross(b)],
    [vec3.normalized(a), a.clone().normalize()],
    [vec3.lerp(a, b, 0.3), a.clone().lerp(b, 0.3)],
    [vec3.projectOnto(a, b), a.clone().projectOnVector(b)],
    [vec3.rejectFrom(a, b), a.clone().projectOnPlane(b)],
    [vec3.reflect(a, b), a.clone().reflect(b.clone().normalize())],
    [vec3.clampLength(a, 2), a.clone().setLength(2)],
    [vec3.moveTowards(a, b, 2), b.clone().sub(a).setLength(2).add(a)],
    [vec3.moveTowards(a, b, 9), b],
  ] as const) {
    near(ours, theirs.toArray(), ROUNDING);
  }
  assert.equal(vec3.normalized([0, 0, 0]), undefined);
});

test("rotations agree with three.js", () => {
  const [u, v] = [new Vector3(1, -2, 3).normalize(), new Vector3(4, 0.5, 2).normalize()];
  const a = new Quaternion().setFromEuler(new Euler(0.2, 1.1, -0.7, "YXZ"));
  const b = new Quaternion().setFromAxisAngle(u, 2);
  const looking = (up: Vector3) =>
    new Quaternion().setFromRotationMatrix(new Matrix4().lookAt(new Vector3(), u, up));
  for (const [ours, theirs] of [
    [quat.fromEuler(1.1, 0.2, -0.7), a],
    [quat.fromAxisAngle([1, -2, 3], 2), b],
    [quat.fromRotationArc(u, v), new Quaternion().setFromUnitVectors(u, v)],
    [quat.lookTo(u), looking(new Vector3(0, 1, 0))],
    [quat.lookTo(u, v), looking(v)],
    [quat.multiply(a, b), a.clone().multiply(b)],
    [quat.inverse(a), a.clone().invert()],
    [quat.slerp(a, b, 0.3), a.clone().slerp(b, 0.3)],
  ] as const) {
    const sign = Math.sign(theirs.dot(new Quaternion(...ours)));
    near(
      ours.map((part) => sign * part),
      theirs.toArray(),
      ROUNDING,
    );
  }
  near(quat.toEuler(a), [1.1, 0.2, -0.7], ROUNDING);
  near(quat.rotate(a, v), v.clone().applyQuaternion(a).toArray(), ROUNDING);
  near(quat.angleTo(a, b), a.angleTo(b), ROUNDING);
});
