// Makes the scene what some notes say, whatever it was before: after a late join, a recovery from a
// desync, a rematch or a seek in a replay. The world has been loaded already, and is not touched.

import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  PhysicsConstraintType,
  PhysicsMotionType,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import {
  Physics6DoFConstraint,
  PhysicsConstraint,
} from "@babylonjs/core/Physics/v2/physicsConstraint.js";
import { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { BodyId } from "../../types/definitions.js";
import type { Triangles } from "../../types/reports.js";
import type { BodyInstance } from "../body/instance.js";
import type { Memory } from "../collisions.js";
import { type ConstraintState, type Pair, PluginConstraint } from "../constraint/constraint.js";
import { undispose } from "../rollback/disposal.js";
import { built } from "../shape/child-shape.js";
import { PluginShape } from "../shape/shape.js";
import type { Simulation } from "../simulation.js";
import {
  type BodyNote,
  type ConstraintNote,
  entriesOf,
  type Entry,
  GONE,
  Key,
  type Notes,
  type ShapeNote,
} from "./notes.js";
import { fromText } from "./text.js";

export type CreateNode = (name: string) => TransformNode;

export class Loader {
  /** For each body of the start. */
  readonly #listeners = new Map<BodyInstance, () => void>();
  /** The bodies that were made in the match, for as long as their nodes last. */
  readonly #made = new Set<BodyInstance>();

  constructor(
    private readonly scene: Scene,
    private readonly simulation: Simulation,
    private readonly notes: Notes,
    private readonly createNode: CreateNode | undefined,
  ) {
    for (const instance of notes.bodies.values()) {
      this.#listeners.set(instance, instance.listenersMemento());
    }
  }

  /** Call it for each body that is made in the match. */
  track(instance: BodyInstance): void {
    this.#made.add(instance);
    instance.body.transformNode.onDisposeObservable.add(() => this.#made.delete(instance));
  }

  load(text: string): void {
    const { history, collisions } = this.simulation;
    const entries = new Map([...this.notes.start, ...entriesOf(text)]);
    const read = (key: string) => fromText(entries.get(key)?.[0] ?? GONE);
    const bodies = new Map<BodyId, Entry>();
    for (const [key, entry] of entries) {
      if (key.startsWith(Key.body) && entry[0] !== GONE) bodies.set(Number(key.slice(1)), entry);
    }

    history.forgetBefore();
    this.simulation.staleBodies.clear();
    this.#loadNodes(read(Key.hidden) as number[]);
    this.#removeBodies(bodies);
    this.#provideBodies([...bodies.keys()]);
    this.notes.shapes.things.forEach((pluginShape, number) => {
      this.#loadShape(pluginShape, read(`${Key.shape}${number}`) as ShapeNote);
    });
    this.notes.constraints.things.forEach((owner, number) => {
      const state = read(`${Key.constraint}${number}`) as ConstraintState | null;
      history.touch(owner);
      owner.assume(state ?? owner.state, []);
      if (!state) owner.constraint._pluginData = undefined;
    });
    for (const [id, entry] of bodies) this.#loadBody(id, entry);
    history.touch(collisions);
    collisions.memory = read(Key.memory) as Memory;
    this.simulation.follow();
  }

  #loadNodes(hidden: number[]): void {
    const { nodes } = this.simulation;
    for (const node of nodes.hiddenKept) nodes.unhide(node);
    for (const node of hidden.map((number) => this.notes.nodes.things[number])) {
      if (node) nodes.hide(node);
    }
  }

  /** A body that was made in the match stays if the world has one of that id and name. */
  #removeBodies(wanted: Map<BodyId, Entry>): void {
    const { simulation } = this;
    const gone = simulation.active.all.filter((instance) => {
      const { id } = instance.native;
      return (
        !wanted.has(id) || (!this.notes.bodies.has(id) && instance.native.name !== instance.name)
      );
    });
    for (const instance of gone) {
      simulation.history.touch(instance);
      simulation.delist(instance);
    }
    for (const { body } of gone) body.dispose();
    for (const instance of [...this.#made].reverse()) {
      if (!instance.isRemoved || instance.body.transformNode.physicsBody) continue;
      this.#made.delete(instance);
      instance.leaveNode();
    }
  }

  #provideBodies(ids: BodyId[]): void {
    const { simulation } = this;
    const { world, engine, instances } = simulation;
    for (const instance of ids.map((id) => this.notes.bodies.get(id))) {
      if (instance?.isRemoved) this.#bringBack(instance);
    }
    const missing = ids.filter((id) => !instances.has(id));
    if (missing.length === 0) return;
    // The game may build a body as its rules do, from other bodies and joined to them. All of that
    // goes to a copy of the world, which is thrown away.
    const [{ standIn }, copy] = [world, engine.loadWorld(world.save())];
    world.standIn = copy;
    try {
      for (const id of missing) simulation.enlist(this.#createBody(id));
    } finally {
      [world.standIn, simulation.onDraft] = [standIn, undefined];
      simulation.staleBodies.clear();
      copy.dispose();
    }
  }

  #bringBack(instance: BodyInstance): void {
    this.simulation.enlist(instance);
    this.#listeners.get(instance)?.();
    if (!instance.body.isDisposed) return;
    const siblings = [...this.notes.bodies.values()].filter(({ body }) => body === instance.body);
    undispose(instance.body, siblings);
  }

  #createBody(id: BodyId): BodyInstance {
    const { simulation, scene } = this;
    const [native, newestNode] = [simulation.world.handleOf(id), simulation.nodes.newestId()];
    const [{ name }, drafts] = [native, [] as BodyInstance[]];
    simulation.onDraft = (draft) => drafts.push(draft);
    const node = this.createNode?.(name);
    if (node && !node.physicsBody) new PhysicsBody(node, PhysicsMotionType.STATIC, false, scene);
    const [instance, other] = drafts.filter(({ isRemoved }) => !isRemoved);
    if (!instance || other || instance.body.transformNode !== node) {
      throw new Error(`createNode("${name}") must return a node, and make no other's body`);
    }
    instance.noteOrigin();
    simulation.nodes.guard(node);
    this.track(instance);
    return Object.assign(instance, { native, name, newestNode });
  }

  #loadBody(id: BodyId, [note, shape]: Entry): void {
    const { instances, history } = this.simulation;
    const parent = instances.get(id);
    if (!parent) return;
    const { setup, heldGravityFactor, stance, pairs } = fromText(note) as BodyNote;
    const reference = fromText(shape) as number | ShapeNote | null;
    const pluginShape = reference === null ? undefined : this.#shapeOf(reference);
    const joined = pairs.flatMap(({ constraint, child: childId, ...rest }): Pair[] => {
      const [owner, child] = [this.#constraintOf(constraint), instances.get(childId)];
      if (!child) return [];
      const pair = { ...rest, owner, parent, child };
      owner.assume(owner.state, [...owner.allPairs, pair]);
      (child.parents ??= new Set()).add(parent);
      return [pair];
    });
    history.touch(parent);
    parent.assume({ setup: { ...setup, pluginShape }, heldGravityFactor, stance, pairs: joined });
  }

  #shapeOf(reference: number | ShapeNote): PluginShape {
    if (typeof reference === "number") return ofStart(this.notes.shapes.things[reference]);
    const { type, leaf } = reference;
    const mesh = leaf?.def.type === "mesh";
    const childShape = leaf && {
      ...built(this.simulation.shapeMaker, leaf.def, leaf.pose),
      grid: leaf.grid,
      mesh: mesh ? (leaf.def as unknown as Triangles) : undefined,
    };
    const shape = Object.assign(new PhysicsShape({}, this.scene), { _type: type });
    return this.#loadShape(new PluginShape(this.simulation, shape, type, childShape), reference);
  }

  #loadShape(pluginShape: PluginShape, { traits, children }: ShapeNote): PluginShape {
    this.simulation.history.touch(pluginShape);
    pluginShape.assume(
      traits,
      children.map(({ shape, ...place }) => ({ ...place, pluginShape: this.#shapeOf(shape) })),
    );
    return pluginShape;
  }

  #constraintOf(reference: number | ConstraintNote): PluginConstraint {
    if (typeof reference === "number") return ofStart(this.notes.constraints.things[reference]);
    const { type, options, state } = reference;
    const constraint =
      type === PhysicsConstraintType.SIX_DOF
        ? new Physics6DoFConstraint(options, [], this.scene)
        : new PhysicsConstraint(type, options, this.scene);
    const owner = new PluginConstraint(this.simulation, constraint);
    owner.assume(state, []);
    return owner;
  }
}

function ofStart<T>(thing: T | undefined): T {
  if (thing) return thing;
  throw new Error("the match's scene has more shapes or constraints; build the same on every peer");
}
