import type { Engine } from "../../engine.js";
import type { Shape } from "../../shape.js";
import type { ShapeDef } from "../../types/definitions.js";
import { createShape } from "../bare.js";

/** How many of the hulls, meshes and height fields that were last asked for are remembered. */
const RECENT = 16;

interface Made {
  def: ShapeDef;
  shape: Shape;
}

/**
 * Makes the engine's shapes. Babylon builds one for each aggregate, but a scene has many that are
 * equal. They share one here, and with it all that is worked out for it: its mass, and its hulls.
 */
export class ShapeMaker {
  /** The newest is first. */
  readonly #costly: Made[] = [];
  /** Only the last, since a longer search would cost more than a new one. */
  readonly #cheap: Made[] = [];

  constructor(readonly engine: Engine) {}

  /** @param def It must never be changed. */
  make(def: ShapeDef): Shape {
    const isCostly = "vertices" in def || "heights" in def;
    const recent = isCostly ? this.#costly : this.#cheap;
    const place = recent.findIndex((known) => isEqual(known.def, def));
    const [known] = place < 0 ? [] : recent.splice(place, 1);
    const entry = known ?? { def, shape: createShape(this.engine, def) };
    if (recent.unshift(entry) > (isCostly ? RECENT : 1)) recent.pop();
    return entry.shape;
  }
}

/** Equal in every bit. Definitions of one type have the same fields. */
function isEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object") return Object.is(a, b);
  if (Array.isArray(a) || ArrayBuffer.isView(a)) {
    const [first, second] = [a as number[], b as number[]];
    return first.length === second.length && first.every((it, at) => Object.is(it, second[at]));
  }
  const [first, second] = [a as Record<string, unknown>, b as Record<string, unknown>];
  for (const key in first) if (!isEqual(first[key], second[key])) return false;
  return true;
}
