import { type BodyDef, loadEngine, type Vec3, type World } from "../../src/index.js";

export const engine = await loadEngine();

/** A world whose body 0 is the plane y = 0. */
export function floored(): World {
  const world = engine.createWorld();
  world.addBody({ kind: "fixed", colliders: [{ shape: { type: "plane" } }] });
  return world;
}

export function block(position: Vec3, halfExtents: Vec3): BodyDef {
  return { kind: "fixed", position, colliders: [{ shape: { type: "cuboid", halfExtents } }] };
}

export function ball(position: Vec3, radius = 0.5): BodyDef {
  return {
    kind: "dynamic",
    position,
    mass: 10,
    colliders: [{ shape: { type: "sphere", radius } }],
  };
}

export function run(world: World, ticks: number): void {
  for (let tick = 0; tick < ticks; tick++) world.step();
}
