// Babylon's constraints, whose seven axes are each free, limited or locked, as limits and drives.
//
// Motors and friction are all the engine's drive, which is a spring and a damper with a cap on its
// force:
//
//   acceleration = stiffness * (target position - position) + damping * (target speed - speed)
//
// With a very high damping this holds the speed at its target, so that is a velocity motor. With a
// target speed of zero and the friction as its cap, it is friction. A position motor adds
// stiffness = MOTOR_APPROACH * damping. The two terms then cancel at
// speed = MOTOR_APPROACH * (target position - position), so it closes in without overshooting.

import {
  PhysicsConstraintAxis as Axis,
  PhysicsConstraintAxisLimitMode as Mode,
  PhysicsConstraintMotorType as Motor,
  PhysicsConstraintType as Type,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type {
  Physics6DoFConstraint,
  Physics6DoFLimit,
  PhysicsConstraint,
} from "@babylonjs/core/Physics/v2/physicsConstraint.js";

import type { Axes, Drive, Limit } from "../../types/definitions.js";
import { choice, inRange, invalid, notNegative, withoutNulls } from "../check.js";

/** The engine's longest length in metres. A bound beyond it is no bound. */
const FAR = 1e6;
/** Per second. At this rate a motor reaches its speed within a substep, if it is strong enough. */
const MOTOR_DAMPING = 1e6;
/** Per second: a position motor's speed over its distance from the target. It is about Havok's. */
const MOTOR_APPROACH = 5;
/** A linear spring in Havok moves about as one with this many times its damping would. */
const HAVOK_LINEAR_DAMPING = 6;
const NAMES = ["x", "y", "z"] as const;

export interface AxisState {
  mode: Mode;
  minLimit: number;
  maxLimit: number;
  stiffness: number;
  damping: number;
  friction: number;
  motorType: Motor;
  motorTarget: number;
  motorMaxForce: number;
}

const FREE: AxisState = {
  mode: Mode.FREE,
  minLimit: -Infinity,
  maxLimit: Infinity,
  stiffness: 0,
  damping: 0,
  friction: 0,
  motorType: Motor.NONE,
  motorTarget: 0,
  motorMaxForce: 0,
};

const { LINEAR_X, LINEAR_Y, LINEAR_Z, ANGULAR_X, ANGULAR_Y, ANGULAR_Z, LINEAR_DISTANCE } = Axis;

function limitsFor(
  constraint: PhysicsConstraint,
): Pick<Physics6DoFLimit, keyof Physics6DoFLimit>[] {
  const lock = (...axes: Axis[]) => axes.map((axis) => ({ axis, minLimit: 0, maxLimit: 0 }));
  const length = constraint.options.maxDistance ?? 0;
  switch (constraint.type) {
    case Type.BALL_AND_SOCKET:
      return lock(LINEAR_X, LINEAR_Y, LINEAR_Z);
    case Type.HINGE:
      return lock(LINEAR_X, LINEAR_Y, LINEAR_Z, ANGULAR_Y, ANGULAR_Z);
    case Type.SLIDER:
      return lock(LINEAR_Y, LINEAR_Z, ANGULAR_Y, ANGULAR_Z);
    case Type.PRISMATIC:
      return lock(LINEAR_Y, LINEAR_Z, ANGULAR_X, ANGULAR_Y, ANGULAR_Z);
    case Type.LOCK:
      return lock(LINEAR_X, LINEAR_Y, LINEAR_Z, ANGULAR_X, ANGULAR_Y, ANGULAR_Z);
    case Type.DISTANCE:
      return [{ axis: LINEAR_DISTANCE, minLimit: length, maxLimit: length }];
    case Type.SIX_DOF:
      return (constraint as Partial<Physics6DoFConstraint>).limits ?? [];
    default:
      throw invalid("the constraint type", constraint.type, "a PhysicsConstraintType");
  }
}

/** A new constraint's axes, in the order of Babylon's enum. */
export function axesOf(constraint: PhysicsConstraint): AxisState[] {
  let axes = Array.from({ length: 7 }, () => FREE);
  for (const limit of limitsFor(constraint)) {
    const { axis, minLimit, maxLimit, stiffness = 0, damping = 0 } = withoutNulls(limit);
    const isLimited = minLimit !== undefined || maxLimit !== undefined;
    axes = withChange(axes, axis, {
      ...(isLimited && { mode: minLimit === 0 && maxLimit === 0 ? Mode.LOCKED : Mode.LIMITED }),
      ...(minLimit !== undefined && { minLimit }),
      ...(maxLimit !== undefined && { maxLimit }),
      stiffness,
      damping,
    });
  }
  return axes;
}

export function axisOf(axes: AxisState[], axis: Axis): AxisState {
  return axes[choice("the constraint axis", axis, LINEAR_DISTANCE)] ?? FREE;
}

export function withChange(axes: AxisState[], axis: Axis, change: Partial<AxisState>): AxisState[] {
  const state = { ...axisOf(axes, axis), ...change };
  choice("the limit mode", state.mode, Mode.LOCKED);
  choice("the motor type", state.motorType, Motor.POSITION);
  inRange("the minimum limit", state.minLimit, -Infinity, FAR);
  inRange("the maximum limit", state.maxLimit, axis === LINEAR_DISTANCE ? 0 : -FAR, Infinity);
  inRange("the motor's target", state.motorTarget, -FAR, FAR);
  inRange("the motor's maximum force", state.motorMaxForce, 0, Infinity);
  inRange("friction", state.friction, 0, Infinity);
  for (const key of ["stiffness", "damping"] as const) notNegative(key, state[key]);
  if (axis === LINEAR_DISTANCE && (state.motorType !== Motor.NONE || state.friction > 0)) {
    throw new Error(
      "SamestepPlugin does not support a motor or friction on LINEAR_DISTANCE; " +
        "put it on a linear axis, or use a spring",
    );
  }
  return axes.map((old, index) => (index === (axis as number) ? state : old));
}

/** The axis that a hinge turns about: the only one of the three that is not locked. */
export function hingeAxisOf(axes: AxisState[]): number | undefined {
  const open = [0, 1, 2].filter((index) => axes[ANGULAR_X + index]?.mode !== Mode.LOCKED);
  return open.length === 1 ? open[0] : undefined;
}

export function limitsOf(axes: AxisState[]): Limit[] {
  const limits: Limit[] = [];
  const add = (type: Limit["type"], names: string, state: AxisState) => {
    const { mode, minLimit, maxLimit, stiffness, damping } = state;
    const limit = { type, axes: names as Axes };
    if (mode === Mode.LOCKED) limits.push({ ...limit, min: 0, max: 0 });
    if (mode !== Mode.LIMITED) return;
    // Bounds are set one at a time, so they may cross for a moment.
    const [min, max] = [Math.min(minLimit, maxLimit), Math.max(minLimit, maxLimit)];
    const range = { ...(min > -FAR && { min }), ...(max < FAR && { max }) };
    limits.push({
      ...limit,
      ...range,
      ...(stiffness > 0 && {
        stiffness,
        damping: (type === "linear" ? HAVOK_LINEAR_DAMPING : 1) * damping,
      }),
    });
  };
  for (const [type, first] of [
    ["linear", LINEAR_X],
    ["angular", ANGULAR_X],
  ] as const) {
    const states = NAMES.map((name, index) => ({ name, state: axes[first + index] ?? FREE }));
    // Locked together, they hold at any angle of the axis that is left.
    const locked = states.filter(({ state }) => state.mode === Mode.LOCKED);
    if (locked[0]) add(type, locked.map(({ name }) => name).join(""), locked[0].state);
    for (const { name, state } of states) if (state.mode === Mode.LIMITED) add(type, name, state);
  }
  add("linear", "xyz", axisOf(axes, LINEAR_DISTANCE));
  return limits;
}

/** The engine has one drive an axis, so a motor that has any force takes the place of friction. */
export function drivesOf(axes: AxisState[]): Drive[] {
  return axes.flatMap(
    ({ mode, friction, motorType, motorTarget, motorMaxForce }, index): Drive[] => {
      const [type, axis] = [index < 3 ? "linear" : "angular", NAMES[index % 3] ?? "x"] as const;
      const brake = { type, axis, damping: MOTOR_DAMPING, acceleration: true, maxForce: friction };
      if (mode === Mode.LOCKED) return [];
      if (motorType === Motor.NONE || motorMaxForce === 0) return friction > 0 ? [brake] : [];
      const goal =
        motorType === Motor.VELOCITY
          ? { velocity: motorTarget }
          : { position: motorTarget, stiffness: MOTOR_APPROACH * MOTOR_DAMPING };
      return [{ ...brake, ...goal, maxForce: motorMaxForce }];
    },
  );
}
