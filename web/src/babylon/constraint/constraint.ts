import type { PhysicsConstraintAxis } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsConstraint } from "@babylonjs/core/Physics/v2/physicsConstraint.js";

import type { JointId } from "../../types/definitions.js";
import type { World } from "../../world.js";
import type { BodyInstance } from "../body/instance.js";
import type { Pose } from "../pose.js";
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

interface State {
  isEnabled: boolean;
  collide: boolean;
  axes: AxisState[];
}

interface Pair {
  parent: BodyInstance;
  child: BodyInstance;
  frameA: Pose;
  frameB: Pose;
  /** There is none while the constraint is disabled. */
  joint?: JointId;
}

/** What the plugin keeps for a `PhysicsConstraint`, which may join any number of pairs. */
export class PluginConstraint {
  state: State;
  readonly #world: World;
  readonly #constraint: PhysicsConstraint;
  #pairs: Pair[] = [];

  constructor(world: World, constraint: PhysicsConstraint) {
    this.#world = world;
    this.#constraint = constraint;
    const collide = constraint.options.collision ?? false;
    this.state = { isEnabled: true, collide, axes: axesOf(constraint) };
  }

  /** A joint goes with either of its bodies. */
  get pairs(): Pair[] {
    return (this.#pairs = this.#pairs.filter(
      ({ parent, child }) => !parent.isRemoved && !child.isRemoved,
    ));
  }

  join(parent: BodyInstance, child: BodyInstance): void {
    const { options } = this.#constraint;
    const [a, b] = [frameOf(options, "A"), frameOf(options, "B")];
    const pair = { parent, child, frameA: a.pose, frameB: b.pose };
    this.#update(pair, this.state);
    this.#pairs.push(pair);
    const hingeAxis = hingeAxisOf(this.state.axes);
    if (hingeAxis !== undefined) tipHinge(hingeAxis, [parent, a.pose], [child, b.pose]);
    // Babylon's physics viewer draws these.
    this.#constraint._initOptions ??= {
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

  change(changes: Partial<State>): void {
    const state = { ...this.state, ...changes };
    for (const pair of this.pairs) this.#update(pair, state);
    this.state = state;
  }

  #update(pair: Pair, { isEnabled, collide, axes }: State): void {
    const { parent, child, frameA, frameB, joint } = pair;
    if (!isEnabled) {
      if (joint !== undefined) this.#world.removeJoint(joint);
      pair.joint = undefined;
      return;
    }
    const ends = { bodyA: parent.native.id, frameA, bodyB: child.native.id, frameB };
    const def = { ...ends, collide, limits: limitsOf(axes), drives: drivesOf(axes) };
    if (joint === undefined) pair.joint = this.#world.addJoint(def);
    else this.#world.setJoint(joint, def);
  }
}
