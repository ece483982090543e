// Havok through its own interface, without Babylon.js around it.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import HavokPhysics, { type HP_ShapeId } from "@babylonjs/havok";
import type { Vec3 } from "../src/index.js";
import {
  type Case,
  DENSITY,
  FRICTION,
  GRAVITY,
  type Simulation,
  type Solid,
  STEP,
} from "./scenes.js";

const file = createRequire(import.meta.url).resolve("@babylonjs/havok/lib/esm/HavokPhysics.wasm");
const hk = await HavokPhysics({ wasmBinary: new Uint8Array(readFileSync(file)).buffer });

function solid(shape: Solid): HP_ShapeId {
  if (shape.type === "sphere") return hk.HP_Shape_CreateSphere([0, 0, 0], shape.radius)[1];
  if (shape.type === "cuboid") {
    const [x, y, z] = shape.halfExtents;
    return hk.HP_Shape_CreateBox([0, 0, 0], [0, 0, 0, 1], [2 * x, 2 * y, 2 * z])[1];
  }
  const make = shape.type === "capsule" ? "HP_Shape_CreateCapsule" : "HP_Shape_CreateCylinder";
  return hk[make]([0, -shape.height / 2, 0], [0, shape.height / 2, 0], shape.radius)[1];
}

export function havok({ parts, sleep }: Case): Simulation {
  const [, world] = hk.HP_World_Create();
  const [, collector] = hk.HP_QueryCollector_Create(1);
  hk.HP_World_SetGravity(world, [0, GRAVITY, 0]);
  const bodies = parts.map((part) => {
    const [shape, [, body]] = [solid(part.shape), hk.HP_Body_Create()];
    const { MINIMUM, MAXIMUM } = hk.MaterialCombine;
    hk.HP_Shape_SetMaterial(shape, [FRICTION, FRICTION, 0, MINIMUM, MAXIMUM]);
    hk.HP_Shape_SetDensity(shape, DENSITY);
    hk.HP_Body_SetShape(body, shape);
    hk.HP_Body_SetMotionType(body, part.fixed ? hk.MotionType.STATIC : hk.MotionType.DYNAMIC);
    hk.HP_Body_SetMassProperties(body, hk.HP_Shape_BuildMassProperties(shape)[1]);
    hk.HP_Body_SetQTransform(body, [part.position, part.rotation]);
    hk.HP_Body_SetAngularDamping(body, 0);
    hk.HP_World_AddBody(world, body, false);
    if (!sleep) hk.HP_Body_SetActivationControl(body, hk.ActivationControl.ALWAYS_ACTIVE);
    return { body, shape, fixed: part.fixed };
  });
  return {
    step: () => void hk.HP_World_Step(world, STEP),
    castRay(origin, [x, y, z], reach) {
      const end: Vec3 = [origin[0] + reach * x, origin[1] + reach * y, origin[2] + reach * z];
      hk.HP_World_CastRayWithCollector(world, collector, [origin, end, [~0, ~0], false, [0n]]);
      if (hk.HP_QueryCollector_GetNumHits(collector)[1] === 0) return undefined;
      return reach * hk.HP_QueryCollector_GetCastRayResult(collector, 0)[1][0];
    },
    heights: () =>
      bodies.filter((it) => !it.fixed).map((it) => hk.HP_Body_GetPosition(it.body)[1][1]),
    dispose() {
      for (const { body, shape } of bodies) {
        hk.HP_World_RemoveBody(world, body);
        hk.HP_Body_Release(body);
        hk.HP_Shape_Release(shape);
      }
      hk.HP_QueryCollector_Release(collector);
      hk.HP_World_Release(world);
    },
  };
}
