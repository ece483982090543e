import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { PhysicsShapeType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";

import type { Engine } from "../../engine.js";
import type { ColliderDef } from "../../types/definitions.js";
import type { Triangles } from "../../types/reports.js";
import { invalid } from "../check.js";
import type { Pose } from "../pose.js";
import { type ChildShape, matrixOf, placeChildShape } from "./child-shape.js";
import { DEFAULT_MATERIAL, surfaceOf } from "./material.js";
import { convexChildShapes } from "./mesh.js";
import { merged, transformed } from "./triangles.js";

/** The engine's limit on the colliders of one body. */
const MAX_CHILD_SHAPES = 65_535;
/** In kg/m³. It is Havok's default, and that of water. */
const DEFAULT_DENSITY = 1000;

/** A child shape, with the shape that gives it its material and filter. Containers give none. */
export interface Leaf extends ChildShape {
  pluginShape: PluginShape;
}

interface ContainerEntry {
  pluginShape: PluginShape;
  pose: Pose;
  scale: Vector3;
  placed: WeakMap<Leaf, Leaf>;
}

/** What the plugin keeps for a `PhysicsShape`: a single child shape, or a container of others. */
export class PluginShape {
  material = DEFAULT_MATERIAL;
  density = DEFAULT_DENSITY;
  membershipMask = ~0;
  collideMask = ~0;
  isTrigger = false;
  /** The bodies that have this shape, however deep in a container. */
  readonly users = new Set<{ refreshShape(grown?: PluginShape): void }>();
  readonly children: ContainerEntry[] = [];
  readonly #engine: Engine;
  readonly #leaf: Leaf | undefined;

  constructor(
    engine: Engine,
    readonly shape: PhysicsShape,
    readonly type: PhysicsShapeType,
    childShape?: ChildShape,
  ) {
    this.#engine = engine;
    this.#leaf = childShape && { ...childShape, pluginShape: this };
  }

  static of(shape: PhysicsShape): PluginShape {
    if (shape._pluginData instanceof PluginShape) return shape._pluginData;
    throw new Error("the shape has been disposed, or is another plugin's; make a new one");
  }

  /** Every child shape, in this shape's frame. */
  leaves(): Leaf[] {
    if (this.#leaf) return [this.#leaf];
    const leaves = this.children.flatMap((child) => this.#place(child));
    if (leaves.length <= MAX_CHILD_SHAPES) return leaves;
    throw invalid(
      "the number of shapes in a container",
      leaves.length,
      `at most ${MAX_CHILD_SHAPES}`,
    );
  }

  /** The child shapes that a container's last child adds to it. */
  lastLeaves(): Leaf[] {
    return this.children.slice(-1).flatMap((child) => this.#place(child));
  }

  /** Leaves without meshes, for what moves. */
  convexLeaves(leaves = this.leaves()): Leaf[] {
    return leaves.flatMap((leaf) =>
      convexChildShapes(this.#engine, leaf).map((childShape) => ({
        ...childShape,
        pluginShape: leaf.pluginShape,
      })),
    );
  }

  /** This shape and all within it. */
  subtree(): Set<PluginShape> {
    const subtree = new Set<PluginShape>([this]);
    for (const { children } of subtree)
      for (const { pluginShape } of children) subtree.add(pluginShape);
    return subtree;
  }

  /** Whether any of it was made from a mesh, and so has that mesh's scale and mirror. */
  isFromMesh(): boolean {
    const { CONVEX_HULL, MESH, HEIGHTFIELD } = PhysicsShapeType;
    return [...this.subtree()].some(({ type }) => [CONVEX_HULL, MESH, HEIGHTFIELD].includes(type));
  }

  triangles(): Triangles {
    const place = ({ shape, pose }: Leaf) => transformed(shape.triangles(), matrixOf(pose));
    return merged(this.leaves().map(place));
  }

  /** Changes properties, with values that have been checked. */
  change(
    values: Partial<
      Pick<PluginShape, "material" | "density" | "membershipMask" | "collideMask" | "isTrigger">
    >,
  ): void {
    Object.assign(this, values);
    this.#refreshUsers();
  }

  addChild(pluginShape: PluginShape, pose: Pose, scale: Vector3): void {
    if (this.#leaf) throw new Error("this shape takes no children; add them to a container");
    if (pluginShape.subtree().has(this)) throw new Error("a container cannot hold itself");
    const child = { pluginShape, pose, scale, placed: new WeakMap() };
    this.#place(child);
    this.children.push(child);
    try {
      this.#refreshUsers(this);
    } catch (error) {
      this.removeChild(this.children.length - 1);
      throw error;
    }
  }

  removeChild(index: number): void {
    if (!this.children[index]) throw invalid("child index", index, `below ${this.children.length}`);
    this.children.splice(index, 1);
    this.#refreshUsers();
  }

  #place({ pluginShape, pose, scale, placed }: ContainerEntry): Leaf[] {
    return pluginShape.leaves().map((leaf) => {
      const known = placed.get(leaf);
      const result = known ?? {
        ...placeChildShape(this.#engine, leaf, pose, scale),
        pluginShape: leaf.pluginShape,
      };
      placed.set(leaf, result);
      return result;
    });
  }

  /** @param grown A container whose only change is a new last child. */
  #refreshUsers(grown?: PluginShape): void {
    for (const user of [...this.users]) user.refreshShape(grown);
  }
}

export function filterOf(membershipMask?: number | null, collideMask?: number | null) {
  return { groups: (membershipMask ?? ~0) >>> 0, mask: (collideMask ?? ~0) >>> 0 };
}

export function colliderOf({ shape, pose, pluginShape }: Leaf): ColliderDef {
  return {
    shape,
    position: pose.position,
    rotation: pose.rotation,
    sensor: pluginShape.isTrigger,
    ...filterOf(pluginShape.membershipMask, pluginShape.collideMask),
    ...surfaceOf(pluginShape.material),
  };
}
