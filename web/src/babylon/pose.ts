// Only arithmetic and square roots here: browsers differ in the last bits of trigonometry.

import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import type { Pose as EnginePose } from "../types/math.js";

/** Rotations whose components differ by less than this differ only by rounding. */
const ROUNDING = 1e-6;
/** Likewise for coordinates, in metres. It covers a few 64-bit roundings at the widest bounds. */
const SAME_PLACE = 1e-7;
/** Less than this is what is left when two rounded numbers cancel. */
const NOISE = 1e-9;

/** A position and a rotation in Babylon's types. The engine takes it as it is. */
export class Pose {
  constructor(
    readonly position = Vector3.Zero(),
    readonly rotation = Quaternion.Identity(),
  ) {}

  static of({ position, rotation }: EnginePose): Pose {
    return new Pose(Vector3.FromArray(position), Quaternion.FromArray(rotation));
  }

  clone(): Pose {
    return new Pose(this.position.clone(), this.rotation.clone());
  }

  copyFrom({ position, rotation }: Pose): this {
    this.position.copyFrom(position);
    this.rotation.copyFrom(rotation);
    return this;
  }

  /** Reads seven numbers. */
  read(numbers: ArrayLike<number>, offset: number): this {
    Vector3.FromArrayToRef(numbers, offset, this.position);
    Quaternion.FromArrayToRef(numbers, offset + 3, this.rotation);
    return this;
  }

  equals({ position, rotation }: Pose): boolean {
    return this.position.equals(position) && this.rotation.equals(rotation);
  }

  /** Becomes the pose a share of the way from one to another. */
  between(from: Pose, to: Pose, share: number): this {
    if (share >= 1 || from.equals(to)) return this.copyFrom(to);
    Vector3.LerpToRef(from.position, to.position, share, this.position);
    const way = Quaternion.Dot(from.rotation, to.rotation) < 0 ? -share : share;
    from.rotation.scaleToRef(1 - share, this.rotation);
    to.rotation.scaleAndAddToRef(way, this.rotation).normalize();
    return this;
  }

  /** Takes from `edited` the coordinates, and the rotation, in which it differs from `original`. */
  takeEdits(original: Pose, edited: Pose): boolean {
    let isEdited = !isSameTurn(original.rotation, edited.rotation);
    if (isEdited) this.rotation.copyFrom(edited.rotation);
    for (const axis of ["x", "y", "z"] as const) {
      if (Math.abs(original.position[axis] - edited.position[axis]) < SAME_PLACE) continue;
      this.position[axis] = edited.position[axis];
      isEdited = true;
    }
    return isEdited;
  }

  /** A point of this frame, in the outer one. */
  place(point: Vector3): Vector3 {
    return point.applyRotationQuaternion(this.rotation).addInPlace(this.position);
  }

  /** A pose within this frame, in the outer one. */
  compose(inner: Pose): Pose {
    return new Pose(this.place(inner.position), this.rotation.multiply(inner.rotation));
  }
}

/**
 * Rounds a local vector or a rotation in place to the engine's 32 bits, and what is all but 0 to 0.
 * Babylon works such numbers out with `Math.sin`, as it does a round mesh's box, and the bits in
 * which browsers differ must not reach the world or a match's state.
 */
export function rounded<T extends Vector3 | Quaternion>(value: T): T {
  const round = (part: number) => (Math.abs(part) < NOISE ? 0 : Math.fround(part));
  value.x = round(value.x);
  value.y = round(value.y);
  value.z = round(value.z);
  if (!isQuaternion(value)) return value;
  value.w = round(value.w);
  // Those bits also decide which of its two signs Babylon gives a rotation.
  const isNegative = (value.w || value.x || value.y || value.z) < 0;
  return isNegative ? rounded(value.scaleInPlace(-1) as T) : value;
}

// Not `instanceof`: a development server may give the game another copy of Babylon than the plugin.
const classOf = (value: unknown) => (value as Partial<Vector3> | undefined)?.getClassName?.();
export const isVector = (value: unknown): value is Vector3 => classOf(value) === "Vector3";
export const isQuaternion = (value: unknown): value is Quaternion =>
  classOf(value) === "Quaternion";

function isSameTurn(a: Quaternion, b: Quaternion): boolean {
  const sign = Quaternion.Dot(a, b) < 0 ? -1 : 1;
  const isNear = (first: number, second: number) => Math.abs(first - sign * second) < ROUNDING;
  return isNear(a.x, b.x) && isNear(a.y, b.y) && isNear(a.z, b.z) && isNear(a.w, b.w);
}

/**
 * The axis of the shorter turn from one rotation to another, as long as its angle.
 *
 * That angle is `2 atan2(sine, cosine)`, from the quaternion's vector and scalar parts. By the
 * half-angle formula, `atan2(s, c) = 2 atan2(s, c + sqrt(s² + c²))`. Four such halvings leave
 * `t = s / c` below 0.1, where `atan t = t (1 - t²/3 + t⁴/5)` is off by about one part in 10⁷ at
 * most. The result is then multiplied by 2 for the quaternion, and by 2⁴ for the halvings.
 */
export function turnBetween(from: Quaternion, to: Quaternion): Vector3 {
  const { x, y, z, w } = to.multiply(from.conjugate());
  const axis = new Vector3(x, y, z).scaleInPlace(w < 0 ? -1 : 1);
  const sine = axis.length();
  let cosine = Math.abs(w);
  for (let round = 0; round < 4; round++) cosine += Math.sqrt(sine * sine + cosine * cosine);
  const square = (sine * sine) / (cosine * cosine);
  return axis.scaleInPlace((32 / cosine) * (1 - square / 3 + (square * square) / 5));
}
