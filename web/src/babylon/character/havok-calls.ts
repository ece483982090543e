// Babylon's PhysicsCharacterController goes past the plugin's interface, and calls Havok itself.
// These are the calls that it makes, in Havok's own tuples.

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { PhysicsCharacterController } from "@babylonjs/core/Physics/v2/characterController.js";

import type { BodyId } from "../../types/definitions.js";
import type { Quat, Vec3 } from "../../types/math.js";
import type { Hit } from "../../types/reports.js";
import type { World } from "../../world.js";
import { Pose } from "../pose.js";
import { shapeGaps, shapeHits } from "../queries.js";
import type { PluginShape } from "../shape/shape.js";
import type { Simulation } from "../simulation.js";
import { PluginCharacter } from "./character.js";

/** Havok's calls give a status first, which the controller does not read. */
const OK = 0;
const TWO_COPIES =
  "the character controller is from another copy of Babylon than the plugin's, and cannot roll " +
  "back; have the bundler treat samestep and @babylonjs/core alike, as in Vite's optimizeDeps";

/** A body's id, two fields that the controller does not read, a point and a normal. */
type ContactPoint = [[BodyId], null, null, Vec3, Vec3];

class Collector {
  /** Each with its distance, or its share of the path. */
  hits: [number, null, ContactPoint][] = [];

  constructor(
    readonly simulation: Simulation,
    readonly capacity: number,
  ) {}
}

type ProximityQuery = [PluginShape, Vec3, Quat, reach: number, triggers: boolean, ignore: [BodyId]];
type CastQuery = [PluginShape, Quat, from: Vec3, to: Vec3, triggers: boolean, ignore: [BodyId]];

/** Babylon never shows a controller to its plugin. But its constructor ends by keeping a collector. */
function noticeControllers(): void {
  Object.defineProperty(PhysicsCharacterController.prototype, "_castCollector", {
    configurable: true,
    set(this: PhysicsCharacterController, value: unknown) {
      Object.defineProperty(this, "_castCollector", { value, writable: true, enumerable: true });
      if (value instanceof Collector) PluginCharacter.adopt(value.simulation, this);
    },
  });
}

export function characterCalls(simulation: Simulation): object {
  const { instances } = simulation;
  noticeControllers();
  const collect = (collector: Collector, own: BodyId, hits: Hit[], unit: number) => {
    const character = instances.get(own)?.character;
    if (!character && simulation.world.standIn) throw new Error(TWO_COPIES);
    for (const { collider } of hits) character?.meet(collider.body);
    collector.hits = hits
      .filter((hit) => instances.has(hit.collider.body))
      .slice(0, collector.capacity)
      .map(({ distance, collider, exactPoint, normal }) => [
        distance / unit,
        null,
        [[collider.body], null, null, exactPoint, normal],
      ]);
  };
  const result = ({ hits }: Collector, index: number) => [OK, hits[index]];
  return {
    HP_QueryCollector_Create: (capacity: number) => [OK, new Collector(simulation, capacity)],
    HP_QueryCollector_Release: () => OK,
    HP_QueryCollector_GetNumHits: ({ hits }: Collector) => [OK, hits.length],
    HP_QueryCollector_GetShapeProximityResult: result,
    HP_QueryCollector_GetShapeCastResult: result,
    HP_World_ShapeProximityWithCollector(world: World, into: Collector, query: ProximityQuery) {
      const [pluginShape, position, rotation, reach, , ignore] = query;
      collect(
        into,
        ignore[0],
        shapeGaps(world, pluginShape, Pose.of({ position, rotation }), { ignore }, reach),
        1,
      );
    },
    HP_World_ShapeCastWithCollector(world: World, into: Collector, query: CastQuery) {
      const [pluginShape, rotation, position, to, , ignore] = query;
      const pose = Pose.of({ position, rotation });
      const path = Vector3.FromArray(to).subtract(pose.position);
      collect(
        into,
        ignore[0],
        shapeHits(world, pluginShape, pose, { ignore }, path),
        path.length(),
      );
    },
  };
}
