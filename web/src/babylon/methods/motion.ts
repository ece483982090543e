import type { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";

import { instanceAt } from "../body/instance.js";
import { Pose } from "../pose.js";
import { BodyMethods } from "./bodies.js";

/** The methods with which `PhysicsBody` moves a body. */
export abstract class MotionMethods extends BodyMethods {
  setLinearVelocity(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    for (const instance of this.toEdit(body, instanceIndex)) {
      instance.setVelocity("linearVelocity", velocity);
      instance.sync.release("linearVelocity");
    }
  }

  getLinearVelocityToRef(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    velocity.fromArray(instanceAt(body, instanceIndex).native.linearVelocity);
  }

  setAngularVelocity(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    for (const instance of this.toEdit(body, instanceIndex)) {
      instance.setVelocity("angularVelocity", velocity);
      instance.sync.release("angularVelocity");
    }
  }

  getAngularVelocityToRef(body: PhysicsBody, velocity: Vector3, instanceIndex?: number): void {
    velocity.fromArray(instanceAt(body, instanceIndex).native.angularVelocity);
  }

  setLinearDamping(body: PhysicsBody, damping: number, instanceIndex?: number): void {
    for (const { native } of this.toEdit(body, instanceIndex)) native.linearDamping = damping;
  }

  getLinearDamping(body: PhysicsBody, instanceIndex?: number): number {
    return instanceAt(body, instanceIndex).native.linearDamping;
  }

  setAngularDamping(body: PhysicsBody, damping: number, instanceIndex?: number): void {
    for (const { native } of this.toEdit(body, instanceIndex)) native.angularDamping = damping;
  }

  getAngularDamping(body: PhysicsBody, instanceIndex?: number): number {
    return instanceAt(body, instanceIndex).native.angularDamping;
  }

  setGravityFactor(body: PhysicsBody, factor: number, instanceIndex?: number): void {
    for (const instance of this.toEdit(body, instanceIndex)) instance.gravityFactor = factor;
  }

  getGravityFactor(body: PhysicsBody, instanceIndex?: number): number {
    return instanceAt(body, instanceIndex).gravityFactor;
  }

  applyImpulse(body: PhysicsBody, impulse: Vector3, at: Vector3, instanceIndex?: number): void {
    for (const instance of this.toEdit(body, instanceIndex)) {
      instance.native.applyImpulse(impulse, instance.sync.onBody(at, this.simulation.alpha));
      instance.wake();
    }
  }

  applyAngularImpulse(body: PhysicsBody, impulse: Vector3, instanceIndex?: number): void {
    for (const instance of this.toEdit(body, instanceIndex)) {
      instance.native.applyAngularImpulse(impulse);
      instance.wake();
    }
  }

  /** As with Havok, each call gives the impulse of one time step at once. */
  applyForce(body: PhysicsBody, force: Vector3, at: Vector3, instanceIndex?: number): void {
    this.applyImpulse(body, force.scale(this.forceDuration), at, instanceIndex);
  }

  applyTorque(body: PhysicsBody, torque: Vector3, instanceIndex?: number): void {
    this.applyAngularImpulse(body, torque.scale(this.forceDuration), instanceIndex);
  }

  setTargetTransform(
    body: PhysicsBody,
    at: Vector3,
    turn: Quaternion,
    instanceIndex?: number,
  ): void {
    const target = new Pose(at, turn.normalizeToNew());
    for (const { sync } of this.toEdit(body, instanceIndex))
      sync.aim(target, this.simulation.inTick);
  }

  abstract getTimeStep(): number;

  /** @internal The seconds for which a force that is applied now acts. */
  protected abstract get forceDuration(): number;
}
