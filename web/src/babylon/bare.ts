// The calls that a scene makes by the thousand. They cross to the engine as bare numbers, in the
// order of crates/samestep-wasm/src/world/plugin.rs.

import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import * as wasm from "../../wasm/samestep.js";
import type { Engine } from "../engine.js";
import { nativeOf } from "../handle.js";
import { Shape } from "../shape.js";
import type { BodyId, BodyKind, ShapeDef } from "../types/definitions.js";
import type { Vec3 } from "../types/math.js";
import type { Hit } from "../types/reports.js";
import type { World } from "../world.js";
import { nativeWorld } from "../world-view.js";
import type { Mass } from "./body/mass.js";
import type { Pose } from "./pose.js";
import { DEFAULT_DENSITY, MAX_FRICTION } from "./shape/material.js";
import type { Leaf } from "./shape/shape.js";

const KINDS: BodyKind[] = ["fixed", "kinematic", "dynamic"];
/** The engine's ranges, in kg and kg m². */
const MASSES = [1e-9, 1e15] as const;
const MOMENTS = [1e-15, 1e22] as const;

/** The numbers in a row of {@link readPoses}: position, rotation, and 1 if the body is awake. */
export const ROW = 8;

const numbers = new Float64Array(16);
let colliders: wasm.Colliders | undefined;

const at = (index: number): number => numbers[index] ?? NaN;

function put(index: number, { x, y, z }: Vector3 | Quaternion): void {
  numbers[index] = x;
  numbers[index + 1] = y;
  numbers[index + 2] = z;
}

function putRotation(index: number, rotation: Quaternion): void {
  put(index, rotation);
  numbers[index + 3] = rotation.w;
}

function putPose({ position, rotation }: Pose): void {
  put(0, position);
  putRotation(3, rotation);
}

export function createShape(engine: Engine, def: ShapeDef): Shape {
  switch (def.type) {
    case "cuboid":
      return new Shape(wasm.Shape.bare_cuboid(...(def.halfExtents as Vec3)));
    case "sphere":
      return new Shape(wasm.Shape.bare_sphere(def.radius));
    case "capsule":
    case "cylinder":
      return new Shape(wasm.Shape[`bare_${def.type}`](def.radius, def.height));
    default:
      return engine.createShape(def);
  }
}

export function addBody(world: World, kind: BodyKind, pose: Pose, angularDamping: number): BodyId {
  const native = nativeWorld(world);
  putPose(pose);
  numbers[7] = angularDamping;
  return native.add_bare_body(KINDS.indexOf(kind), numbers);
}

/** @param toWeigh Whether they get their densities, and triggers weigh as solids do in Havok. */
export function setColliders(world: World, id: BodyId, leaves: Leaf[], toWeigh = false): void {
  const native = nativeWorld(world);
  colliders ??= wasm.Colliders.create();
  for (const { shape, pose, pluginShape } of leaves) {
    const { membershipMask, collideMask, material, density, isTrigger } = pluginShape.traits;
    putPose(pose);
    numbers[7] = membershipMask >>> 0;
    numbers[8] = collideMask >>> 0;
    numbers[9] = Math.min(material.staticFriction, MAX_FRICTION);
    numbers[10] = Math.min(material.friction, MAX_FRICTION);
    numbers[11] = Math.min(material.restitution, 1);
    numbers[12] = material.frictionCombine;
    numbers[13] = material.restitutionCombine;
    numbers[14] = toWeigh ? density : DEFAULT_DENSITY;
    numbers[15] = Number(isTrigger && !toWeigh);
    colliders.add(nativeOf(shape, wasm.Shape, "shape"), numbers);
  }
  colliders.give(native, id);
}

/** It leaves 0 as it is. */
function within([least, most]: readonly [number, number], value: number): number {
  return value === 0 ? 0 : Math.min(Math.max(value, least), most);
}

/** @param mass With its inertia per kilogram. What is beyond the engine's range gets its nearest end. */
export function setMass(world: World, id: BodyId, mass: Mass): void {
  const native = nativeWorld(world);
  const kilograms = (numbers[0] = within(MASSES, mass.mass));
  put(1, mass.centerOfMass);
  put(4, mass.inertia);
  for (let index = 4; index < 7; index++) {
    // To the engine an inertia of 0 is one that nothing turns.
    numbers[index] = at(index) === Infinity ? 0 : within(MOMENTS, kilograms * at(index));
  }
  putRotation(7, mass.inertiaOrientation);
  native.set_bare_mass(id, numbers);
}

/** With the inertia per kilogram. */
export function readMass(world: World, id: BodyId): Mass {
  nativeWorld(world).bare_mass(id, numbers);
  return {
    mass: at(0),
    centerOfMass: Vector3.FromArray(numbers, 1),
    inertia: Vector3.FromArray(numbers, 4).scaleInPlace(1 / at(0)),
    inertiaOrientation: Quaternion.FromArray(numbers, 8),
  };
}

export function awakeIds(world: World): Float64Array {
  return nativeWorld(world).awake_ids();
}

/** A {@link ROW} for each id, as of the last tick or where a match draws it. */
export function readPoses(world: World, ids: Float64Array, asDrawn = false): Float64Array {
  return nativeWorld(world).bare_poses(ids, asDrawn);
}

/** What a ray sees. */
export interface Sight {
  shouldHitTriggers?: boolean | null;
  membership?: number | null;
  collideWith?: number | null;
}

export type BareHit = Omit<Hit, "point">;

/** The first hit on the way along `path`, which is `length` long. */
export function castRay(
  world: World,
  from: Vector3,
  path: Vector3,
  length: number,
  { shouldHitTriggers, membership, collideWith }: Sight,
  ignored: BodyId = -1,
): BareHit | undefined {
  const native = nativeWorld(world);
  put(0, from);
  put(3, path);
  numbers[6] = length;
  numbers[7] = shouldHitTriggers ? 1 : 0;
  numbers[8] = (membership ?? ~0) >>> 0;
  numbers[9] = (collideWith ?? ~0) >>> 0;
  numbers[10] = ignored;
  if (!native.cast_filtered_ray(numbers)) return undefined;
  return {
    exactPoint: [at(0), at(1), at(2)],
    normal: [at(3), at(4), at(5)],
    collider: { body: at(6), index: at(7) },
    triangle: at(8) < 0 ? undefined : at(8),
    distance: at(9),
  };
}
