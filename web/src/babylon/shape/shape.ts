import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { PhysicsShapeType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";

import type { Triangles } from "../../types/reports.js";
import type { BodyInstance } from "../body/instance.js";
import { invalid } from "../check.js";
import type { Pose } from "../pose.js";
import type { Rewindable } from "../rollback/history.js";
import type { Simulation } from "../simulation.js";
import { type ChildShape, matrixOf, placeChildShape } from "./child-shape.js";
import { DEFAULT_DENSITY, DEFAULT_MATERIAL, type Material } from "./material.js";
import { convexChildShapes } from "./mesh.js";
import { merged, transformed } from "./triangles.js";

/** The engine's limit on the colliders of one body. */
const MAX_CHILD_SHAPES = 65_535;

/** A child shape, with the shape that gives it its material and filter. Containers give none. */
export interface Leaf extends ChildShape {
  pluginShape: PluginShape;
}

/** A shape in a container. */
export interface Child {
  pluginShape: PluginShape;
  pose: Pose;
  scale: Vector3;
}

export interface Traits {
  material: Material;
  density: number;
  membershipMask: number;
  collideMask: number;
  isTrigger: boolean;
}

const DEFAULT_TRAITS: Traits = {
  material: DEFAULT_MATERIAL,
  density: DEFAULT_DENSITY,
  membershipMask: ~0,
  collideMask: ~0,
  isTrigger: false,
};

/** For each child, its leaves as they lie in the container. */
const placements = new WeakMap<Child, WeakMap<Leaf, Leaf>>();

/** What the plugin keeps for a `PhysicsShape`: a single child shape, or a container of others. */
export class PluginShape implements Rewindable {
  traits: Readonly<Traits> = DEFAULT_TRAITS;
  children: Child[] = [];
  /** The bodies that have this shape, however deep in a container. */
  readonly users = new Set<BodyInstance>();
  readonly leaf: Leaf | undefined;
  readonly #simulation: Simulation;

  constructor(
    simulation: Simulation,
    readonly shape: PhysicsShape,
    readonly type: PhysicsShapeType,
    childShape?: ChildShape,
  ) {
    this.#simulation = simulation;
    this.leaf = childShape && Object.assign(childShape, { pluginShape: this });
    shape._pluginData = this;
  }

  static of(shape: PhysicsShape): PluginShape {
    if (shape._pluginData instanceof PluginShape) return shape._pluginData;
    throw new Error("the shape has been disposed, or is another plugin's; make a new one");
  }

  /** Every child shape, in this shape's frame. */
  leaves(): Leaf[] {
    if (this.leaf) return [this.leaf];
    this.#checkCount();
    return this.children.flatMap((child) => this.#place(child));
  }

  /** Leaves without meshes, for what moves. */
  convexLeaves(): Leaf[] {
    const leaves = this.leaves();
    if (!leaves.some(({ mesh, grid }) => mesh ?? grid)) return leaves;
    return leaves.flatMap((leaf) =>
      convexChildShapes(this.#simulation.shapeMaker, leaf).map((childShape) => ({
        ...childShape,
        pluginShape: leaf.pluginShape,
      })),
    );
  }

  /** This shape and all within it. */
  subtree(): PluginShape[] {
    if (this.leaf) return [this];
    const subtree = new Set<PluginShape>([this]);
    for (const { children } of subtree)
      for (const { pluginShape } of children) subtree.add(pluginShape);
    return [...subtree];
  }

  /** Whether any of it was made from a mesh, and so has that mesh's scale and mirror. */
  isFromMesh(): boolean {
    const { CONVEX_HULL, MESH, HEIGHTFIELD } = PhysicsShapeType;
    return this.subtree().some(({ type }) => [CONVEX_HULL, MESH, HEIGHTFIELD].includes(type));
  }

  triangles(): Triangles {
    const place = ({ shape, pose }: Leaf) => transformed(shape.triangles(), matrixOf(pose));
    return merged(this.leaves().map(place));
  }

  /** Takes values that have been checked. */
  change(traits: Partial<Traits>): void {
    this.#prepare("density" in traits);
    this.traits = { ...this.traits, ...traits };
  }

  addChild(child: Child): void {
    if (this.leaf) throw new Error("this shape takes no children; add them to a container");
    if (child.pluginShape.subtree().includes(this))
      throw new Error("a container cannot hold itself");
    if (this.users.size > 0) this.#simulation.refuseOutsideRules();
    // Whatever the engine would refuse must throw now.
    this.#simulation.massCalculator.weigh(this.#place(child));
    this.#simulation.history.touch(this);
    this.children.push(child);
    try {
      for (const { setup } of this.users) if (setup.pluginShape) setup.pluginShape.#checkCount();
    } catch (error) {
      this.children.pop();
      throw error;
    }
    this.#prepare(true);
  }

  removeChild(index: number): void {
    if (!this.children[index]) throw invalid("child index", index, `below ${this.children.length}`);
    this.#prepare(true);
    this.children.splice(index, 1);
  }

  /** Bodies and containers that have the shape keep it. */
  dispose(): void {
    this.#simulation.history.touch(this);
    this.#simulation.unusedShapes.delete(this);
    this.shape._pluginData = undefined;
  }

  memento(): () => void {
    const [traits, children] = [this.traits, [...this.children]];
    const isDisposed = this.shape._pluginData !== this;
    return () => this.assume(traits, children, isDisposed);
  }

  /** Becomes what the world already has. */
  assume(traits: Traits, children: Child[], isDisposed = false): void {
    [this.traits, this.children] = [traits, children];
    this.#simulation.massCalculator.forget();
    // Babylon keeps copies of these.
    const copies = { _isTrigger: traits.isTrigger, _material: undefined, _isDisposed: isDisposed };
    Object.assign(this.shape, copies, { _pluginData: isDisposed ? undefined : this });
  }

  #place(child: Child): Leaf[] {
    const { pluginShape, pose, scale } = child;
    const placed = placements.get(child) ?? new WeakMap<Leaf, Leaf>();
    placements.set(child, placed);
    return pluginShape.leaves().map((leaf) => {
      const result = placed.get(leaf) ?? {
        ...placeChildShape(this.#simulation.shapeMaker, leaf, pose, scale),
        pluginShape: leaf.pluginShape,
      };
      placed.set(leaf, result);
      return result;
    });
  }

  #count(): number {
    let count = this.leaf ? 1 : 0;
    for (const { pluginShape } of this.children) count += pluginShape.#count();
    return count;
  }

  #checkCount(): void {
    const count = this.#count();
    if (count <= MAX_CHILD_SHAPES) return;
    throw invalid("the number of shapes in a container", count, `at most ${MAX_CHILD_SHAPES}`);
  }

  /** Its bodies are rebuilt only when the world is next used, or n changes would cost n². */
  #prepare(changesMass: boolean): void {
    const { history, massCalculator, staleBodies } = this.#simulation;
    if (this.users.size > 0) this.#simulation.refuseOutsideRules();
    history.touch(this);
    if (changesMass) massCalculator.forget();
    for (const user of this.users) staleBodies.add(user);
  }
}

export function filterOf(membershipMask?: number | null, collideMask?: number | null) {
  return { groups: (membershipMask ?? ~0) >>> 0, mask: (collideMask ?? ~0) >>> 0 };
}
