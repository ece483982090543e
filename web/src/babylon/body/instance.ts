import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Observable } from "@babylonjs/core/Misc/observable.js";
import {
  type IBasePhysicsCollisionEvent,
  type IPhysicsCollisionEvent,
  type PhysicsMassProperties,
  PhysicsMotionType,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";

import type { Body } from "../../body.js";
import type { BodyId, BodyKind } from "../../types/definitions.js";
import type { World } from "../../world.js";
import { invalid } from "../check.js";
import { Pose, turnBetween } from "../pose.js";
import { colliderOf, type Leaf, type PluginShape } from "../shape/shape.js";
import { copyOf, type Mass, type MassCalculator, massDefOf } from "./mass.js";
import type { TransformBinding } from "./transform-binding.js";
import { TransformSync } from "./transform-sync.js";

/** Havok's default, per second. */
const ANGULAR_DAMPING = 0.1;
/** The user data of a dormant body. It is in the world, so that a rollback restores it. */
const DORMANT = 1n;

export const VELOCITIES = ["linearVelocity", "angularVelocity"] as const;
export type Velocity = (typeof VELOCITIES)[number];

/** What decides a body's kind, colliders and mass in the engine. */
interface Setup {
  motionType: PhysicsMotionType;
  pluginShape?: PluginShape;
  mass: PhysicsMassProperties;
  /** Whether it is always inactive. */
  isFrozen?: boolean;
}

function kindOf({ motionType, mass, isFrozen }: Setup): BodyKind {
  if (motionType === PhysicsMotionType.STATIC) return "fixed";
  // In Havok nothing moves a body of no mass, or of infinite mass, but the velocity that it is given.
  const hasMass = mass.mass !== 0 && mass.mass !== Infinity;
  const isPushable = motionType === PhysicsMotionType.DYNAMIC && hasMass && !isFrozen;
  return isPushable ? "dynamic" : "kinematic";
}

/** One body of the engine: a `PhysicsBody`, or one of its thin instances. */
export class BodyInstance {
  readonly native: Body;
  readonly sync: TransformSync;
  readonly onCollision = new Observable<IPhysicsCollisionEvent>();
  readonly onCollisionEnded = new Observable<IBasePhysicsCollisionEvent>();
  eventMask = 0;
  /** What each of its colliders came from. */
  leaves: Leaf[] = [];
  isRemoved = false;
  /** The gravity factor that it gets when it is woken, if it has ever been dormant. */
  heldGravityFactor: number | undefined;
  readonly #world: World;
  readonly #massCalculator: MassCalculator;
  #setup: Setup;
  #shapeMass: Mass | undefined;
  #pluginShapes = new Set<PluginShape>();

  constructor(
    { world, massCalculator }: { world: World; massCalculator: MassCalculator },
    readonly body: PhysicsBody,
    readonly index: number,
    motionType: PhysicsMotionType,
    binding: TransformBinding,
    pose: Pose,
  ) {
    this.#world = world;
    this.#massCalculator = massCalculator;
    this.#setup = { motionType, mass: {} };
    const { position, rotation } = pose;
    const def = { kind: this.kind, position, rotation, angularDamping: ANGULAR_DAMPING };
    this.native = world.body(world.addBody(def));
    this.sync = new TransformSync(this, binding, pose);
    if (body.startAsleep && this.kind === "dynamic") this.makeDormant();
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
    return (this.#shapeMass ??= this.#massCalculator.compute(this.#setup.pluginShape));
  }

  get mass(): Mass {
    return copyOf({ ...this.shapeMass, ...this.#setup.mass }) as Mass;
  }

  change(changes: Partial<Setup>): void {
    const setup = { ...this.#setup, ...changes };
    const [kind, oldKind, { pluginShape, mass }] = [kindOf(setup), this.kind, setup];
    const isReshaped = "pluginShape" in changes || (kind === "dynamic") !== (oldKind === "dynamic");
    const leaves =
      isReshaped &&
      ((kind === "dynamic" ? pluginShape?.convexLeaves() : pluginShape?.leaves()) ?? []);
    let shapeMass = "pluginShape" in changes ? undefined : this.#shapeMass;
    this.native.massDef =
      kind === "dynamic"
        ? massDefOf({ ...(shapeMass ??= this.#massCalculator.compute(pluginShape)), ...mass })
        : { centerOfMass: mass.centerOfMass };
    // In this order a mesh is never on a dynamic body.
    if (kind !== oldKind && kind !== "dynamic") this.native.kind = kind;
    if (leaves) this.native.colliders = leaves.map(colliderOf);
    if (kind !== oldKind && kind === "dynamic") this.native.kind = kind;
    [this.#setup, this.#shapeMass, this.leaves] = [setup, shapeMass, leaves || this.leaves];
    if (kind !== oldKind) this.sync.dropTarget();
    if ("pluginShape" in changes) this.#use(pluginShape);
  }

  /** @param grown A container whose only change is a new last child. */
  refreshShape(grown?: PluginShape): void {
    const { pluginShape, mass } = this.#setup;
    if (!grown || grown !== pluginShape) {
      this.change({ pluginShape });
      return;
    }
    // Only the new colliders cross to the engine, or building a container would take n² of them.
    const [added, isDynamic] = [grown.lastLeaves(), this.kind === "dynamic"];
    this.#shapeMass = isDynamic ? this.#massCalculator.extend(grown, this.#shapeMass) : undefined;
    if (this.#shapeMass) this.native.massDef = massDefOf({ ...this.#shapeMass, ...mass });
    for (const leaf of isDynamic ? grown.convexLeaves(added) : added) {
      this.native.addCollider(colliderOf(leaf));
      this.leaves.push(leaf);
    }
    for (const shape of grown.children.at(-1)?.pluginShape.subtree() ?? []) {
      this.#pluginShapes.add(shape);
      shape.users.add(this);
    }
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
    const start = Pose.of(this.native.exactPose);
    const [{ centerOfMass }, { tickRate }] = [this.mass, this.#world.settings];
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
    this.native.gravityFactor = factor;
    if (this.heldGravityFactor !== undefined) this.heldGravityFactor = factor;
    if (isDormant) this.native.gravityFactor = 0;
  }

  /**
   * Makes it dormant, which stands in for putting it to sleep: the engine lets only what has been
   * at rest sleep. A dormant body is weightless until it is disturbed, so it soon does.
   */
  makeDormant(): void {
    this.heldGravityFactor = this.gravityFactor;
    this.native.gravityFactor = 0;
    this.native.userData = DORMANT;
  }

  wake(): void {
    if (!this.#isDormant) return;
    this.native.gravityFactor = this.gravityFactor;
    this.native.userData = 0;
  }

  remove(): void {
    this.#world.removeBody(this.native.id);
    this.#use(undefined);
    this.isRemoved = true;
  }

  get #isDormant(): boolean {
    return this.heldGravityFactor !== undefined && this.native.userData === DORMANT;
  }

  #use(pluginShape: PluginShape | undefined): void {
    for (const { users } of this.#pluginShapes) users.delete(this);
    this.#pluginShapes = pluginShape?.subtree() ?? new Set();
    for (const { users } of this.#pluginShapes) users.add(this);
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
