// What the playable levels are made of. Lengths are in metres.

import type { BodyDef, ColliderDef, Vec3 } from "../../src/index.js";

export function box([x, y, z]: Vec3, position?: Vec3): ColliderDef {
  return { shape: { type: "cuboid", halfExtents: [x / 2, y / 2, z / 2] }, position };
}

/** A fixed block, placed by the middle of its underside. */
export function block(name: string, position: Vec3, size: Vec3): BodyDef {
  return { kind: "fixed", name, position, colliders: [box(size, [0, size[1] / 2, 0])] };
}

/** A fixed wedge that rises towards −z, placed by the middle of its low edge. */
export function ramp(name: string, position: Vec3, [width, height, length]: Vec3): BodyDef {
  const side = (x: number) => [x, 0, 0, x, 0, -length, x, height, -length];
  const vertices = [...side(-width / 2), ...side(width / 2)];
  return { kind: "fixed", name, position, colliders: [{ shape: { type: "hull", vertices } }] };
}

/** A triangle of loose crates across x, placed by the middle of its underside. */
export function crates([x, y, z]: Vec3, rows: number, side: number, mass: number): BodyDef[] {
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: rows - row }, (_, place): BodyDef => {
      const across = 1.05 * side * (place - (rows - row - 1) / 2);
      const position: Vec3 = [x + across, y + side * (row + 0.5), z];
      return {
        kind: "dynamic",
        name: "crate",
        position,
        mass,
        colliders: [box([side, side, side])],
      };
    }),
  ).flat();
}

/** Rises smoothly from 0 to 1, and stays there outside that range. */
export function ease(share: number): number {
  const t = Math.min(Math.max(share, 0), 1);
  return t * t * (3 - 2 * t);
}
