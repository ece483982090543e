// A body and its node.
//
// Between frames a node is drawn between the last two ticks, and during a tick it is exactly where
// its body is. So the prestep cannot simply copy the node to the body, as Havok's does: that would
// set the body back in every frame. It takes only what the game has changed since the node was
// last written.

import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { PhysicsPrestepType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import { bodyIndex, POSE_STRIDE, PoseState } from "../../poses.js";
import { finite } from "../check.js";
import { Pose } from "../pose.js";
import { InstanceMount, type Mount, nodeMount } from "./mount.js";
import type { Part } from "./part.js";

/** A target that moves once a frame. Ticks follow it along the way, so that its speed is even. */
interface Glide {
  from: Pose;
  to: Pose;
  /** Whether the game moves the node itself, which then must not be set back to the body. */
  leadsNode: boolean;
  hasArrived: boolean;
}

const [scratch, wanted] = [new Pose(), new Pose()];

export class Link {
  /** Whether the last step moved the body, or could have. */
  isAwake = true;
  readonly #part: Part;
  readonly #mount: Mount;
  readonly #offset: number;
  #previous: Pose;
  #current: Pose;
  /** The node's pose when it was last written or taken. */
  readonly #seen: Pose;
  #glide: Glide | undefined;
  #isDriven = false;

  constructor(part: Part, mount: Mount, pose: Pose) {
    this.#part = part;
    this.#mount = mount;
    this.#offset = bodyIndex(part.native.id) * POSE_STRIDE;
    this.#seen = pose.clone();
    this.#current = this.#bodyPose();
    this.#previous = this.#current.clone();
  }

  /** Whether the last step changed any number of the body's pose by more than this. */
  hasMoved(least: number): boolean {
    const [before, now] = [this.#previous, this.#current];
    return !(
      before.position.equalsWithEpsilon(now.position, least) &&
      before.rotation.equalsWithEpsilon(now.rotation, least)
    );
  }

  /** Notices what was done to the world itself, such as a rollback. */
  catchUp(poses: Float32Array): void {
    if (scratch.read(poses, this.#offset).equals(this.#current)) return;
    this.#previous.copyFrom(this.#current.copyFrom(scratch));
  }

  /** Takes the result of a step. */
  advance(poses: Float32Array): void {
    [this.#previous, this.#current] = [this.#current, this.#previous.read(poses, this.#offset)];
    this.isAwake = poses[this.#offset + POSE_STRIDE - 1] === PoseState.Awake;
  }

  /** The prestep: hands the body what the game has done to the node. */
  takeEdits(inTick: boolean, prestep = this.#part.body.getPrestepType()): void {
    if (prestep === PhysicsPrestepType.DISABLED) return;
    const { disableSync, transformNode: node } = this.#part.body;
    // A node that is never written may have been carried off by its parent.
    const original = inTick && disableSync && !this.#glide ? this.#current : this.#seen;
    this.#mount.read(node, scratch.copyFrom(original));
    if (!wanted.copyFrom(this.#glide?.to ?? this.#current).takeEdits(original, scratch)) return;
    if (disableSync) wanted.copyFrom(scratch);
    try {
      if (prestep === PhysicsPrestepType.ACTION && this.#part.kind !== "fixed") {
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
    if (inTick) {
      this.#part.driveTo(target);
      [this.#glide, this.#isDriven] = [undefined, true];
    } else {
      const from = this.#glide?.from ?? this.#current.clone();
      this.#glide = { from, to: target.clone(), leadsNode, hasArrived: false };
    }
  }

  /** Before a step that ends this share of the way through the frame. */
  drive(share: number): void {
    const [part, glide, wasDriven] = [this.#part, this.#glide, this.#isDriven];
    this.#isDriven = false;
    if (glide) {
      // A target that the engine refuses is dropped, rather than tried in every tick.
      this.#glide = undefined;
      part.driveTo(scratch.between(glide.from, glide.to, share));
      this.#glide = { ...glide, hasArrived: scratch.equals(glide.to) };
    } else if (part.body.getPrestepType() === PhysicsPrestepType.ACTION && !wasDriven) {
      if (part.kind === "dynamic") part.driveTo(this.#current);
    }
  }

  endFrame(): void {
    if (!this.#glide) return;
    const { to, leadsNode, hasArrived } = this.#glide;
    this.#glide = hasArrived ? undefined : { ...this.#glide, from: to };
    if (hasArrived && leadsNode) this.#previous.copyFrom(this.#current);
  }

  /** The body's pose between the last two ticks. It is valid until the next call. */
  poseAt(alpha: number): Pose {
    return scratch.between(this.#previous, this.#current, alpha);
  }

  /** Moves the node to the body, unless the game has it. */
  show(alpha: number): void {
    const { disableSync, disablePreStep, transformNode: node } = this.#part.body;
    if (this.#glide?.leadsNode) return;
    if (!disableSync) this.#write(this.poseAt(alpha));
    else if (node.parent && !disablePreStep) this.#mount.read(node, this.#seen);
  }

  /** Moves any node to the body, such as a debug view's. */
  showOn(node: TransformNode, alpha: number): void {
    const { body, index } = this.#part;
    const pose = this.poseAt(alpha);
    if (node === body.transformNode) this.#write(pose);
    else (body.numInstances > 0 ? new InstanceMount(index) : nodeMount).write(node, pose);
  }

  /** Where a point that was picked on the drawn node lies on the body, which is ahead of it. */
  onBody(point: Vector3, alpha: number): Vector3 {
    if (alpha >= 1 || this.#part.body.disableSync) return point;
    return point.add(this.#current.position).subtractInPlace(this.poseAt(alpha).position);
  }

  #write(pose: Pose): void {
    const node = this.#part.body.transformNode;
    this.#mount.write(node, pose);
    this.#mount.read(node, this.#seen);
  }

  #teleport(pose: Pose): void {
    this.#part.native.pose = pose;
    this.#part.rouse();
    const reached = this.#bodyPose();
    // Whatever was not changed goes on being interpolated.
    this.#previous.takeEdits(this.#current, reached);
    [this.#current, this.#glide] = [reached, undefined];
  }

  #bodyPose(): Pose {
    return Pose.of(this.#part.native.pose);
  }
}
