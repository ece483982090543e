// Mass properties as Havok has them: inertia is per kilogram, and each given value replaces its own.

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsMassProperties } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { Shape } from "../../shape.js";
import type { BodyId } from "../../types/definitions.js";
import type { World } from "../../world.js";
import { readMass, setColliders } from "../bare.js";
import { finite, inRange, withoutNulls } from "../check.js";
import type { Pose } from "../pose.js";
import type { ShapeMaker } from "../shape/maker.js";
import { massProxyOf } from "../shape/mesh.js";
import { primitiveMassOf } from "../shape/primitive-mass.js";
import type { Leaf, PluginShape } from "../shape/shape.js";

export type Mass = Required<PhysicsMassProperties>;

/** Finds shapes' mass properties in a world of its own, so that asking changes no checksum. */
export class MassCalculator {
  readonly #maker: ShapeMaker;
  readonly #world: World;
  readonly #body: BodyId;
  readonly #empty: Mass;
  /** By the engine's shape, which equal leaves share. */
  readonly #leaves = new WeakMap<Shape, { pose: Pose; density: number; mass: Mass }>();
  #containers = new WeakMap<PluginShape, Mass>();

  constructor(maker: ShapeMaker) {
    this.#maker = maker;
    this.#world = maker.engine.createWorld();
    this.#body = this.#world.addBody({ kind: "dynamic" });
    this.#empty = { ...readMass(this.#world, this.#body), inertia: Vector3.One() };
  }

  compute(pluginShape: PluginShape | undefined): Mass {
    if (!pluginShape) return this.#empty;
    if (pluginShape.leaf) return this.#ofLeaf(pluginShape.leaf);
    const mass = this.#containers.get(pluginShape) ?? this.weigh(pluginShape.leaves());
    this.#containers.set(pluginShape, mass);
    return mass;
  }

  #ofLeaf(leaf: Leaf): Mass {
    const [{ shape, pose }, { density }] = [leaf, leaf.pluginShape.traits];
    const primitive = primitiveMassOf(leaf, density);
    if (primitive) return primitive;
    const known = this.#leaves.get(shape);
    if (known?.density === density && known.pose.equals(pose)) return known.mass;
    const mass = this.weigh([leaf]);
    this.#leaves.set(shape, { pose, density, mass });
    return mass;
  }

  /** It throws if the engine refuses one of the leaves. */
  weigh(leaves: Leaf[]): Mass {
    if (leaves.length === 0) return this.#empty;
    const solids = leaves.map((leaf) => ({
      ...massProxyOf(this.#maker, leaf),
      pluginShape: leaf.pluginShape,
    }));
    setColliders(this.#world, this.#body, solids, true);
    return readMass(this.#world, this.#body);
  }

  /** Call it when any shape's density or children change, since any container may hold it. */
  forget(): void {
    this.#containers = new WeakMap();
  }

  dispose(): void {
    this.#world.dispose();
  }
}

/** A checked copy of the values that are there. */
export function copyOf(given: PhysicsMassProperties): PhysicsMassProperties {
  const { mass, centerOfMass, inertia, inertiaOrientation: turn } = withoutNulls(given);
  for (const moment of inertia?.asArray() ?? [])
    inRange("a moment of inertia", moment, 0, Infinity);
  const copy: PhysicsMassProperties = {};
  if (mass !== undefined) copy.mass = inRange("mass", mass, 0, Infinity);
  if (centerOfMass) copy.centerOfMass = finite("the centre of mass", centerOfMass).clone();
  if (inertia) copy.inertia = inertia.clone();
  if (turn) copy.inertiaOrientation = finite("the inertia's orientation", turn).clone();
  return copy;
}
