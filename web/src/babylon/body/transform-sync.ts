// Keeps a body and its node in step.
//
// Between frames a node is drawn between the last two ticks, and during a tick it is exactly where
// its body is. So the prestep cannot simply copy the node to the body, as Havok's does: that would
// set the body back in every frame. It takes only what the game has changed since the node was
// last written.

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { PhysicsPrestepType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import { ROW } from "../bare.js";
import { finite } from "../check.js";
import { Pose } from "../pose.js";
import type { ActiveSet } from "./active-set.js";
import type { BodyInstance, Velocity } from "./instance.js";
import {
  isMirroredRoot,
  nodeBinding,
  ThinInstanceBinding,
  type TransformBinding,
  unrounded,
  uprightBinding,
} from "./transform-binding.js";

/** A target that moves once a frame. Ticks follow it along the way, so that its speed is even. */
interface MotionTarget {
  from: Pose;
  to: Pose;
  /** Whether the game moves the node itself, which then must not be set back to the body. */
  leadsNode: boolean;
  hasArrived: boolean;
  /** The one velocity that it still sets, once the game has set the other. */
  only?: Velocity;
}

const [scratch, wanted] = [new Pose(), new Pose()];

export class TransformSync {
  /** Whether the last step moved the body, or could have. */
  isAwake = true;
  /** Whether the body was at rest when it was last shown, and nothing has moved it since. */
  isSettled = false;
  /** Whether the game has given it a target for the coming step, so that `ACTION` must not hold it. */
  isDriven = false;
  /** Whether the body has been teleported, or has changed its kind, since its stance was noted. */
  hasJumped = false;
  readonly #instance: BodyInstance;
  readonly #active: ActiveSet;
  #binding: TransformBinding;
  #previous: Pose;
  #current: Pose;
  /** The node's pose when it was last written or taken. */
  readonly #seen: Pose;
  #motionTarget: MotionTarget | undefined;
  /** Whether the last `show` wrote the node. */
  #wasShown = false;
  #isWatched = false;
  #isRefined = false;

  constructor(instance: BodyInstance, active: ActiveSet, binding: TransformBinding, pose: Pose) {
    this.#instance = instance;
    this.#binding = binding;
    this.#active = active;
    this.#seen = pose.clone();
    this.#current = pose.clone();
    this.#previous = this.#current.clone();
  }

  /** Whether a frame would change neither the body nor its node. */
  get isIdle(): boolean {
    const { disablePreStep, disableSync, transformNode: node } = this.#instance.body;
    if (!this.isSettled || !disablePreStep || this.#isWatched) return false;
    if (disableSync) return true;
    if (!this.#wasShown || node.parent) return false;
    // A node that the game has moved without the prestep is put back.
    this.#binding.read(node, scratch);
    return scratch.equals(this.#seen);
  }

  get binding(): TransformBinding {
    return this.#binding;
  }

  get isUpright(): boolean {
    return this.#binding === uprightBinding;
  }

  set isUpright(isUpright: boolean) {
    if (isUpright !== this.isUpright) this.#binding = isUpright ? uprightBinding : nodeBinding;
  }

  unsettle(): void {
    this.isSettled = false;
    this.#active.stir(this.#instance);
  }

  /** The game has got hold of the engine's body, and may move it at any time without waking it. */
  watch(): void {
    this.#isWatched = true;
    this.unsettle();
  }

  /** Whether the last step changed any number of the body's pose by more than this. */
  hasMoved(least: number): boolean {
    const [before, now] = [this.#previous, this.#current];
    return !(
      before.position.equalsWithEpsilon(now.position, least) &&
      before.rotation.equalsWithEpsilon(now.rotation, least)
    );
  }

  /** Notices what was done to the world itself, and says whether that has moved the body. */
  catchUp(poses: Float64Array, row: number): boolean {
    if (scratch.read(poses, ROW * row).equals(this.#current)) return false;
    this.#previous.copyFrom(this.#current.copyFrom(scratch));
    return true;
  }

  /** After a rollback: drops what was under way, and moves the node unless its stance has. */
  restart(): void {
    const { body } = this.#instance;
    [this.#motionTarget, this.#isRefined] = [undefined, true];
    this.#previous.copyFrom(this.#current);
    this.unsettle();
    if (!body.disableSync || body.numInstances > 0) this.#write(this.#current);
    else this.#binding.read(body.transformNode, this.#seen);
  }

  /** Takes the result of a step. */
  advance(poses: Float64Array, row: number): void {
    [this.#previous, this.#current] = [this.#current, this.#previous.read(poses, ROW * row)];
    this.isAwake = poses[ROW * row + ROW - 1] === 1;
  }

  /** Moves the node to where a match draws the body, which is not exactly where it is. */
  draw(pose: Pose): void {
    if (this.#instance.body.disableSync) return;
    this.#write(pose);
    this.unsettle();
  }

  /**
   * Babylon starts a body at a position from a 32-bit matrix, and only then gives it its node. This
   * takes the other digits from the node, once, before a step or a query can meet the body.
   */
  refineStart(): void {
    if (this.#isRefined) return;
    this.#isRefined = true;
    this.#instance.noteOrigin();
    const [{ body, native }, start] = [this.#instance, this.#seen.position];
    if (this.#binding !== nodeBinding) return;
    const position = unrounded(start, body.transformNode);
    if (position.equals(start) || !this.#instance.pose.position.equals(start)) return;
    native.exactPosition = position;
    for (const pose of [this.#seen, this.#current, this.#previous])
      pose.position.copyFrom(position);
  }

  /** The prestep: hands the body what the game has done to the node. */
  takeEdits(inTick: boolean, prestep = this.#instance.body.getPrestepType()): void {
    this.refineStart();
    if (prestep === PhysicsPrestepType.DISABLED) return;
    const { disableSync, transformNode: node } = this.#instance.body;
    if (this.#binding === nodeBinding && isMirroredRoot(node)) this.#standUpright();
    // A node that is never written may have been carried off by its parent.
    const original = inTick && disableSync && !this.#motionTarget ? this.#current : this.#seen;
    this.#binding.read(node, scratch.copyFrom(original));
    if (!wanted.copyFrom(this.#motionTarget?.to ?? this.#current).takeEdits(original, scratch))
      return;
    if (disableSync) wanted.copyFrom(scratch);
    try {
      if (prestep === PhysicsPrestepType.ACTION && this.#instance.kind !== "fixed") {
        this.aim(wanted, inTick, true);
      } else {
        this.#teleport(wanted);
      }
      this.#seen.copyFrom(scratch);
    } catch (cause) {
      this.#write(this.#current);
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`node "${node.name}" was put back: ${reason}`, { cause });
    }
  }

  /** Sends the body to a pose, pushing others aside. */
  aim(target: Pose, inTick: boolean, leadsNode = false): void {
    finite("the target position", target.position);
    finite("the target rotation", target.rotation);
    this.unsettle();
    if (inTick) {
      this.#instance.driveTo(target);
      this.#motionTarget = undefined;
      this.isDriven = this.#instance.body.getPrestepType() === PhysicsPrestepType.ACTION;
    } else {
      const from = this.#motionTarget?.from ?? this.#current.clone();
      this.#motionTarget = { from, to: target.clone(), leadsNode, hasArrived: false };
    }
  }

  /** The game has set a velocity, which an earlier target must not overwrite. */
  release(which: Velocity): void {
    if (!this.#motionTarget) return;
    if (this.#motionTarget.only === which) this.dropTarget();
    else
      this.#motionTarget.only = which === "linearVelocity" ? "angularVelocity" : "linearVelocity";
  }

  /** Leaves the body with the velocity that it has. */
  dropTarget(): void {
    this.#motionTarget = undefined;
  }

  /** Before a step that ends this share of the way through the frame. */
  drive(share: number): void {
    const [instance, motionTarget, wasDriven] = [this.#instance, this.#motionTarget, this.isDriven];
    this.isDriven = false;
    if (motionTarget) {
      // A target that the engine refuses is dropped, rather than tried in every tick.
      this.#motionTarget = undefined;
      const { from, to, only } = motionTarget;
      instance.driveTo(scratch.between(from, to, share), only && [only]);
      this.#motionTarget = { ...motionTarget, hasArrived: scratch.equals(motionTarget.to) };
    } else if (instance.body.getPrestepType() === PhysicsPrestepType.ACTION && !wasDriven) {
      if (instance.kind === "dynamic") instance.driveTo(this.#current);
    }
  }

  endFrame(): void {
    if (!this.#motionTarget) return;
    const { to, leadsNode, hasArrived, only } = this.#motionTarget;
    if (hasArrived && only && this.#instance.kind === "kinematic") {
      this.#instance.setVelocity(only, Vector3.Zero());
    }
    this.#motionTarget = hasArrived ? undefined : { ...this.#motionTarget, from: to };
    if (hasArrived && leadsNode) this.#previous.copyFrom(this.#current);
  }

  /** The body's pose between the last two ticks. It is valid until the next call. */
  poseAt(alpha: number): Pose {
    return scratch.between(this.#previous, this.#current, alpha);
  }

  /** Moves the node to the body, unless the game has it. */
  show(alpha: number): void {
    const { disableSync, disablePreStep, transformNode: node } = this.#instance.body;
    if (this.#motionTarget?.leadsNode) return;
    if (!disableSync) this.#write(this.poseAt(alpha));
    else if (node.parent && !disablePreStep) this.#binding.read(node, this.#seen);
    const isAtRest = !this.isAwake && !this.#motionTarget && this.#previous.equals(this.#current);
    [this.isSettled, this.#wasShown] = [isAtRest, !disableSync];
  }

  /** Moves any node to the body, such as a debug view's. */
  showOn(node: TransformNode, alpha: number): void {
    const { body, index } = this.#instance;
    const pose = this.poseAt(alpha);
    if (node === body.transformNode) this.#write(pose);
    else (body.numInstances > 0 ? new ThinInstanceBinding(index) : nodeBinding).write(node, pose);
  }

  /** Where a point that was picked on the drawn node lies on the body, which is ahead of it. */
  onBody(point: Vector3, alpha: number): Vector3 {
    if (alpha >= 1 || this.#instance.body.disableSync) return point;
    return point.add(this.#current.position).subtractInPlace(this.poseAt(alpha).position);
  }

  #write(pose: Pose): void {
    const node = this.#instance.body.transformNode;
    this.#binding.write(node, pose);
    this.#binding.read(node, this.#seen);
  }

  /**
   * Babylon starts a mirrored node's body upside down, having put the mirror in y. Havok's prestep
   * then gives it the node's own rotation. A shape from a mesh has that mirror, so it must stay.
   */
  #standUpright(): void {
    const { body, setup } = this.#instance;
    if (!setup.pluginShape || setup.pluginShape.isFromMesh()) return;
    this.#binding = uprightBinding;
    this.#binding.read(body.transformNode, scratch);
    this.#teleport(new Pose(this.#current.position, scratch.rotation));
    this.#seen.rotation.copyFrom(scratch.rotation);
  }

  #teleport(pose: Pose): void {
    this.unsettle();
    this.hasJumped = true;
    this.#instance.native.pose = pose;
    this.#instance.wake();
    const reached = this.#instance.pose;
    // Whatever was not changed goes on being interpolated.
    this.#previous.takeEdits(this.#current, reached);
    [this.#current, this.#motionTarget] = [reached, undefined];
  }
}
