import {
  type PhysicsMaterial,
  PhysicsMaterialCombineMode as Mode,
} from "@babylonjs/core/Physics/v2/physicsMaterial.js";

import { choice, inRange, notNegative, withoutNulls } from "../check.js";

export type Material = Required<PhysicsMaterial>;

/** The engine's highest coefficient. */
export const MAX_FRICTION = 1e6;
/** In kg/m³. It is Havok's default, and that of water. */
export const DEFAULT_DENSITY = 1000;
/** Havok's coefficient, for a material that gives none. */
const DEFAULT_FRICTION = 0.5;

/** Havok's, for a shape that was never given a material. It yields to any other's rules. */
export const DEFAULT_MATERIAL: Material = {
  friction: DEFAULT_FRICTION,
  staticFriction: DEFAULT_FRICTION,
  restitution: 0,
  frictionCombine: Mode.GEOMETRIC_MEAN,
  restitutionCombine: Mode.GEOMETRIC_MEAN,
};

/** Checks a material, and fills it in as HavokPlugin does. */
export function completed(given: PhysicsMaterial): Material {
  const material = withoutNulls(given);
  const { friction = DEFAULT_FRICTION, staticFriction = friction, restitution = 0 } = material;
  const { frictionCombine = Mode.MINIMUM, restitutionCombine = Mode.MAXIMUM } = material;
  return {
    friction: inRange("friction", friction, 0, Infinity),
    staticFriction: inRange("static friction", staticFriction, 0, Infinity),
    restitution: notNegative("restitution", restitution),
    frictionCombine: choice("frictionCombine", frictionCombine, Mode.MULTIPLY),
    restitutionCombine: choice("restitutionCombine", restitutionCombine, Mode.MULTIPLY),
  };
}
