import type { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";

import { partOf, partsOf } from "../body/part.js";
import { Pose } from "../pose.js";
import { BodyMethods } from "./bodies.js";

/** The methods with which `PhysicsBody` moves a body. */
export abstract class MotionMethods extends BodyMethods {
  setLinearVelocity(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    for (const part of partsOf(body, instanceIndex)) part.setVelocity("linearVelocity", velocity);
  }

  getLinearVelocityToRef(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    velocity.fromArray(partOf(body, instanceIndex).native.linearVelocity);
  }

  setAngularVelocity(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    for (const part of partsOf(body, instanceIndex)) part.setVelocity("angularVelocity", velocity);
  }

  getAngularVelocityToRef(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    velocity.fromArray(partOf(body, instanceIndex).native.angularVelocity);
  }

  setLinearDamping(body: PhysicsBody, damping: number, instanceIndex?: number): void {
    for (const { native } of partsOf(body, instanceIndex)) native.linearDamping = damping;
  }

  getLinearDamping(body: PhysicsBody, instanceIndex?: number): number {
    return partOf(body, instanceIndex).native.linearDamping;
  }

  setAngularDamping(body: PhysicsBody, damping: number, instanceIndex?: number): void {
    for (const { native } of partsOf(body, instanceIndex)) native.angularDamping = damping;
  }

  getAngularDamping(body: PhysicsBody, instanceIndex?: number): number {
    return partOf(body, instanceIndex).native.angularDamping;
  }

  setGravityFactor(body: PhysicsBody, factor: number, instanceIndex?: number): void {
    for (const part of partsOf(body, instanceIndex)) part.gravityFactor = factor;
  }

  getGravityFactor(body: PhysicsBody, instanceIndex?: number): number {
    return partOf(body, instanceIndex).gravityFactor;
  }

  applyImpulse(body: PhysicsBody, impulse: Vector3, at: Vector3, instanceIndex?: number): void {
    for (const part of partsOf(body, instanceIndex)) {
      part.native.applyImpulse(impulse, part.link.onBody(at, this.simulation.alpha));
      part.rouse();
    }
  }

  applyAngularImpulse(body: PhysicsBody, impulse: Vector3, instanceIndex?: number): void {
    for (const part of partsOf(body, instanceIndex)) {
      part.native.applyAngularImpulse(impulse);
      part.rouse();
    }
  }

  /** As with Havok, each call gives the impulse of one time step at once. */
  applyForce(body: PhysicsBody, force: Vector3, at: Vector3, instanceIndex?: number): void {
    this.applyImpulse(body, force.scale(this.getTimeStep()), at, instanceIndex);
  }

  applyTorque(body: PhysicsBody, torque: Vector3, instanceIndex?: number): void {
    this.applyAngularImpulse(body, torque.scale(this.getTimeStep()), instanceIndex);
  }

  setTargetTransform(
    body: PhysicsBody,
    at: Vector3,
    turn: Quaternion,
    instanceIndex?: number,
  ): void {
    const target = new Pose(at, turn.normalizeToNew());
    for (const { link } of partsOf(body, instanceIndex)) link.aim(target, this.simulation.inTick);
  }

  abstract getTimeStep(): number;
}
