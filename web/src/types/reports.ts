import type { BodyId, BodyKind, ColliderId, FilterDef, JointDef, JointId } from "./definitions.js";
import type { Vec3 } from "./math.js";

/** Something that happened in the last step. Later releases may add types. */
export type WorldEvent =
  | {
      type: "contactBegan";
      a: ColliderId;
      b: ColliderId;
      point: Vec3;
      /** The same point, not rounded to 32 bits. */
      exactPoint: Vec3;
      /** From `a` to `b`. */
      normal: Vec3;
      /** Along the normal during the step, in N·s. */
      impulse: number;
    }
  | { type: "contactEnded"; a: ColliderId; b: ColliderId }
  | { type: "sensorEntered" | "sensorLeft"; sensor: ColliderId; visitor: ColliderId }
  | { type: "slept" | "woke" | "outOfBounds"; body: BodyId }
  | { type: "jointBroke"; joint: JointId };

/** A point at which two colliders touch. */
export interface Contact {
  a: ColliderId;
  b: ColliderId;
  point: Vec3;
  /** The same point, not rounded to 32 bits. */
  exactPoint: Vec3;
  /** From `a` to `b`. */
  normal: Vec3;
  /** The gap in metres, negative in overlap. */
  separation: number;
  /** Per step, in N·s. */
  impulse: number;
}

/** A copy of a joint's state. */
export interface Joint {
  /** Change it and give it to {@link World.setJoint}. */
  def: JointDef;
  /** On the second body, in N in world space. */
  force: Vec3;
  /** Likewise, in N·m about the second frame. */
  torque: Vec3;
  /**
   * Of the second frame about each axis of the first, in radians. A hinge's is `angle[0]`, and counts
   * whole turns. Any other is within half a turn of the middle of its limit, or of zero.
   */
  angle: Vec3;
  /** Of the second frame along each axis of the first, in metres. */
  offset: Vec3;
  /** About each axis of the first frame, in rad/s. */
  angularSpeed: Vec3;
  /** How fast `offset` grows, in m/s. */
  linearSpeed: Vec3;
  isBroken: boolean;
}

/** Which colliders a query sees. With `groups` or `mask`, those that such a collider would meet. */
export interface QueryFilter extends FilterDef {
  /** The default is `"solids"`. */
  colliders?: "solids" | "sensors" | "all";
  kinds?: readonly BodyKind[];
  /** Bodies to pass over, such as the one that asks. */
  ignore?: readonly BodyId[];
}

/** How far a cast goes, and what it sees. */
export interface CastOptions extends QueryFilter {
  /** In metres. There is no limit by default. */
  maxDistance?: number;
}

/** Where a ray or a cast shape first touches a collider. */
export interface Hit {
  collider: ColliderId;
  /** In metres. It is 0 if the cast started inside. */
  distance: number;
  point: Vec3;
  /** The same point, not rounded to 32 bits. */
  exactPoint: Vec3;
  /** Out of the collider. */
  normal: Vec3;
  /** For a mesh, the triangle's index in {@link Shape.geometry}. A field has two to a cell. */
  triangle?: number;
}

/** A box along the world's axes, in 64 bits. */
export interface Bounds {
  min: Vec3;
  max: Vec3;
}

/** Triangles to draw. */
export interface Triangles {
  /** x, y, z, x, … */
  vertices: Float32Array;
  /** Three a triangle, counter-clockwise from outside. */
  indices: Uint32Array;
}

/** How much work a step did. Machines that are in sync may disagree on it. */
export interface Counters {
  simulatedBodies: number;
  reusedBodies: number;
}
