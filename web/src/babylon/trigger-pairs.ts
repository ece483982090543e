// Triggers that meet triggers. Havok reports them, and the engine's sensors do not see each other.

import type { ColliderId } from "../types/definitions.js";
import type { WorldEvent } from "../types/reports.js";
import type { World } from "../world.js";
import type { BodyInstance } from "./body/instance.js";
import { Pose } from "./pose.js";
import { filterOf } from "./shape/shape.js";

export type Overlaps = Map<string, { sensor: ColliderId; visitor: ColliderId }>;

/** The overlaps that have ended and begun, as the engine's events. */
export function overlapEvents(before: Overlaps, now: Overlaps): WorldEvent[] {
  const events: WorldEvent[] = [];
  for (const [key, pair] of before) if (!now.has(key)) events.push({ type: "sensorLeft", ...pair });
  for (const [key, pair] of now)
    if (!before.has(key)) events.push({ type: "sensorEntered", ...pair });
  return events;
}

/** Each convex trigger of a body that can move asks what other triggers it reaches into. */
export function overlapsOf(world: World, instances: Iterable<BodyInstance>): Overlaps {
  const overlaps: Overlaps = new Map();
  for (const { kind, leaves, native } of instances) {
    if (kind === "fixed") continue;
    for (const [index, { shape, pose, mesh, grid, pluginShape }] of leaves.entries()) {
      const { isTrigger, membershipMask, collideMask } = pluginShape.traits;
      if (!isTrigger || mesh || grid || !native.isEnabled || native.isOutOfBounds) continue;
      const own = { body: native.id, index };
      const others = world.overlapShape(shape, Pose.of(native.exactPose).compose(pose), {
        ...filterOf(membershipMask, collideMask),
        colliders: "sensors",
        ignore: [own.body],
      });
      for (const other of others) {
        const [sensor, visitor] = other.body < own.body ? [other, own] : [own, other];
        const key = `${sensor.body} ${sensor.index}, ${visitor.body} ${visitor.index}`;
        overlaps.set(key, { sensor, visitor });
      }
    }
  }
  return overlaps;
}
