// The world, its bodies, and the order of things in a frame and in a tick.

import { Observable } from "@babylonjs/core/Misc/observable.js";
import type { PhysicsMotionType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";

import type { Engine } from "../engine.js";
import type { BodyId } from "../types/definitions.js";
import type { WorldEvent } from "../types/reports.js";
import { World } from "../world.js";
import { ROW } from "./bare.js";
import { ActiveSet, posesOf } from "./body/active-set.js";
import { BodyInstance } from "./body/instance.js";
import { MassCalculator } from "./body/mass.js";
import { type TransformBinding, uploadInstances } from "./body/transform-binding.js";
import { Collisions } from "./collisions.js";
import { Pose } from "./pose.js";
import { History, type Mark } from "./rollback/history.js";
import { NodeKeeper } from "./rollback/nodes.js";
import { SceneWorld } from "./rollback/scene-world.js";
import { ShapeMaker } from "./shape/maker.js";
import type { PluginShape } from "./shape/shape.js";

/** Havok's speed limits in m/s and rad/s, and the widest bounds in metres, since Havok has none. */
const SETTINGS = { maxSpeed: 200, maxSpin: 100, bounds: 1e7 };
/** A dormant body has been disturbed when a step moves it by this many metres. */
const DISTURBANCE = 1e-4;

export class Simulation {
  readonly world = new SceneWorld(this, SETTINGS);
  readonly shapeMaker: ShapeMaker;
  readonly massCalculator: MassCalculator;
  readonly instances = new Map<BodyId, BodyInstance>();
  readonly history = new History();
  readonly active = new ActiveSet(this.history);
  /** Those that no body has had yet, oldest first. A match counts them among its start's. */
  readonly unusedShapes = new Set<PluginShape>();
  /** The bodies whose shapes have changed since the engine was told. */
  readonly staleBodies = new Set<BodyInstance>();
  /** Those that have a trigger. */
  readonly triggerBodies = new Set<BodyInstance>();
  readonly nodes: NodeKeeper = new NodeKeeper(this);
  /** The bodies that a rollback has changed, until their nodes follow. */
  readonly rewound = new Set<BodyInstance>();
  readonly collisions = new Collisions(this.instances, this.history);
  readonly onTick = new Observable<number>();
  /** Gets each new body in place of the scene, while a late joiner's are made. */
  onDraft: ((instance: BodyInstance) => void) | undefined;
  /** A copy of the world's, which is read for every force. */
  tickRate: number;
  /** Where the nodes are between the last two ticks. */
  alpha = 1;
  inTick = false;
  isDisposed = false;
  /** Those whose thin instances have been written since the last frame. */
  readonly #staleMeshes = new Set<TransformNode>();
  /** Nodes with a higher `uniqueId` were made since the last tick began, or the last mark. */
  #newestNode = 0;
  #isStepping = false;

  constructor(readonly engine: Engine) {
    this.shapeMaker = new ShapeMaker(engine);
    this.massCalculator = new MassCalculator(this.shapeMaker);
    this.tickRate = this.world.settings.tickRate;
  }

  /** Call it before an edit. */
  refuseOutsideRules(): void {
    if (!this.world.standIn || this.inTick || this.onDraft) return;
    throw new Error(
      "the scene is in a match, so only its rules may change bodies; use an input or a command",
    );
  }

  add(
    body: PhysicsBody,
    index: number,
    type: PhysicsMotionType,
    binding: TransformBinding,
    pose: Pose,
  ): BodyInstance {
    this.refuseOutsideRules();
    const instance = new BodyInstance(this, body, index, type, binding, pose);
    if (this.onDraft) this.onDraft(instance);
    else this.enlist(instance);
    instance.newestNode = this.#newestNode;
    const isFirst = index === 0 && !body._pluginData;
    this.history.record(() => (isFirst ? this.#discard(instance) : this.delist(instance)));
    if (body.startAsleep && instance.kind === "dynamic") instance.makeDormant();
    return instance;
  }

  remove(instance: BodyInstance): void {
    if (instance.isRemoved) return;
    this.refuseOutsideRules();
    World.prototype.removeBody.call(this.world, instance.native.id);
    for (const each of [instance, ...(instance.parents ?? [])]) this.history.touch(each);
    this.collisions.forget(instance);
    this.delist(instance);
    this.history.record(() => this.enlist(instance));
  }

  /** Takes in a body that the world has. */
  enlist(instance: BodyInstance): void {
    instance.isRemoved = false;
    this.instances.set(instance.native.id, instance);
    this.active.add(instance);
  }

  /** Lets go of a body that the world does not have. */
  delist(instance: BodyInstance): void {
    if (instance.isRemoved) return;
    instance.isRemoved = true;
    instance.useShapes();
    this.staleBodies.delete(instance);
    if (this.instances.get(instance.native.id) !== instance) return;
    this.instances.delete(instance.native.id);
    this.active.remove(instance);
  }

  /** Disposes a body that the world does not have, and its node if that was made for it. */
  #discard(first: BodyInstance): void {
    const { body } = first;
    this.delist(first);
    // Babylon gives up on a body whose instances could not all be made.
    if ((body._pluginData ?? body._pluginDataInstances[0]) !== first) return;
    body.dispose();
    first.leaveNode();
  }

  /** Tells the engine of the shapes that have changed. */
  refreshShapes(): void {
    if (this.staleBodies.size === 0) return;
    const stale = byId(this.staleBodies);
    this.staleBodies.clear();
    if (this.onDraft) return;
    for (const instance of stale) instance.change({ pluginShape: instance.setup.pluginShape });
  }

  /** @param onFirst Gets each body that no mark has seen before. */
  mark(onFirst?: (instance: BodyInstance) => void): Mark {
    this.refreshShapes();
    for (const instance of this.history.hasMarks ? this.active.stirred : this.active.all) {
      if (!instance.noteStance()) continue;
      instance.sync.refineStart();
      this.nodes.guard(instance.body.transformNode);
      onFirst?.(instance);
    }
    this.#newestNode = this.nodes.newestId();
    return this.history.mark();
  }

  /** Follows a world that has been restored. */
  rewind(mark: Mark): void {
    for (const instance of this.active.stirred) instance.noteStance();
    this.staleBodies.clear();
    this.history.rewind(mark);
    this.#newestNode = this.nodes.newestId();
    this.follow();
  }

  /** Moves the nodes to the bodies of a world that has been restored or replaced. */
  follow(): void {
    const { stirred } = this.active;
    this.tickRate = this.world.settings.tickRate;
    const poses = posesOf(this.world, stirred);
    const moved = stirred.filter((it, row) => it.sync.catchUp(poses, row) || this.rewound.has(it));
    for (const instance of this.rewound) {
      instance.useShapes();
      instance.character?.assume(instance.state.stance?.character);
    }
    this.rewound.clear();
    for (const instance of parentsFirst(new Set([...moved, ...this.active.members]))) {
      if (instance.isRemoved) continue;
      instance.sync.restart();
      if (instance.body.numInstances > 0) this.#staleMeshes.add(instance.body.transformNode);
    }
    this.active.select();
  }

  /** Takes what has happened since the last frame. */
  beginFrame(): void {
    if (this.inTick) throw new Error("the world is in a tick; an observer must not step it");
    this.#takeChanges();
  }

  /**
   * Runs one tick. Its observers find every node exactly at its body, and what they do is taken
   * at once. So nothing in it depends on where the frames fall.
   *
   * @param share How far through the frame the tick ends.
   */
  tick(share: number): void {
    this.#inTick(() => this.#step(share));
  }

  /** Runs a match's rules as a part of a tick. */
  runRules(act: () => void): void {
    this.#inTick(() => this.#handOver(act));
  }

  /** The step that a match's rules ask for. */
  stepInRules(): void {
    if (!this.inTick || this.#isStepping) throw new Error("in a match only `advance` may step");
    this.#takeChanges();
    this.#step(1);
    this.#show(1);
  }

  endFrame(alpha: number): void {
    for (const { sync } of this.active.members) sync.endFrame();
    this.#show(alpha);
    this.#upload();
  }

  /** Moves the nodes to the poses at which a match draws the bodies. */
  draw(): void {
    this.active.takeWoken(this.world);
    const [{ stirred }, members, pose] = [this.active, new Set(this.active.members), new Pose()];
    const poses = posesOf(this.world, stirred, true);
    const rows = new Map(stirred.map((instance, row) => [instance, ROW * row]));
    const poseOf = (instance: BodyInstance) => pose.read(poses, rows.get(instance) ?? NaN);
    const isOff = (instance: BodyInstance) =>
      !instance.body.disableSync && !poseOf(instance).equals(instance.sync.poseAt(1));
    for (const instance of parentsFirst(stirred.filter((it) => members.has(it) || isOff(it)))) {
      instance.sync.draw(poseOf(instance));
      if (instance.body.numInstances > 0) this.#staleMeshes.add(instance.body.transformNode);
    }
    this.#upload();
  }

  dispose(): void {
    for (const instance of this.instances.values()) instance.isRemoved = true;
    this.instances.clear();
    this.active.clear();
    this.staleBodies.clear();
    this.unusedShapes.clear();
    this.triggerBodies.clear();
    this.history.forgetBefore();
    this.nodes.release();
    this.onTick.clear();
    this.world.standIn = undefined;
    this.world.dispose();
    this.massCalculator.dispose();
    this.isDisposed = true;
  }

  #inTick(act: () => void): void {
    [this.inTick, this.#newestNode] = [true, this.nodes.newestId()];
    try {
      act();
    } finally {
      this.inTick = this.#isStepping = false;
    }
  }

  #step(share: number): void {
    this.#isStepping = true;
    if (this.onTick.hasObservers() || this.#hasNodeFollowers()) {
      this.#handOver(() => this.onTick.notifyObservers(this.world.tick));
    }
    if (this.isDisposed) return;
    for (const { sync } of this.active.members) sync.drive(share);
    World.prototype.step.call(this.world);
    this.#report();
  }

  #report(): void {
    const poses = this.active.readPoses(this.world);
    const [listeners, dormant] = [[] as BodyInstance[], [] as BodyInstance[]];
    let row = 0;
    for (const instance of this.active.members) {
      instance.sync.advance(poses, row++);
      if (instance.eventMask !== 0) listeners.push(instance);
      if (instance.heldGravityFactor !== undefined && instance.sync.isAwake) dormant.push(instance);
    }
    // What the events leave behind is part of a match's state, whoever listens.
    const isWatched = this.collisions.onTrigger.hasObservers() || this.world.standIn !== undefined;
    if (listeners.length === 0 && dormant.length === 0 && !isWatched) return;
    const events = this.world.events();
    if (isWatched)
      events.push(...this.collisions.triggerPairEvents(this.world, byId(this.triggerBodies)));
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
    if (!this.isDisposed) this.#takeChanges();
  }

  /** Whether a body follows a node that physics does not write, and that a parent may carry. */
  #hasNodeFollowers(): boolean {
    for (const { body } of this.active.members) {
      if (body.disableSync && !body.disablePreStep) return true;
    }
    return false;
  }

  /** Takes what the game has done to the world itself, and then to the nodes. */
  #takeChanges(): void {
    this.active.select();
    const poses = this.active.readPoses(this.world);
    this.active.members.forEach(({ sync }, row) => sync.catchUp(poses, row));
    for (const { sync } of this.active.members) sync.takeEdits(this.inTick);
  }

  #show(alpha: number): void {
    this.alpha = alpha;
    const children: BodyInstance[] = [];
    for (const instance of this.active.members) {
      const { numInstances, disableSync, transformNode } = instance.body;
      if (numInstances > 0 && !disableSync) this.#staleMeshes.add(transformNode);
      if (transformNode.parent) children.push(instance);
      else instance.sync.show(alpha);
    }
    for (const { sync } of parentsFirst(children)) sync.show(alpha);
  }

  #upload(): void {
    for (const node of this.#staleMeshes) uploadInstances(node);
    this.#staleMeshes.clear();
  }
}

/** The order in which they came into a set differs after a rollback. */
function byId(instances: Set<BodyInstance>): BodyInstance[] {
  return [...instances].sort((a, b) => a.native.id - b.native.id);
}

/** A child's pose is written relative to its parent's. */
function parentsFirst(instances: Iterable<BodyInstance>): BodyInstance[] {
  return [...instances].sort(
    (a, b) => depthOf(a.body.transformNode) - depthOf(b.body.transformNode),
  );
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
