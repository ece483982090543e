// The engine's own arithmetic. It is in 32 bits, and gives the same bits as in Rust, everywhere.

import * as wasm from "../wasm/samestep.js";
import type { Quat, QuatLike, Vec3, Vec3Like } from "./types/math.js";

function vector(...call: Parameters<typeof wasm.vector_math>): unknown {
  return wasm.vector_math(...call);
}

function rotation(...call: Parameters<typeof wasm.rotation_math>): unknown {
  return wasm.rotation_math(...call);
}

/** Vectors, as {@link Engine.vec3}. Directions and normals may have any length. */
export class Vec3Math {
  dot(a: Vec3Like, b: Vec3Like): number {
    return vector("dot", a, b, 0) as number;
  }

  cross(a: Vec3Like, b: Vec3Like): Vec3 {
    return vector("cross", a, b, 0) as Vec3;
  }

  length(v: Vec3Like): number {
    return vector("length", v, v, 0) as number;
  }

  distance(a: Vec3Like, b: Vec3Like): number {
    return vector("distance", a, b, 0) as number;
  }

  /** The unit vector, if there is a direction to tell. */
  normalized(v: Vec3Like): Vec3 | undefined {
    return vector("normalized", v, v, 0) as Vec3 | undefined;
  }

  /** The point a fraction `t` of the way from `a` to `b`. */
  lerp(a: Vec3Like, b: Vec3Like, t: number): Vec3 {
    return vector("lerp", a, b, t) as Vec3;
  }

  /** The part that lies along a direction, or zero if that is zero. */
  projectOnto(v: Vec3Like, direction: Vec3Like): Vec3 {
    return vector("projectOnto", v, direction, 0) as Vec3;
  }

  /** The part that lies in the plane with this normal. */
  rejectFrom(v: Vec3Like, normal: Vec3Like): Vec3 {
    return vector("rejectFrom", v, normal, 0) as Vec3;
  }

  /** The mirror image in the plane with this normal. */
  reflect(v: Vec3Like, normal: Vec3Like): Vec3 {
    return vector("reflect", v, normal, 0) as Vec3;
  }

  /** The vector, shortened if it is longer. A negative length counts as zero. */
  clampLength(v: Vec3Like, length: number): Vec3 {
    return vector("clampLength", v, v, length) as Vec3;
  }

  /** The point up to `distance` nearer to the target. It arrives exactly. */
  moveTowards(v: Vec3Like, target: Vec3Like, distance: number): Vec3 {
    return vector("moveTowards", v, target, distance) as Vec3;
  }

  /** Between two directions, in radians from 0 to π. It is 0 if either is zero. */
  angleTo(a: Vec3Like, b: Vec3Like): number {
    return vector("angleTo", a, b, 0) as number;
  }
}

/** Rotations, as {@link Engine.quat}. Angles are in radians, and quaternions of unit length. */
export class QuatMath {
  /** A right-handed turn about an axis of any length but zero. */
  fromAxisAngle(axis: Vec3Like, angle: number): Quat {
    return rotation("fromAxisAngle", axis, angle, 0) as Quat;
  }

  /** The shortest rotation that turns one direction into another, or none if either is zero. */
  fromRotationArc(from: Vec3Like, to: Vec3Like): Quat {
    return rotation("fromRotationArc", from, to, 0) as Quat;
  }

  /** Turns −z to `forward`, and y as near to `up` as that allows. To look at a point, subtract. */
  lookTo(forward: Vec3Like, up: Vec3Like = [0, 1, 0]): Quat {
    return rotation("lookTo", forward, up, 0) as Quat;
  }

  /** Rolls about z, then pitches about x, then yaws about y, as Babylon.js and Godot do. */
  fromEuler(yaw: number, pitch: number, roll: number): Quat {
    return rotation("fromEuler", yaw, pitch, roll) as Quat;
  }

  /** The angles of {@link fromEuler}. The pitch is within ±π/2. */
  toEuler(q: QuatLike): [yaw: number, pitch: number, roll: number] {
    return rotation("toEuler", q, 0, 0) as Vec3;
  }

  /** The rotation `b`, and then `a`. */
  multiply(a: QuatLike, b: QuatLike): Quat {
    return rotation("multiply", a, b, 0) as Quat;
  }

  inverse(q: QuatLike): Quat {
    return rotation("inverse", q, 0, 0) as Quat;
  }

  /** A vector, turned. */
  rotate(q: QuatLike, v: Vec3Like): Vec3 {
    return rotation("rotate", q, v, 0) as Vec3;
  }

  /** The rotation a fraction `t` of the way from `a` to `b`, at an even pace by the shorter way. */
  slerp(a: QuatLike, b: QuatLike, t: number): Quat {
    return rotation("slerp", a, b, t) as Quat;
  }

  /** From 0 to π. */
  angleTo(a: QuatLike, b: QuatLike): number {
    return rotation("angleTo", a, b, 0) as number;
  }
}
