import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Observable } from "@babylonjs/core/Misc/observable.js";
import {
  type IBasePhysicsCollisionEvent,
  type IPhysicsCollisionEvent,
  type PhysicsMassProperties,
  PhysicsMotionType,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";

import type { Body } from "../../body.js";
import type { BodyId, BodyKind } from "../../types/definitions.js";
import { addBody, readPoses, setColliders, setMass } from "../bare.js";
import type { PluginCharacter } from "../character/character.js";
import { invalid } from "../check.js";
import type { Pair } from "../constraint/constraint.js";
import { Pose, turnBetween } from "../pose.js";
import type { Rewindable } from "../rollback/history.js";
import { disposeIfNewer, placeMemento } from "../rollback/nodes.js";
import { RewindingObservable } from "../rollback/observable.js";
import { type Stance, stanceOf, takeStance } from "../rollback/stance.js";
import type { Leaf, PluginShape } from "../shape/shape.js";
import type { Simulation } from "../simulation.js";
import { copyOf, type Mass } from "./mass.js";
import type { TransformBinding } from "./transform-binding.js";
import { TransformSync } from "./transform-sync.js";

/** Havok's default, per second. */
const ANGULAR_DAMPING = 0.1;
/** The user data of a dormant body. It is in the world, so that a rollback restores it. */
const DORMANT = 1n;

export const VELOCITIES = ["linearVelocity", "angularVelocity"] as const;
export type Velocity = (typeof VELOCITIES)[number];

/** What decides a body's kind, colliders and mass in the engine. */
export interface Setup {
  motionType: PhysicsMotionType;
  pluginShape?: PluginShape;
  mass: PhysicsMassProperties;
  /** Whether it is always inactive. */
  isFrozen?: boolean;
}

function kindOf({ motionType, mass, isFrozen }: Setup): BodyKind {
  if (motionType === PhysicsMotionType.STATIC) return "fixed";
  // In Havok nothing moves a body of no mass, or of infinite mass, but the velocity that it is given.
  const hasMass = mass.mass !== 0 && Math.fround(mass.mass ?? 1) !== Infinity;
  const isPushable = motionType === PhysicsMotionType.DYNAMIC && hasMass && !isFrozen;
  return isPushable ? "dynamic" : "kinematic";
}

function leavesOf(setup: Setup): Leaf[] {
  const { pluginShape } = setup;
  return (kindOf(setup) === "dynamic" ? pluginShape?.convexLeaves() : pluginShape?.leaves()) ?? [];
}

/** All that the plugin knows of a body and the world does not. */
export interface BodyState {
  setup: Readonly<Setup>;
  heldGravityFactor: number | undefined;
  pairs: readonly Pair[];
  stance: Stance | undefined;
}

/** One body of the engine: a `PhysicsBody`, or one of its thin instances. */
export class BodyInstance implements Rewindable {
  native: Body;
  readonly sync: TransformSync;
  /** What each of its colliders came from. */
  leaves: Leaf[] = [];
  isRemoved = false;
  /** A node with a higher `uniqueId` was made for it, and goes if a rollback unmakes it. */
  newestNode = 0;
  /** In a match, that of its node when it was made. */
  name = "";
  /** Whether it has been given a shape since its stance was last noted. */
  isReshaped = false;
  /** The gravity factor that it gets when it is woken, if it has ever been dormant. */
  heldGravityFactor: number | undefined;
  /** The constraints that were added to it, each with its child. */
  pairs: readonly Pair[] = [];
  /** The bodies to which a constraint with this one has ever been added. */
  parents: Set<BodyInstance> | undefined;
  /** The `PhysicsCharacterController` that made it, if one did. */
  character: PluginCharacter | undefined;
  readonly #simulation: Simulation;
  #setup: Setup;
  #stance: Stance | undefined;
  #putBack: (() => void) | undefined;
  #eventMask = 0;
  #onCollision: RewindingObservable<IPhysicsCollisionEvent> | undefined;
  #onCollisionEnded: RewindingObservable<IBasePhysicsCollisionEvent> | undefined;
  #pluginShapes: readonly PluginShape[] = [];

  constructor(
    simulation: Simulation,
    readonly body: PhysicsBody,
    readonly index: number,
    motionType: PhysicsMotionType,
    binding: TransformBinding,
    pose: Pose,
  ) {
    const { world, active } = simulation;
    this.#simulation = simulation;
    this.#setup = { motionType, mass: {} };
    this.native = world.handleOf(addBody(world, this.kind, pose, ANGULAR_DAMPING));
    this.sync = new TransformSync(this, active, binding, pose);
  }

  get onCollision(): Observable<IPhysicsCollisionEvent> {
    return (this.#onCollision ??= new RewindingObservable(this.#simulation.history));
  }

  get onCollisionEnded(): Observable<IBasePhysicsCollisionEvent> {
    return (this.#onCollisionEnded ??= new RewindingObservable(this.#simulation.history));
  }

  get eventMask(): number {
    return this.#eventMask;
  }

  set eventMask(mask: number) {
    const old = this.#eventMask;
    this.#simulation.history.record(() => (this.eventMask = old));
    this.#eventMask = mask;
    this.sync.unsettle();
  }

  /** Where the engine has it. */
  get pose(): Pose {
    return new Pose().read(readPoses(this.#simulation.world, Float64Array.of(this.native.id)), 0);
  }

  get setup(): Readonly<Setup> {
    return this.#setup;
  }

  get kind(): BodyKind {
    return kindOf(this.#setup);
  }

  /** Babylon's character controller asks for the id by this name. */
  get hpBodyId(): [BodyId] {
    return [this.native.id];
  }

  /** The mass properties that follow from its shape. */
  get shapeMass(): Mass {
    return this.#simulation.massCalculator.compute(this.#setup.pluginShape);
  }

  get mass(): Mass {
    return copyOf({ ...this.shapeMass, ...this.#setup.mass }) as Mass;
  }

  get state(): BodyState {
    const { setup, heldGravityFactor, pairs } = this;
    return { setup, heldGravityFactor, pairs, stance: this.#stance };
  }

  change(changes: Partial<Setup>): void {
    const { world, history, massCalculator, staleBodies } = this.#simulation;
    const [setup, { id }] = [{ ...this.#setup, ...changes }, this.native];
    const [kind, oldKind, { pluginShape, mass }] = [kindOf(setup), this.kind, setup];
    const wasStale = staleBodies.delete(this);
    const isReshaped = wasStale || "pluginShape" in changes;
    const isRebuilt = isReshaped || (kind === "dynamic") !== (oldKind === "dynamic");
    try {
      const leaves = isRebuilt ? leavesOf(setup) : this.leaves;
      history.touch(this);
      if (kind === "dynamic")
        setMass(world, id, { ...massCalculator.compute(pluginShape), ...mass });
      else if (oldKind === "dynamic" || mass.centerOfMass !== this.#setup.mass.centerOfMass)
        this.native.massDef = { centerOfMass: mass.centerOfMass };
      // In this order a mesh is never on a dynamic body.
      if (kind !== oldKind && kind !== "dynamic") this.native.kind = kind;
      if (isRebuilt) setColliders(world, id, leaves);
      if (kind !== oldKind && kind === "dynamic") this.native.kind = kind;
      [this.#setup, this.leaves] = [setup, leaves];
    } catch (error) {
      if (wasStale) staleBodies.add(this);
      throw error;
    }
    if (kind !== oldKind) {
      this.sync.dropTarget();
      this.sync.hasJumped = true;
      this.sync.unsettle();
    }
    if (isReshaped) this.useShapes();
  }

  /** The engine hears of it when the world is next used, by when it may have a material and a mass. */
  setShape(pluginShape: PluginShape | undefined): void {
    const { history, massCalculator, staleBodies } = this.#simulation;
    // Whatever the engine would refuse must throw now.
    massCalculator.compute(pluginShape);
    history.touch(this);
    [this.#setup, this.isReshaped] = [{ ...this.#setup, pluginShape }, true];
    staleBodies.add(this);
    this.sync.unsettle();
  }

  /** Has its shape, and those within, tell it of their changes. */
  useShapes(): void {
    for (const { users } of this.#pluginShapes) users.delete(this);
    this.#pluginShapes = (!this.isRemoved && this.#setup.pluginShape?.subtree()) || [];
    const { unusedShapes, triggerBodies } = this.#simulation;
    triggerBodies.delete(this);
    for (const pluginShape of this.#pluginShapes) {
      pluginShape.users.add(this);
      unusedShapes.delete(pluginShape);
      if (pluginShape.traits.isTrigger) triggerBodies.add(this);
    }
  }

  /** Call it before the node is first written. */
  noteOrigin(): void {
    if (!this.#simulation.history.hasMarks && !this.#simulation.onDraft) return;
    this.#putBack = placeMemento(this.body.transformNode);
  }

  /** Once it is unmade: disposes a node that was made for it, and puts an older one back. */
  leaveNode(): void {
    this.#putBack?.();
    disposeIfNewer(this.body.transformNode, this.newestNode);
  }

  /** Whether a mark would find nothing new. The first one looks at every body anyway. */
  get isStanceNoted(): boolean {
    return !this.#simulation.history.hasMarks || stanceOf(this, this.#stance) === this.#stance;
  }

  /** Looks for what the game has changed without a word, and says whether that is the first time. */
  noteStance(): boolean {
    const [last, stance] = [this.#stance, stanceOf(this, this.#stance)];
    this.sync.hasJumped = false;
    if (stance === last) return false;
    this.#simulation.history.touch(this);
    [this.#stance, this.isReshaped] = [stance, false];
    return !last;
  }

  memento(): () => void {
    const { state, leaves } = this;
    return () => this.assume(state, leaves);
  }

  /** Gives what brings back its event mask and observers, which its disposal may have used up. */
  listenersMemento(): () => void {
    const { eventMask } = this;
    const undos = [this.#onCollision?.memento(), this.#onCollisionEnded?.memento()];
    return () => {
      this.eventMask = eventMask;
      for (const undo of undos) undo?.();
    };
  }

  /** Becomes what the world already has. */
  assume({ setup, heldGravityFactor, pairs, stance }: BodyState, leaves = leavesOf(setup)): void {
    if (stance) takeStance(this, stance, this.isReshaped ? undefined : this.#stance);
    [this.#setup, this.#stance, this.leaves, this.isReshaped] = [setup, stance, leaves, false];
    [this.heldGravityFactor, this.pairs] = [heldGravityFactor, pairs];
    Object.assign(this.body, { _shape: setup.pluginShape?.shape ?? null });
    this.#simulation.rewound.add(this);
    this.sync.unsettle();
  }

  setVelocity(which: Velocity, velocity: Vector3): void {
    if (this.kind === "fixed" || this.#setup.isFrozen) return;
    this.native[which] = velocity;
    if (velocity.lengthSquared() > 0) this.wake();
  }

  /** Gives it what it takes to be at a pose after the next step, by these velocities only. */
  driveTo(target: Pose, by: readonly Velocity[] = VELOCITIES): void {
    if (this.kind === "fixed" || this.#setup.isFrozen) return;
    if (this.kind === "kinematic" && by.length === VELOCITIES.length) {
      this.native.driveTo(target);
      return;
    }
    const start = this.pose;
    const [{ centerOfMass }, { tickRate }] = [this.mass, this.#simulation];
    const shift = target.place(centerOfMass).subtract(start.place(centerOfMass));
    const turn = turnBetween(start.rotation, target.rotation);
    const change = { linearVelocity: shift, angularVelocity: turn };
    for (const which of by) this.setVelocity(which, change[which].scale(tickRate));
  }

  freeze(isFrozen: boolean): void {
    if (isFrozen === (this.#setup.isFrozen ?? false)) return;
    this.setVelocity("linearVelocity", Vector3.Zero());
    this.setVelocity("angularVelocity", Vector3.Zero());
    this.change({ isFrozen });
    if (this.kind === "dynamic") this.makeDormant();
  }

  get gravityFactor(): number {
    return this.#isDormant ? (this.heldGravityFactor ?? 1) : this.native.gravityFactor;
  }

  set gravityFactor(factor: number) {
    const isDormant = this.#isDormant;
    this.#simulation.history.touch(this);
    this.native.gravityFactor = factor;
    if (this.heldGravityFactor !== undefined) this.heldGravityFactor = factor;
    if (isDormant) this.native.gravityFactor = 0;
  }

  /**
   * Makes it dormant, which stands in for putting it to sleep: the engine lets only what has been
   * at rest sleep. A dormant body is weightless until it is disturbed, so it soon does.
   */
  makeDormant(): void {
    this.#simulation.history.touch(this);
    this.heldGravityFactor = this.gravityFactor;
    this.native.gravityFactor = 0;
    this.native.userData = DORMANT;
  }

  wake(): void {
    if (!this.#isDormant) return;
    this.native.gravityFactor = this.gravityFactor;
    this.native.userData = 0;
  }

  get #isDormant(): boolean {
    return this.heldGravityFactor !== undefined && this.native.userData === DORMANT;
  }
}

/** One instance of a body, or else all that it has. */
export function instancesOf(body: PhysicsBody, instanceIndex?: number): BodyInstance[] {
  if (body.numInstances === 0 || instanceIndex !== undefined)
    return [instanceAt(body, instanceIndex)];
  return body._pluginDataInstances as BodyInstance[];
}

/** A body without instances answers to any index, as with Havok. */
export function instanceAt(body: PhysicsBody, instanceIndex = 0): BodyInstance {
  const { numInstances: count } = body;
  const instance: unknown = count > 0 ? body._pluginDataInstances[instanceIndex] : body._pluginData;
  if (instance instanceof BodyInstance) return instance;
  if (count > 0) throw invalid("the instance index", instanceIndex, `below ${count}`);
  throw new Error("the body has been disposed, or is another plugin's; make a new one");
}
