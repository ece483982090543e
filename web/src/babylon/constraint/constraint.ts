import type { PhysicsConstraintAxis } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsConstraint } from "@babylonjs/core/Physics/v2/physicsConstraint.js";

import type { JointId } from "../../types/definitions.js";
import type { BodyInstance } from "../body/instance.js";
import type { Pose } from "../pose.js";
import type { Rewindable } from "../rollback/history.js";
import type { Simulation } from "../simulation.js";
import {
  axesOf,
  axisOf,
  type AxisState,
  drivesOf,
  hingeAxisOf,
  limitsOf,
  withChange,
} from "./axes.js";
import { frameOf } from "./frame.js";
import { tipHinge } from "./hinge.js";

export interface ConstraintState {
  isEnabled: boolean;
  collide: boolean;
  axes: AxisState[];
}

export interface Pair {
  owner: PluginConstraint;
  parent: BodyInstance;
  child: BodyInstance;
  frameA: Pose;
  frameB: Pose;
  /** There is none while the constraint is disabled. */
  joint?: JointId;
}

/** A joint goes with either of its bodies. */
export function isLive({ parent, child }: Pair): boolean {
  return !parent.isRemoved && !child.isRemoved;
}

/** What the plugin keeps for a `PhysicsConstraint`, which may join any number of pairs. */
export class PluginConstraint implements Rewindable {
  state: ConstraintState;
  /** With those whose bodies have been removed, which a rollback may bring back. */
  allPairs: readonly Pair[] = [];
  readonly #simulation: Simulation;

  constructor(
    simulation: Simulation,
    readonly constraint: PhysicsConstraint,
  ) {
    this.#simulation = simulation;
    const collide = constraint.options.collision ?? false;
    this.state = { isEnabled: true, collide, axes: axesOf(constraint) };
  }

  /** In an order that does not depend on when they were joined, which a late joiner cannot know. */
  get pairs(): Pair[] {
    const order = (a: Pair, b: Pair) =>
      a.parent.native.id - b.parent.native.id || a.child.native.id - b.child.native.id;
    return this.allPairs.filter(isLive).sort(order);
  }

  join(parent: BodyInstance, child: BodyInstance): void {
    const { options } = this.constraint;
    const [a, b] = [frameOf(options, "A"), frameOf(options, "B")];
    const pair = { owner: this, parent, child, frameA: a.pose, frameB: b.pose };
    this.#touch([pair]);
    this.#update(pair, this.state);
    this.allPairs = [...this.allPairs.filter(isLive), pair];
    parent.pairs = [...parent.pairs.filter(isLive), pair];
    (child.parents ??= new Set()).add(parent);
    const hingeAxis = hingeAxisOf(this.state.axes);
    if (hingeAxis !== undefined) tipHinge(hingeAxis, [parent, a.pose], [child, b.pose]);
    // Babylon's physics viewer draws these.
    this.constraint._initOptions ??= {
      pivotA: a.pivot,
      pivotB: b.pivot,
      axisA: a.axis,
      axisB: b.axis,
      perpAxisA: a.perpAxis,
      perpAxisB: b.perpAxis,
    };
  }

  axis(axis: PhysicsConstraintAxis): AxisState {
    return axisOf(this.state.axes, axis);
  }

  changeAxis(axis: PhysicsConstraintAxis, change: Partial<AxisState>): void {
    this.change({ axes: withChange(this.state.axes, axis, change) });
  }

  change(changes: Partial<ConstraintState>): void {
    const [state, { pairs }] = [{ ...this.state, ...changes }, this];
    this.#touch(pairs);
    for (const pair of pairs) this.#update(pair, state);
    this.state = state;
  }

  dispose(): void {
    this.change({ isEnabled: false });
    for (const { parent } of this.pairs) {
      parent.pairs = parent.pairs.filter(({ owner }) => owner !== this);
    }
    this.allPairs = [];
    this.constraint._pluginData = undefined;
  }

  memento(): () => void {
    const { state, allPairs } = this;
    const joints = allPairs.map(({ joint }) => joint);
    return () => {
      for (const [index, pair] of allPairs.entries()) pair.joint = joints[index];
      this.assume(state, allPairs);
    };
  }

  /** Becomes what the world already has. */
  assume(state: ConstraintState, pairs: readonly Pair[]): void {
    [this.state, this.allPairs, this.constraint._pluginData] = [state, pairs, this];
  }

  #touch(pairs: Pair[]): void {
    if (pairs.length > 0) this.#simulation.refuseOutsideRules();
    this.#simulation.history.touch(this);
    for (const { parent } of pairs) this.#simulation.history.touch(parent);
  }

  #update(pair: Pair, { isEnabled, collide, axes }: ConstraintState): void {
    const [{ parent, child, frameA, frameB, joint }, { world }] = [pair, this.#simulation];
    if (!isEnabled) {
      if (joint !== undefined) world.removeJoint(joint);
      pair.joint = undefined;
      return;
    }
    const ends = { bodyA: parent.native.id, frameA, bodyB: child.native.id, frameB };
    const def = { ...ends, collide, limits: limitsOf(axes), drives: drivesOf(axes) };
    if (joint === undefined) pair.joint = world.addJoint(def);
    else world.setJoint(joint, def);
  }
}
