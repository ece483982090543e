// One description of each scene, for every engine.
import type { Engine, Quat, Vec3 } from "../src/index.js";

export type Solid =
  | { type: "sphere"; radius: number }
  | { type: "cuboid"; halfExtents: Vec3 }
  | { type: "capsule" | "cylinder"; radius: number; height: number };

export interface Part {
  fixed: boolean;
  shape: Solid;
  position: Vec3;
  rotation: Quat;
}

export interface Case {
  parts: Part[];
  sleep: boolean;
  /** The first timed tick, and the one after the last. */
  ticks: [number, number];
}

/** A scene in one engine. */
export interface Simulation {
  step(): void;
  /** The distance to the first hit along a unit direction. */
  castRay(origin: Vec3, direction: Vec3, reach: number): number | undefined;
  /** Of each dynamic body. */
  heights(): number[];
  dispose(): void;
}

export const FRICTION = 0.6;
export const DENSITY = 1000;
export const GRAVITY = -9.81;
export const STEP = 1 / 60;

/** Seeded numbers from -1 to 1, by Park and Miller's generator. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x40000000 - 1;
  };
}

function slab(position: Vec3, halfExtents: Vec3): Part {
  return { fixed: true, shape: { type: "cuboid", halfExtents }, position, rotation: [0, 0, 0, 1] };
}

const GROUND = slab([0, -1, 0], [200, 1, 200]);

/** A built-in scene at its first tick. A slab stands for its plane, which Havok lacks. */
function builtIn(engine: Engine, name: "pyramid" | "pile"): Part[] {
  const { world } = engine.createScene(name);
  return world.bodyIds().flatMap((id) => {
    const { kind, colliders, position, rotation } = world.body(id);
    return colliders.map((collider): Part => {
      const shape = collider.shape.geometry;
      if (shape.type === "plane") return GROUND;
      const [x, y, z] = engine.quat.rotate(rotation, collider.position);
      return {
        fixed: kind === "fixed",
        shape: shape as Solid,
        position: [position[0] + x, position[1] + y, position[2] + z],
        rotation: engine.quat.multiply(rotation, collider.rotation),
      };
    });
  });
}

function barrels(engine: Engine): Part[] {
  const random = seeded(2);
  const walls = [-4.5, 4.5].flatMap((out) => [
    slab([out, 4, 0], [0.5, 4, 4]),
    slab([0, 4, out], [4, 4, 0.5]),
  ]);
  const place = (cell: number): number => 1.05 * Math.floor(cell) + 0.05 * random();
  const barrel = (_: unknown, at: number): Part => ({
    fixed: false,
    shape: { type: "cylinder", radius: 0.35, height: 0.6 },
    position: [place((at % 7) - 3), 1 + place(at / 49), place(((at / 7) % 7) - 3)],
    rotation: engine.quat.fromAxisAngle([random(), random(), random()], Math.PI * random()),
  });
  return [GROUND, ...walls, ...Array.from({ length: 200 }, barrel)];
}

export function cases(engine: Engine): Record<"pyramid" | "pile" | "barrels", Case> {
  return {
    pyramid: { parts: builtIn(engine, "pyramid"), sleep: false, ticks: [60, 300] },
    pile: { parts: builtIn(engine, "pile"), sleep: false, ticks: [240, 360] },
    barrels: { parts: barrels(engine), sleep: true, ticks: [0, 180] },
  };
}
