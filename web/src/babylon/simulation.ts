// The world, its bodies, and the order of things in a frame and in a tick.

import { Observable } from "@babylonjs/core/Misc/observable.js";
import type { PhysicsMotionType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";

import type { Engine } from "../engine.js";
import type { BodyId } from "../types/definitions.js";
import type { WorldEvent } from "../types/reports.js";
import type { World } from "../world.js";
import { ActiveSet } from "./body/active-set.js";
import { BodyInstance } from "./body/instance.js";
import { MassCalculator } from "./body/mass.js";
import { type TransformBinding, uploadInstances } from "./body/transform-binding.js";
import { Collisions } from "./collisions.js";
import type { Pose } from "./pose.js";
import { TriggerPairs } from "./trigger-pairs.js";

/** Havok's speed limits in m/s and rad/s, and the widest bounds in metres, since Havok has none. */
const SETTINGS = { maxSpeed: 200, maxSpin: 100, bounds: 1e7 };
/** A dormant body has been disturbed when a step moves it by this many metres. */
const DISTURBANCE = 1e-4;

export class Simulation {
  readonly world: World;
  readonly massCalculator: MassCalculator;
  /** In the order in which they were added. */
  readonly instances = new Map<BodyId, BodyInstance>();
  readonly collisions = new Collisions(this.instances);
  readonly onTick = new Observable<number>();
  /** Where the nodes are between the last two ticks. */
  alpha = 1;
  inTick = false;
  isDisposed = false;
  readonly #active = new ActiveSet(this.instances);
  /** Those whose thin instances have been written since the last frame. */
  readonly #staleMeshes = new Set<TransformNode>();
  readonly #triggerPairs = new TriggerPairs();

  constructor(readonly engine: Engine) {
    this.world = engine.createWorld(SETTINGS);
    this.massCalculator = new MassCalculator(engine);
  }

  add(
    body: PhysicsBody,
    index: number,
    type: PhysicsMotionType,
    binding: TransformBinding,
    pose: Pose,
  ): BodyInstance {
    const instance = new BodyInstance(this, body, index, type, binding, pose);
    this.instances.set(instance.native.id, instance);
    this.#active.add(instance);
    return instance;
  }

  remove(instance: BodyInstance): void {
    if (!this.instances.delete(instance.native.id)) return;
    this.#active.remove(instance);
    this.collisions.forget(instance);
    instance.remove();
  }

  /** Takes what has happened since the last frame. */
  beginFrame(): void {
    if (this.inTick) throw new Error("the world is in a tick; an observer must not step it");
    this.#active.select();
    const poses = this.#active.readPoses(this.world);
    for (const { sync } of this.#active.members) sync.catchUp(poses);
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
      if (this.onTick.hasObservers() || this.#hasNodeFollowers()) {
        this.#handOver(() => this.onTick.notifyObservers(this.world.tick));
      }
      if (this.isDisposed) return;
      for (const { sync } of this.#active.members) sync.drive(share);
      this.#triggerPairs.rewind(this.world, this.instances.values());
      this.world.step();
      this.#report();
    } finally {
      this.inTick = false;
    }
  }

  endFrame(alpha: number): void {
    for (const { sync } of this.#active.members) sync.endFrame();
    this.#show(alpha);
    for (const node of this.#staleMeshes) uploadInstances(node);
    this.#staleMeshes.clear();
  }

  dispose(): void {
    for (const instance of this.instances.values()) instance.isRemoved = true;
    this.instances.clear();
    this.#active.select();
    this.onTick.clear();
    this.world.dispose();
    this.massCalculator.dispose();
    this.isDisposed = true;
  }

  #report(): void {
    const poses = this.#active.readPoses(this.world);
    const [listeners, dormant] = [[] as BodyInstance[], [] as BodyInstance[]];
    for (const instance of this.#active.members) {
      instance.sync.advance(poses);
      if (instance.eventMask !== 0) listeners.push(instance);
      if (instance.heldGravityFactor !== undefined && instance.sync.isAwake) dormant.push(instance);
    }
    const isWatched = this.collisions.onTrigger.hasObservers();
    if (listeners.length === 0 && dormant.length === 0 && !isWatched) return;
    const events = this.world.events();
    if (isWatched) events.push(...this.#triggerPairs.events(this.world, this.instances.values()));
    wakeDisturbed(dormant, events);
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
    this.#active.select();
    this.#takeEdits();
  }

  /** Whether a body follows a node that physics does not write, and that a parent may carry. */
  #hasNodeFollowers(): boolean {
    for (const { body } of this.#active.members) {
      if (body.disableSync && !body.disablePreStep) return true;
    }
    return false;
  }

  #takeEdits(): void {
    for (const { sync } of this.#active.members) sync.takeEdits(this.inTick);
  }

  /** Parents go first, because a child's pose is written relative to theirs. */
  #show(alpha: number): void {
    this.alpha = alpha;
    const children: BodyInstance[] = [];
    for (const instance of this.#active.members) {
      const { numInstances, disableSync, transformNode } = instance.body;
      if (numInstances > 0 && !disableSync) this.#staleMeshes.add(transformNode);
      if (transformNode.parent) children.push(instance);
      else instance.sync.show(alpha);
    }
    children.sort((a, b) => depthOf(a.body.transformNode) - depthOf(b.body.transformNode));
    for (const { sync } of children) sync.show(alpha);
  }
}

function depthOf({ parent }: Node): number {
  return parent ? 1 + depthOf(parent) : 0;
}

function wakeDisturbed(dormant: BodyInstance[], events: WorldEvent[]): void {
  if (dormant.length === 0) return;
  const named = new Set<BodyId>();
  for (const event of events) {
    if (event.type === "woke") named.add(event.body);
    if (event.type === "contactEnded") named.add(event.a.body).add(event.b.body);
  }
  for (const instance of dormant) {
    if (named.has(instance.native.id) || instance.sync.hasMoved(DISTURBANCE)) instance.wake();
  }
}
