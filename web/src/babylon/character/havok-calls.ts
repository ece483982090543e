// Babylon's PhysicsCharacterController goes past the plugin's interface, and calls Havok itself.
// These are the calls that it makes, in Havok's own tuples.

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import type { BodyId } from "../types/definitions.js";
import type { Quat, Vec3 } from "../types/math.js";
import type { Hit } from "../types/reports.js";
import type { World } from "../world.js";
import type { BodyInstance } from "./body/instance.js";
import { Pose } from "./pose.js";
import { shapeGaps, shapeHits } from "./queries.js";
import type { PluginShape } from "./shape/shape.js";

/** Havok's calls give a status first, which the controller does not read. */
const OK = 0;

/** A body's id, two fields that the controller does not read, a point and a normal. */
type ContactPoint = [[BodyId], null, null, Vec3, Vec3];

interface Collector {
  capacity: number;
  /** Each with its distance, or its share of the path. */
  hits: [number, null, ContactPoint][];
}

type ProximityQuery = [PluginShape, Vec3, Quat, reach: number, triggers: boolean, ignore: [BodyId]];
type CastQuery = [PluginShape, Quat, from: Vec3, to: Vec3, triggers: boolean, ignore: [BodyId]];

export function characterCalls(instances: ReadonlyMap<BodyId, BodyInstance>): object {
  const collect = (collector: Collector, hits: Hit[], unit: number) => {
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
    HP_QueryCollector_Create: (capacity: number) => [OK, { capacity, hits: [] }],
    HP_QueryCollector_Release: () => OK,
    HP_QueryCollector_GetNumHits: ({ hits }: Collector) => [OK, hits.length],
    HP_QueryCollector_GetShapeProximityResult: result,
    HP_QueryCollector_GetShapeCastResult: result,
    HP_World_ShapeProximityWithCollector(world: World, into: Collector, query: ProximityQuery) {
      const [pluginShape, position, rotation, reach, , ignore] = query;
      collect(
        into,
        shapeGaps(world, pluginShape, Pose.of({ position, rotation }), { ignore }, reach),
        1,
      );
    },
    HP_World_ShapeCastWithCollector(world: World, into: Collector, query: CastQuery) {
      const [pluginShape, rotation, position, to, , ignore] = query;
      const pose = Pose.of({ position, rotation });
      const path = Vector3.FromArray(to).subtract(pose.position);
      collect(into, shapeHits(world, pluginShape, pose, { ignore }, path), path.length());
    },
  };
}
