import type {
  ConstrainedBodyPair,
  PhysicsConstraintAxis as Axis,
  PhysicsConstraintAxisLimitMode as Mode,
  PhysicsConstraintMotorType as Motor,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { PhysicsConstraint } from "@babylonjs/core/Physics/v2/physicsConstraint.js";

import { type BodyInstance, instanceAt } from "../body/instance.js";
import { invalid } from "../check.js";
import { isLive, PluginConstraint } from "../constraint/constraint.js";
import { EventMethods } from "./events.js";

/** The methods that `PhysicsConstraint` calls. */
export abstract class ConstraintMethods extends EventMethods {
  initConstraint(
    constraint: PhysicsConstraint,
    body: PhysicsBody,
    childBody: PhysicsBody,
    instanceIndex?: number,
    childInstanceIndex?: number,
  ): void {
    this.#constraintOf(constraint).join(
      joined(body, instanceIndex),
      joined(childBody, childInstanceIndex),
    );
  }

  addConstraint(
    body: PhysicsBody,
    childBody: PhysicsBody,
    constraint: PhysicsConstraint,
    instanceIndex?: number,
    childInstanceIndex?: number,
  ): void {
    this.initConstraint(constraint, body, childBody, instanceIndex, childInstanceIndex);
  }

  disposeConstraint(constraint: PhysicsConstraint): void {
    if (constraint._pluginData instanceof PluginConstraint) constraint._pluginData.dispose();
  }

  /** The constraints that were added to a body, oldest first. A game's state cannot hold them. */
  constraintsOf(body: PhysicsBody, instanceIndex?: number): PhysicsConstraint[] {
    const { pairs } = instanceAt(body, instanceIndex);
    return pairs.filter(isLive).map(({ owner }) => owner.constraint);
  }

  getBodiesUsingConstraint(constraint: PhysicsConstraint): ConstrainedBodyPair[] {
    return this.#constraintOf(constraint).pairs.map(({ parent, child }) => ({
      parentBody: parent.body,
      parentBodyIndex: parent.index,
      childBody: child.body,
      childBodyIndex: child.index,
    }));
  }

  setEnabled(constraint: PhysicsConstraint, isEnabled: boolean): void {
    this.#constraintOf(constraint).change({ isEnabled });
  }

  getEnabled(constraint: PhysicsConstraint): boolean {
    const { state, pairs } = this.#constraintOf(constraint);
    return state.isEnabled && pairs.length > 0;
  }

  setCollisionsEnabled(constraint: PhysicsConstraint, collide: boolean): void {
    this.#constraintOf(constraint).change({ collide });
  }

  getCollisionsEnabled(constraint: PhysicsConstraint): boolean {
    return this.#constraintOf(constraint).state.collide;
  }

  setAxisFriction(constraint: PhysicsConstraint, axis: Axis, friction: number): void {
    this.#constraintOf(constraint).changeAxis(axis, { friction });
  }

  getAxisFriction(constraint: PhysicsConstraint, axis: Axis): number {
    return this.#constraintOf(constraint).axis(axis).friction;
  }

  setAxisMode(constraint: PhysicsConstraint, axis: Axis, mode: Mode): void {
    this.#constraintOf(constraint).changeAxis(axis, { mode });
  }

  getAxisMode(constraint: PhysicsConstraint, axis: Axis): Mode {
    return this.#constraintOf(constraint).axis(axis).mode;
  }

  setAxisMinLimit(constraint: PhysicsConstraint, axis: Axis, minLimit: number): void {
    this.#constraintOf(constraint).changeAxis(axis, { minLimit });
  }

  getAxisMinLimit(constraint: PhysicsConstraint, axis: Axis): number {
    return this.#constraintOf(constraint).axis(axis).minLimit;
  }

  setAxisMaxLimit(constraint: PhysicsConstraint, axis: Axis, maxLimit: number): void {
    this.#constraintOf(constraint).changeAxis(axis, { maxLimit });
  }

  getAxisMaxLimit(constraint: PhysicsConstraint, axis: Axis): number {
    return this.#constraintOf(constraint).axis(axis).maxLimit;
  }

  setAxisMotorType(constraint: PhysicsConstraint, axis: Axis, motorType: Motor): void {
    this.#constraintOf(constraint).changeAxis(axis, { motorType });
  }

  getAxisMotorType(constraint: PhysicsConstraint, axis: Axis): Motor {
    return this.#constraintOf(constraint).axis(axis).motorType;
  }

  setAxisMotorTarget(constraint: PhysicsConstraint, axis: Axis, motorTarget: number): void {
    this.#constraintOf(constraint).changeAxis(axis, { motorTarget });
  }

  getAxisMotorTarget(constraint: PhysicsConstraint, axis: Axis): number {
    return this.#constraintOf(constraint).axis(axis).motorTarget;
  }

  setAxisMotorMaxForce(constraint: PhysicsConstraint, axis: Axis, motorMaxForce: number): void {
    this.#constraintOf(constraint).changeAxis(axis, { motorMaxForce });
  }

  getAxisMotorMaxForce(constraint: PhysicsConstraint, axis: Axis): number {
    return this.#constraintOf(constraint).axis(axis).motorMaxForce;
  }

  #constraintOf(constraint: PhysicsConstraint): PluginConstraint {
    return (constraint._pluginData ??= new PluginConstraint(
      this.simulation,
      constraint,
    )) as PluginConstraint;
  }
}

function joined(body: PhysicsBody, instanceIndex: number | undefined): BodyInstance {
  if (body.numInstances === 0 || instanceIndex !== undefined)
    return instanceAt(body, instanceIndex);
  throw invalid("the instance index", instanceIndex, "given to join a body that has instances");
}
