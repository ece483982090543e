// The world, its bodies, and the order of things in a frame and in a tick.

import { Observable } from "@babylonjs/core/Misc/observable.js";
import type { PhysicsMotionType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { Node } from "@babylonjs/core/node.js";

import type { Engine } from "../engine.js";
import type { BodyId } from "../types/definitions.js";
import type { WorldEvent } from "../types/reports.js";
import type { World } from "../world.js";
import { Scales } from "./body/mass.js";
import { type Mount, uploadInstances } from "./body/mount.js";
import { Part } from "./body/part.js";
import { Collisions } from "./collisions.js";
import type { Pose } from "./pose.js";

/** Havok's speed limits, and the widest bounds, since Havok has none. */
const SETTINGS = { maxSpeed: 200, maxSpin: 100, bounds: 1e6 };
/** A dormant body has been disturbed when a step moves it by this many metres. */
const DISTURBANCE = 1e-4;

export class Simulation {
  readonly world: World;
  readonly scales: Scales;
  /** In the order in which they were added. */
  readonly parts = new Map<BodyId, Part>();
  readonly collisions = new Collisions(this.parts);
  readonly onTick = new Observable<number>();
  /** Where the nodes are between the last two ticks. */
  alpha = 1;
  inTick = false;
  isDisposed = false;
  #poses: Float32Array | undefined;

  constructor(readonly engine: Engine) {
    this.world = engine.createWorld(SETTINGS);
    this.scales = new Scales(engine);
  }

  add(body: PhysicsBody, index: number, type: PhysicsMotionType, mount: Mount, pose: Pose): Part {
    const part = new Part(this, body, index, type, mount, pose);
    this.parts.set(part.native.id, part);
    return part;
  }

  remove(part: Part): void {
    if (!this.parts.delete(part.native.id)) return;
    this.collisions.forget(part);
    part.remove();
  }

  /** Takes what has happened since the last frame. */
  beginFrame(): void {
    if (this.inTick) throw new Error("the world is in a tick; an observer must not step it");
    const poses = this.#readPoses();
    for (const { link } of this.parts.values()) link.catchUp(poses);
    this.#takeEdits();
  }

  /**
   * Runs one tick. Its observers find every node exactly at its body, and what they do is taken
   * at once. So nothing in it depends on where the frames fall.
   *
   * @param share How far through the frame the tick ends.
   */
  tick(share: number): void {
    this.inTick = true;
    try {
      if (this.onTick.hasObservers() || this.#hasPassengers()) {
        this.#handOver(() => this.onTick.notifyObservers(this.world.tick));
      }
      if (this.isDisposed) return;
      for (const { link } of this.parts.values()) link.drive(share);
      this.world.step();
      this.#report();
    } finally {
      this.inTick = false;
    }
  }

  endFrame(alpha: number): void {
    for (const { link } of this.parts.values()) link.endFrame();
    this.#show(alpha);
    for (const { body, index } of this.parts.values()) {
      if (index === 0 && body.numInstances > 0 && !body.disableSync) {
        uploadInstances(body.transformNode);
      }
    }
  }

  dispose(): void {
    for (const part of this.parts.values()) part.isRemoved = true;
    this.parts.clear();
    this.onTick.clear();
    this.world.dispose();
    this.scales.dispose();
    this.isDisposed = true;
  }

  #report(): void {
    const poses = this.#readPoses();
    const [listeners, dormant] = [[] as Part[], [] as Part[]];
    for (const part of this.parts.values()) {
      part.link.advance(poses);
      if (part.eventMask !== 0) listeners.push(part);
      if (part.heldGravityFactor !== undefined && part.link.isAwake) dormant.push(part);
    }
    const isWatched = this.collisions.onTrigger.hasObservers();
    if (listeners.length === 0 && dormant.length === 0 && !isWatched) return;
    const events = this.world.events();
    rouseDisturbed(dormant, events);
    const reports = this.collisions.gather(this.world, events, listeners);
    if (reports.length === 0) return;
    this.#handOver(() => {
      for (const report of reports) this.collisions.notify(report);
    });
  }

  /** Lets the game act within a tick. */
  #handOver(act: () => void): void {
    this.#show(1);
    act();
    this.#takeEdits();
  }

  /** Whether a body follows a node that physics does not write, and that a parent may carry. */
  #hasPassengers(): boolean {
    for (const { body } of this.parts.values()) {
      if (body.disableSync && !body.disablePreStep) return true;
    }
    return false;
  }

  #takeEdits(): void {
    for (const { link } of this.parts.values()) link.takeEdits(this.inTick);
  }

  /** Parents go first, because a child's pose is written relative to theirs. */
  #show(alpha: number): void {
    this.alpha = alpha;
    const children: Part[] = [];
    for (const part of this.parts.values()) {
      if (part.body.transformNode.parent) children.push(part);
      else part.link.show(alpha);
    }
    children.sort((a, b) => depthOf(a.body.transformNode) - depthOf(b.body.transformNode));
    for (const { link } of children) link.show(alpha);
  }

  #readPoses(): Float32Array {
    return (this.#poses = this.world.poses(1, this.#poses));
  }
}

function depthOf({ parent }: Node): number {
  return parent ? 1 + depthOf(parent) : 0;
}

function rouseDisturbed(dormant: Part[], events: WorldEvent[]): void {
  if (dormant.length === 0) return;
  const named = new Set<BodyId>();
  for (const event of events) {
    if (event.type === "woke") named.add(event.body);
    if (event.type === "contactEnded") named.add(event.a.body).add(event.b.body);
  }
  for (const part of dormant) {
    if (named.has(part.native.id) || part.link.hasMoved(DISTURBANCE)) part.rouse();
  }
}
