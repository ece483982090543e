import type { Engine } from "../src/index.js";
import type { Case, Simulation } from "./scenes.js";

export function samestep(engine: Engine, { parts, sleep }: Case): Simulation {
  const world = engine.createWorld({ sleep });
  const bodies = parts.map(({ fixed, shape, position, rotation }) =>
    world.body(
      world.addBody({
        kind: fixed ? "fixed" : "dynamic",
        position,
        rotation,
        colliders: [{ shape }],
      }),
    ),
  );
  return {
    step: () => world.step(),
    castRay: (origin, direction, maxDistance) =>
      world.castRay(origin, direction, { maxDistance })?.distance,
    heights: () => bodies.filter((body) => body.kind === "dynamic").map((body) => body.position[1]),
    dispose: () => world.dispose(),
  };
}
