import * as wasm from "../wasm/samestep.js";
import { Body, type BodyView } from "./body.js";
import { Character, type CharacterView } from "./character.js";
import { Handle, nativeOf } from "./handle.js";
import { castRay } from "./ray.js";
import type { Shape } from "./shape.js";
import type { Slide, WalkOptions } from "./types/characters.js";
import type { BodyId, ColliderId, JointId, Settings, ShapeDef } from "./types/definitions.js";
import type { PoseLike, Vec3Like } from "./types/math.js";
import type { CastOptions, Contact, Hit, Joint, QueryFilter, WorldEvent } from "./types/reports.js";
import { Vehicle, type VehicleView } from "./vehicle.js";

/** @internal */
export function nativeWorld(world: WorldView): wasm.World {
  return nativeOf(world.resolve(), wasm.World, "world");
}

/** All that can be read of a world. */
export class WorldView extends Handle {
  /** @internal The handle whose world a call reaches. The Babylon plugin's stands for a match's. */
  // eslint-disable-next-line @typescript-eslint/prefer-return-this-type
  resolve(): WorldView {
    return this;
  }

  /** How many steps have run. */
  get tick(): number {
    return nativeWorld(this).tick();
  }

  /** A copy of the settings in force. */
  get settings(): Readonly<Settings> {
    return nativeWorld(this).settings() as Settings;
  }

  /** A view of a body. */
  body(id: BodyId): BodyView {
    nativeWorld(this).get(id, "kind");
    return new Body(() => nativeWorld(this), id);
  }

  /** A view of a body that has a gait. */
  character(id: BodyId): CharacterView {
    return new Character(() => nativeWorld(this), id);
  }

  /** A view of a body that has wheels. */
  vehicle(id: BodyId): VehicleView {
    return new Vehicle(() => nativeWorld(this), id);
  }

  /** Whether two bodies were told to pass through each other, in either order. */
  isPairIgnored(a: BodyId, b: BodyId): boolean {
    return nativeWorld(this).is_pair_ignored(a, b);
  }

  /** Every body, in index order. */
  bodyIds(): BodyId[] {
    return nativeWorld(this).body_ids() as BodyId[];
  }

  /** The first body with this name. It looks through all bodies, so keep the id. */
  find(name: string): BodyId | undefined {
    return nativeWorld(this).find(name) as BodyId | undefined;
  }

  /**
   * The poses of all bodies. That of `id` starts at `bodyIndex(id) * POSE_STRIDE`.
   *
   * @param alpha From 0, the last tick but one, to 1, the last tick.
   * @param reuse The last result, which is filled again if it has the right length.
   */
  poses(alpha = 1, reuse?: Float32Array): Float32Array {
    return nativeWorld(this).poses(alpha, reuse);
  }

  /** {@link poses} in 64 bits, for worlds that reach far from the origin. */
  exactPoses(alpha = 1, reuse?: Float64Array): Float64Array {
    return nativeWorld(this).exact_poses(alpha, reuse);
  }

  /** A copy of a joint's state. */
  joint(id: JointId): Joint {
    return nativeWorld(this).joint(id) as Joint;
  }

  /** Every joint, in index order. */
  jointIds(): JointId[] {
    return nativeWorld(this).joint_ids() as JointId[];
  }

  /** What happened in the last step, in the same order on every machine. */
  events(): WorldEvent[] {
    return nativeWorld(this).events() as WorldEvent[];
  }

  /** The points of every pair that touched in its last step, asleep or not. */
  contacts(): Contact[] {
    return nativeWorld(this).contacts() as Contact[];
  }

  /** The first collider along a ray. The direction may have any length but zero. */
  castRay(origin: Vec3Like, direction: Vec3Like, options?: CastOptions): Hit | undefined {
    return castRay(nativeWorld(this), origin, direction, options);
  }

  /** The first hit on every collider along a ray, nearest first. */
  castRayAll(origin: Vec3Like, direction: Vec3Like, options?: CastOptions): Hit[] {
    return nativeWorld(this).cast_ray(origin, direction, options, true) as Hit[];
  }

  /** The first collider that a convex shape touches as it moves without turning. */
  castShape(
    shape: Shape | ShapeDef,
    pose: PoseLike,
    direction: Vec3Like,
    options?: CastOptions,
  ): Hit | undefined {
    return nativeWorld(this).cast_shape(shape, pose, direction, options, false) as Hit | undefined;
  }

  /** The first hit on every collider in a convex shape's way, nearest first. */
  castShapeAll(
    shape: Shape | ShapeDef,
    pose: PoseLike,
    direction: Vec3Like,
    options?: CastOptions,
  ): Hit[] {
    return nativeWorld(this).cast_shape(shape, pose, direction, options, true) as Hit[];
  }

  /**
   * The nearest point of every collider, or triangle of a mesh, within `maxDistance` of a convex
   * shape, nearest first. A hit's distance is the gap, or minus the depth of an overlap.
   */
  nearby(shape: Shape | ShapeDef, pose: PoseLike, options?: CastOptions): Hit[] {
    return nativeWorld(this).nearby(shape, pose, options) as Hit[];
  }

  /** The colliders that a convex shape reaches into. */
  overlapShape(shape: Shape | ShapeDef, pose: PoseLike, filter?: QueryFilter): ColliderId[] {
    return nativeWorld(this).overlap_shape(shape, pose, filter) as ColliderId[];
  }

  /** The colliders that hold a point. A mesh holds none. */
  overlapPoint(point: Vec3Like, filter?: QueryFilter): ColliderId[] {
    return nativeWorld(this).overlap_point(point, filter) as ColliderId[];
  }

  /**
   * Moves a convex shape by up to 10,000 m without turning it, sliding along whatever it meets. One
   * that starts in overlap is first lifted out. The world does not change.
   */
  slideShape(
    shape: Shape | ShapeDef,
    pose: PoseLike,
    motion: Vec3Like,
    filter?: QueryFilter,
  ): Slide {
    return nativeWorld(this).move_shape(shape, pose, motion, filter, false) as Slide;
  }

  /**
   * Likewise, but as a character walks, with the pose's y as up. One that starts on the ground keeps
   * to it and climbs steps, unless the motion leads upward. Add the fall to the motion yourself.
   */
  walkShape(
    shape: Shape | ShapeDef,
    pose: PoseLike,
    motion: Vec3Like,
    options?: WalkOptions,
  ): Slide {
    return nativeWorld(this).move_shape(shape, pose, motion, options, true) as Slide;
  }

  /** The whole world as bytes, which `Engine.loadWorld` and the Rust crate both read. */
  save(): Uint8Array {
    return nativeWorld(this).save();
  }
}
