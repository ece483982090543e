// Mass properties as Havok has them: inertia is per kilogram, and each given value replaces its own.

import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsMassProperties } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { Body } from "../../body.js";
import type { Engine } from "../../engine.js";
import type { ColliderDef, MassDef } from "../../types/definitions.js";
import type { World } from "../../world.js";
import { finite, inRange, notNegative, withoutNulls } from "../check.js";
import { massProxyOf } from "../shape/mesh.js";
import type { Leaf, PluginShape } from "../shape/shape.js";

export type Mass = Required<PhysicsMassProperties>;

/** Finds shapes' mass properties in a world of its own, so that asking changes no checksum. */
export class MassCalculator {
  readonly #engine: Engine;
  readonly #world: World;
  readonly #body: Body;
  /** That of the colliders which the body has now. */
  #lastMass: Mass | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#world = engine.createWorld();
    this.#body = this.#world.body(this.#world.addBody({ kind: "dynamic" }));
  }

  compute(pluginShape: PluginShape | undefined): Mass {
    const colliders = (pluginShape?.leaves() ?? []).map((leaf) => this.#colliderOf(leaf));
    this.#lastMass = undefined;
    this.#body.colliders = colliders;
    return this.#weigh(colliders.length === 0);
  }

  /** Likewise, for a container that has gained a last child since it had the mass `before`. */
  extend(container: PluginShape, before: Mass | undefined): Mass {
    const added = container.lastLeaves();
    if (!before || before !== this.#lastMass || added.length === 0) return this.compute(container);
    this.#lastMass = undefined;
    for (const leaf of added) this.#body.addCollider(this.#colliderOf(leaf));
    return this.#weigh(false);
  }

  #colliderOf(leaf: Leaf): ColliderDef {
    const { shape, pose } = massProxyOf(this.#engine, leaf);
    const { position, rotation } = pose;
    return { shape, position, rotation, density: leaf.pluginShape.density };
  }

  #weigh(isEmpty: boolean): Mass {
    const { mass, centerOfMass, inertia, inertiaRotation } = this.#body.massProperties;
    return (this.#lastMass = {
      mass,
      centerOfMass: Vector3.FromArray(centerOfMass),
      inertia: isEmpty ? Vector3.One() : Vector3.FromArray(inertia).scale(1 / mass),
      inertiaOrientation: Quaternion.FromArray(inertiaRotation),
    });
  }

  dispose(): void {
    this.#world.dispose();
  }
}

/** A checked copy of the values that are there. */
export function copyOf(given: PhysicsMassProperties): PhysicsMassProperties {
  const { mass, centerOfMass, inertia, inertiaOrientation: turn } = withoutNulls(given);
  for (const moment of inertia?.asArray() ?? []) notNegative("a moment of inertia", moment);
  return {
    ...(mass !== undefined && { mass: inRange("mass", mass, 0, Infinity) }),
    ...(centerOfMass && { centerOfMass: finite("the centre of mass", centerOfMass).clone() }),
    ...(inertia && { inertia: inertia.clone() }),
    ...(turn && { inertiaOrientation: finite("the inertia's orientation", turn).clone() }),
  };
}

export function massDefOf({ mass, centerOfMass, inertia, inertiaOrientation }: Mass): MassDef {
  return { mass, centerOfMass, inertia: inertia.scale(mass), inertiaRotation: inertiaOrientation };
}
