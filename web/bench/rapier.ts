// Rapier's fastest npm build: the one with SIMD, which is not deterministic across machines.
import * as R from "@dimforge/rapier3d-simd-compat";
import type { Vec3 } from "../src/index.js";
import { type Case, DENSITY, FRICTION, GRAVITY, type Simulation, type Solid } from "./scenes.js";

await R.init();

const vector = ([x, y, z]: Vec3): R.Vector => ({ x, y, z });

function collider(shape: Solid): R.ColliderDesc {
  if (shape.type === "sphere") return R.ColliderDesc.ball(shape.radius);
  if (shape.type === "cuboid") return R.ColliderDesc.cuboid(...shape.halfExtents);
  return R.ColliderDesc[shape.type](shape.height / 2, shape.radius);
}

export function rapier({ parts, sleep }: Case): Simulation {
  const world = new R.World(vector([0, GRAVITY, 0]));
  const bodies = parts.map(({ fixed, shape, position, rotation: [x, y, z, w] }) => {
    const def = fixed ? R.RigidBodyDesc.fixed() : R.RigidBodyDesc.dynamic().setCanSleep(sleep);
    const body = world.createRigidBody(def.setTranslation(...position).setRotation({ x, y, z, w }));
    world.createCollider(collider(shape).setFriction(FRICTION).setDensity(DENSITY), body);
    return body;
  });
  return {
    step: () => world.step(),
    castRay: (origin, direction, reach) =>
      world.castRayAndGetNormal(new R.Ray(vector(origin), vector(direction)), reach, true)
        ?.timeOfImpact,
    heights: () => bodies.filter((body) => body.isDynamic()).map((body) => body.translation().y),
    dispose: () => world.free(),
  };
}
