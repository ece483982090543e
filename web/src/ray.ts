// Games cast thousands of rays a frame, and reading or building an object from inside WebAssembly
// costs more than the cast. So a well-formed ray crosses as bare numbers. Any other takes the way
// of all queries, which says what is wrong with it.
import type * as wasm from "../wasm/samestep.js";
import type { Vec3, Vec3Like } from "./types/math.js";
import type { CastOptions, Hit } from "./types/reports.js";

/**
 * In: the origin, the direction and the greatest distance. Out: the exact point, the rounded one,
 * the normal, the body, the collider, the triangle or -1, and the distance.
 */
const numbers = new Float64Array(13);

const number = (at: number): number => numbers[at] ?? NaN;
const vector = (at: number): Vec3 => [number(at), number(at + 1), number(at + 2)];

function putNumber(at: number, value: unknown): boolean {
  if (typeof value === "number") numbers[at] = value;
  return typeof value === "number";
}

function putVector(at: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const parts = value as Record<string, unknown>;
  const isList = "length" in parts;
  return (
    (!isList || parts.length === 3) &&
    putNumber(at, isList ? parts[0] : parts.x) &&
    putNumber(at + 1, isList ? parts[1] : parts.y) &&
    putNumber(at + 2, isList ? parts[2] : parts.z)
  );
}

/** Whether options hold anything but a distance. */
function hasFilter(options: unknown): boolean {
  if (options === undefined) return false;
  if (options === null || Object.getPrototypeOf(options) !== Object.prototype) return true;
  return Object.getOwnPropertyNames(options).some((key) => key !== "maxDistance");
}

/** @internal */
export function castRay(
  world: wasm.World,
  origin: Vec3Like,
  direction: Vec3Like,
  options: CastOptions | undefined,
): Hit | undefined {
  const reach = options?.maxDistance ?? Infinity;
  if (!(putVector(0, origin) && putVector(3, direction) && putNumber(6, reach))) {
    return world.cast_ray(origin, direction, options, false) as Hit | undefined;
  }
  if (!world.cast_bare_ray(numbers, hasFilter(options) ? options : undefined)) return undefined;
  const hit: Hit = {
    collider: { body: number(9), index: number(10) },
    distance: number(12),
    point: vector(3),
    exactPoint: vector(0),
    normal: vector(6),
  };
  if (number(11) >= 0) hit.triangle = number(11);
  return hit;
}
