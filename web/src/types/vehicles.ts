import type { Touch } from "./characters.js";
import type { BodyDef } from "./definitions.js";
import type { Pose, PoseLike } from "./math.js";

/**
 * A sprung wheel, which is cast as a cylinder and is no collider. Its pose is that of its centre
 * while it hangs free, in the body's frame. The suspension runs along that pose's y, the axle along
 * x, and it rolls along −z. Springs, torques and inertia follow by default from the body's mass.
 */
export interface WheelDef extends PoseLike {
  /** In metres. */
  radius: number;
  /** In metres. The default is 0.6 of the radius. */
  width?: number;
  /** How far it can rise before it bottoms out, in metres. The default is 0.3. */
  travel?: number;
  /** Of its spring, in N/m. The default bounces 1.5 times a second. */
  stiffness?: number;
  /** Of its damper, in N·s/m. The default is half of critical damping. */
  damping?: number;
  /** About its axle, in kg·m². */
  inertia?: number;
  /** Its friction is this times the ground's. The default is 1.6. */
  grip?: number;
  /** The force that resists rolling, as a share of its load. The default is 0.015. */
  rollingResistance?: number;
  /** Its angle at full steering, in radians; 0 by default, and negative to steer from behind. */
  maxSteer?: number;
  /** How fast it steers, in rad/s. The default is 3. */
  steerSpeed?: number;
  /** At full throttle from rest, in N·m. With 0 it is not driven. The default gives 5 m/s². */
  driveTorque?: number;
  /** The speed of its rim at which the throttle gives no more torque, in m/s; 50 by default. */
  topSpeed?: number;
  /** At full brake, in N·m. The default is more than its tyre can bear. */
  brakeTorque?: number;
  /** Whether the brake lets it roll on when it skids, so that it steers. It does by default. */
  antiLock?: boolean;
  /** Whether the hand brake acts on it. By default it does unless the wheel steers. */
  handBrake?: boolean;
}

type FromMass = "stiffness" | "damping" | "inertia" | "driveTorque" | "brakeTorque";

/** A copy of a wheel's definition. What follows from the body's mass is missing. */
export interface Wheel
  extends Pose, Required<Omit<WheelDef, FromMass | keyof Pose>>, Pick<WheelDef, FromMass> {}

/** Describes a car for {@link World.addCar}. Any colliders are added to its shell. */
export type CarDef = Omit<BodyDef, "kind" | "gait" | "wheels">;

/** What a driver does. */
export interface Controls {
  /** From −1, full reverse, to 1. */
  throttle: number;
  /** From −1, full left, to 1, full right. */
  steering: number;
  /** From 0 to 1. */
  brake: number;
  /** From 0 to 1. */
  handBrake: number;
}

/** Any of the {@link Controls}. What is missing is 0. */
export type ControlsDef = Partial<Controls>;

/** What a wheel did in the last step. */
export interface WheelState {
  /** In its body's frame: risen, steered and rolled, with its axle along x. */
  localPose: Pose;
  /** The same in the world, with the position in 64 bits. */
  pose: Pose;
  /** What it was told to do. */
  controls: Controls;
  /** Its angle to the right, in radians. */
  steer: number;
  /** How fast it rolls forward, in rad/s. */
  spin: number;
  /** How far it has risen from hanging free, in metres. */
  compression: number;
  /** How hard it pressed on the ground, in N. */
  load: number;
  /** How fast its tread slides over the ground, in m/s. A locked wheel slides forward. */
  slip: [forward: number, right: number];
  /** Where it is on the ground. */
  contact?: Touch;
}
