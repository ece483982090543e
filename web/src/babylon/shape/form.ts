import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsShapeType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";

import type { Engine } from "../../engine.js";
import type { ColliderDef } from "../../types/definitions.js";
import type { Triangles } from "../../types/reports.js";
import { invalid } from "../check.js";
import type { Pose } from "../pose.js";
import { BARE, surfaceOf } from "./material.js";
import { solidPieces } from "./mesh.js";
import { matrixOf, type Piece, placePiece } from "./piece.js";
import { merged, transformed } from "./triangles.js";

/** The engine's limit for one body. */
const MAX_PIECES = 65_535;

/** A piece, with the form that gives it its material and filter. Containers give none. */
export interface Leaf extends Piece {
  form: Form;
}

interface Child {
  form: Form;
  pose: Pose;
  scale: Vector3;
  placed: WeakMap<Leaf, Leaf>;
}

/** What the plugin keeps for a `PhysicsShape`: one piece, or a container's children. */
export class Form {
  material = BARE;
  density = 1000;
  membershipMask = ~0;
  collideMask = ~0;
  isTrigger = false;
  /** The bodies that have this form, however deep in a container. */
  readonly users = new Set<{ refreshShape(): void }>();
  readonly children: Child[] = [];
  readonly #engine: Engine;
  readonly #leaf: Leaf | undefined;

  constructor(
    engine: Engine,
    readonly shape: PhysicsShape,
    readonly type: PhysicsShapeType,
    piece?: Piece,
  ) {
    this.#engine = engine;
    this.#leaf = piece && { ...piece, form: this };
  }

  static of(shape: PhysicsShape): Form {
    if (shape._pluginData instanceof Form) return shape._pluginData;
    throw new Error("the shape has been disposed, or is another plugin's; make a new one");
  }

  /** Every piece, in this form's frame. */
  leaves(): Leaf[] {
    if (this.#leaf) return [this.#leaf];
    const leaves = this.children.flatMap((child) => this.#place(child));
    if (leaves.length <= MAX_PIECES) return leaves;
    throw invalid("the number of shapes in a container", leaves.length, `at most ${MAX_PIECES}`);
  }

  /** Likewise, but without meshes, for what moves. */
  solidLeaves(): Leaf[] {
    return this.leaves().flatMap((leaf) =>
      solidPieces(this.#engine, leaf).map((piece) => ({ ...piece, form: leaf.form })),
    );
  }

  /** This form and all within it. */
  family(): Set<Form> {
    const family = new Set<Form>([this]);
    for (const { children } of family) for (const { form } of children) family.add(form);
    return family;
  }

  triangles(): Triangles {
    const place = ({ shape, pose }: Leaf) => transformed(shape.triangles(), matrixOf(pose));
    return merged(this.leaves().map(place));
  }

  /** Changes properties, with values that have been checked. */
  change(
    values: Partial<
      Pick<Form, "material" | "density" | "membershipMask" | "collideMask" | "isTrigger">
    >,
  ): void {
    Object.assign(this, values);
    this.#refreshUsers();
  }

  addChild(form: Form, pose: Pose, scale: Vector3): void {
    if (this.#leaf) throw new Error("this shape takes no children; add them to a container");
    if (form.family().has(this)) throw new Error("a container cannot hold itself");
    const child = { form, pose, scale, placed: new WeakMap() };
    this.#place(child);
    this.children.push(child);
    try {
      this.#refreshUsers();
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

  #place({ form, pose, scale, placed }: Child): Leaf[] {
    return form.leaves().map((leaf) => {
      const known = placed.get(leaf);
      const result = known ?? { ...placePiece(this.#engine, leaf, pose, scale), form: leaf.form };
      placed.set(leaf, result);
      return result;
    });
  }

  #refreshUsers(): void {
    for (const user of [...this.users]) user.refreshShape();
  }
}

export function filterOf(membershipMask = ~0, collideMask = ~0) {
  return { groups: membershipMask >>> 0, mask: collideMask >>> 0 };
}

export function colliderOf({ shape, pose, form }: Leaf): ColliderDef {
  return {
    shape,
    position: pose.position,
    rotation: pose.rotation,
    sensor: form.isTrigger,
    ...filterOf(form.membershipMask, form.collideMask),
    ...surfaceOf(form.material),
  };
}
