import type { Shape } from "../shape.js";
import type { GaitDef } from "./characters.js";
import type { Pose, PoseLike, Quat, QuatLike, Vec3, Vec3Like } from "./math.js";
import type { WheelDef } from "./vehicles.js";

/** Names a body on every machine, and in saves. A stale id never names a newcomer. */
export type BodyId = number & { readonly kind?: "body" };

/** Names a joint, as a {@link BodyId} names a body. */
export type JointId = number & { readonly kind?: "joint" };

/** Names one collider of a body. */
export interface ColliderId {
  body: BodyId;
  index: number;
}

/** What holds for a whole world. Settings are checksummed, saved and restored. */
export interface Settings {
  /** Steps per second, from 1 to 1,000. The default is 60. */
  tickRate: number;
  /** In m/s². The default is 9.81 downwards. */
  gravity: Vec3;
  /** Whether resting bodies fall asleep, as they do by default. */
  sleep: boolean;
  /** The speed cap in m/s. The default is 500. */
  maxSpeed: number;
  /** The spin cap in rad/s, up to 1,500. The default is 1,000. */
  maxSpin: number;
  /** A body further than this from zero along an axis is out of play. In metres, up to 1e7; 1e4 by default. */
  bounds: number;
}

/** Any of the {@link Settings}. */
export type SettingsDef = Partial<Omit<Settings, "gravity"> & { gravity: Vec3Like }>;

/**
 * Geometry, centred on its origin with its axis along Y. A capsule's height lies between the
 * centres of its ends. A plane is the half-space y ≤ 0. Meshes, height fields and planes cannot
 * be dynamic.
 */
export type ShapeDef =
  | { type: "sphere"; radius: number }
  | { type: "cuboid"; halfExtents: Vec3Like }
  | { type: "capsule" | "cylinder" | "cone"; radius: number; height: number }
  | {
      type: "taperedCapsule" | "taperedCylinder";
      bottomRadius: number;
      topRadius: number;
      height: number;
    }
  | { type: "hull"; /** x, y, z, x, … */ vertices: ArrayLike<number> }
  | {
      type: "mesh";
      vertices: ArrayLike<number>;
      /** Three a triangle. */ indices: ArrayLike<number>;
    }
  | HeightFieldDef
  | { type: "plane" };

/**
 * Terrain on a regular grid, centred on its origin in x and z. Each cell is split by the diagonal
 * from its corner of least x and z, and cell `c` holds the triangles `2c` and `2c + 1`.
 */
export interface HeightFieldDef {
  type: "heightField";
  /** One for each sample, with x varying fastest. There may be up to 2²⁵. */
  heights: ArrayLike<number>;
  /** From 2 to 65,536. */
  samplesX: number;
  samplesZ: number;
  /** Between samples, in metres. */
  spacingX: number;
  spacingZ: number;
  /** `true` or 1 for each cell that is left out, with x varying fastest. Empty means none. */
  holes?: ArrayLike<boolean | number>;
}

/** How two colliders' values become one. The higher priority wins, then the rule listed first. */
export type Combine =
  "average" | "minimum" | "maximum" | "multiply" | "geometricMean" | "sum" | "unspecified";

/** Two colliders meet when each one's groups share a bit with the other's mask. */
export interface FilterDef {
  /** Up to 64 bits, all set by default. Use a bigint for those past 53. */
  groups?: number | bigint;
  /** Likewise. */
  mask?: number | bigint;
}

/** A shape on a body, placed in the body's frame, with its surface and filter. */
export interface ColliderDef extends PoseLike, FilterDef {
  shape: Shape | ShapeDef;
  /** Sets both static and dynamic friction. The default is 0.6. */
  friction?: number;
  staticFriction?: number;
  dynamicFriction?: number;
  /** From 0, the default, to 1. */
  restitution?: number;
  /**
   * The force that resists rolling, as a share of the load: about 0.1 for a ball on grass. A contact
   * takes the larger of its two. The default is 0.
   */
  rollingResistance?: number;
  frictionCombine?: Combine;
  restitutionCombine?: Combine;
  /** Of `frictionCombine`, from 0, the default, to 15. */
  frictionPriority?: number;
  /** Of `restitutionCombine`, likewise. */
  restitutionPriority?: number;
  /** In kg/m³. The default is 1,000. */
  density?: number;
  /** A sensor reports what enters and leaves it. It stops nothing and weighs nothing. */
  sensor?: boolean;
  /** How fast the surface runs, like a conveyor's belt, in m/s in the body's frame. */
  surfaceVelocity?: Vec3Like;
  /** A whole number of yours, up to 64 bits. */
  userData?: number | bigint;
}

/** A copy of a collider. Change it and give it to {@link Body.setCollider}. */
export interface Collider
  extends Pose, Required<Omit<ColliderDef, "friction" | "position" | "rotation">> {
  shape: Shape;
  surfaceVelocity: Vec3;
  groups: bigint;
  mask: bigint;
  userData: bigint;
}

/** Who moves a body: nobody, your code, or physics. */
export type BodyKind = "fixed" | "kinematic" | "dynamic";

/** The mass properties that you give. Whatever is missing follows from the colliders. */
export interface MassDef {
  /** In kg. Zero means infinite. */
  mass?: number;
  /** In the body's frame. */
  centerOfMass?: Vec3Like;
  /** The principal moments in kg·m². Zero means infinite. */
  inertia?: Vec3Like;
  /** Turns the axes of `inertia` into the body's frame. */
  inertiaRotation?: QuatLike;
}

/** The mass properties in force. */
export interface MassProperties {
  mass: number;
  centerOfMass: Vec3;
  inertia: Vec3;
  inertiaRotation: Quat;
}

/** Some of the axes. */
export type Axes = "x" | "y" | "z" | "xy" | "xz" | "yz" | "xyz";

/** The world axes along and about which a dynamic body cannot move. */
export interface Locks {
  translation?: Axes | "";
  rotation?: Axes | "";
}

/** Describes a body for {@link World.addBody}. */
export interface BodyDef extends PoseLike, MassDef {
  kind: BodyKind;
  colliders?: readonly ColliderDef[];
  /** Chooses the id's index, below 2²⁰, so that results do not depend on the order of adding. */
  index?: number;
  /** For reports, in up to 4,096 bytes. */
  name?: string;
  /** Of the centre of mass, in m/s in world space. */
  linearVelocity?: Vec3Like;
  /** In rad/s in world space. */
  angularVelocity?: Vec3Like;
  gravityFactor?: number;
  /** The rate per second at which speed fades. The default is 0. */
  linearDamping?: number;
  /** The rate per second at which spin fades. The default is 0. */
  angularDamping?: number;
  locks?: Locks;
  maxSpeed?: number;
  maxSpin?: number;
  canSleep?: boolean;
  /** With `false` it is added switched off, as for a pool. */
  enabled?: boolean;
  /** Makes a dynamic body a character. Its first collider walks, and others must be sensors. */
  gait?: GaitDef;
  /** Up to 255, which make it a vehicle. */
  wheels?: readonly WheelDef[];
  /** A whole number of yours, up to 64 bits. */
  userData?: number | bigint;
}

/**
 * Keeps a distance or angle between a joint's frames in a range. On one axis it is signed. On two
 * it is measured from the third axis, which makes a cone. On three it is the whole of it.
 */
export interface Limit {
  type: "linear" | "angular";
  axes: Axes;
  /** In metres or radians. There is no bound by default. */
  min?: number;
  max?: number;
  /** Of the spring that acts outside the range. Without it the limit is hard. */
  stiffness?: number;
  damping?: number;
}

/** A motor whose force is `stiffness × (position − current) + damping × (velocity − current)`. */
export interface Drive {
  type: "linear" | "angular";
  axis: "x" | "y" | "z";
  position?: number;
  stiffness?: number;
  velocity?: number;
  damping?: number;
  maxForce?: number;
  /** Whether stiffness and damping give an acceleration, whatever the mass. */
  acceleration?: boolean;
}

/**
 * Ties one axis of a joint to one of another: gears, or with `type: "linear"` a rack on a pinion.
 * From where the two stand, the joint moves `ratio` times as far, and force passes both ways.
 */
export interface Coupling {
  /** The other joint. The coupling holds nothing once that is broken or removed. */
  leader: JointId;
  /** This joint's motion for each radian or metre of the leader's. Negative for meshing gears. */
  ratio: number;
  /** Whether this joint slides along its axis, or turns about it as it does by default. */
  type?: "linear" | "angular";
  /** The default is `"x"`. */
  axis?: "x" | "y" | "z";
  /** As `type`, for the leader. */
  leaderType?: "linear" | "angular";
  /** As `axis`, for the leader. */
  leaderAxis?: "x" | "y" | "z";
}

/** A joint in glTF's model: a frame on each body, with limits and drives on B as seen from A. */
export interface JointDef {
  /** The limits to start from. Hinges turn about X, and sliders run along it. */
  type?: "free" | "fixed" | "ball" | "hinge" | "slider";
  /** Without it, B is joined to the world. */
  bodyA?: BodyId;
  frameA?: PoseLike;
  bodyB: BodyId;
  frameB?: PoseLike;
  /** Up to 8, with those of the type. */
  limits?: readonly Limit[];
  /** Up to 6. */
  drives?: readonly Drive[];
  /** Ties one of its axes to another joint's. */
  coupling?: Coupling;
  /** Whether the two bodies collide with each other. By default they do not. */
  collide?: boolean;
  /** In N. */
  breakForce?: number;
  /** In N·m. */
  breakTorque?: number;
}
