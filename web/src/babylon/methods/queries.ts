import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { IPhysicsPointProximityQuery } from "@babylonjs/core/Physics/physicsPointProximityQuery.js";
import {
  type IRaycastQuery,
  PhysicsRaycastResult,
} from "@babylonjs/core/Physics/physicsRaycastResult.js";
import type { IPhysicsShapeCastQuery } from "@babylonjs/core/Physics/physicsShapeCastQuery.js";
import type { IPhysicsShapeProximityCastQuery } from "@babylonjs/core/Physics/physicsShapeProximityCastQuery.js";
import type { ProximityCastResult } from "@babylonjs/core/Physics/proximityCastResult.js";
import type { ShapeCastResult } from "@babylonjs/core/Physics/shapeCastResult.js";

import { characterCalls } from "../character/havok-calls.js";
import { inRange } from "../check.js";
import { Pose } from "../pose.js";
import {
  describeHit,
  describeOwn,
  nearest,
  pointGaps,
  queryFilterOf,
  rayHits,
  shapeGaps,
  shapeHits,
} from "../queries.js";
import { PluginShape } from "../shape/shape.js";
import { ConstraintMethods } from "./constraints.js";

/** Rays, casts and proximity. They see the bodies as of the last tick, and every edit since. */
export abstract class QueryMethods extends ConstraintMethods {
  /** @internal Babylon's character controller looks for these two, by Havok's names. */
  readonly _hknp = {
    ...characterCalls(this.simulation),
    HP_World_AddBody: refuseHavokCall,
    HP_World_RemoveBody: refuseHavokCall,
  };
  /** @internal */
  readonly _bodies = this.simulation.instances;
  #maxHits = Infinity;

  /** Caps the hits that `raycastMulti` gives. There is no cap by default. */
  setMaxQueryCollectorHits(count: number): void {
    this.#maxHits = inRange("the number of hits", count, 1, Infinity);
  }

  getMaxQueryCollectorHits(): number {
    return this.#maxHits;
  }

  /** Fills a result or an array of them, nearest first. An empty array grows to hold all hits. */
  raycast(
    from: Vector3,
    to: Vector3,
    result: PhysicsRaycastResult | PhysicsRaycastResult[],
    query?: IRaycastQuery | null,
  ): void {
    const { world, instances, isDisposed } = this.simulation;
    const results = Array.isArray(result) ? result : [result];
    const count = Math.min(results.length || Infinity, this.#maxHits);
    const hits = isDisposed ? [] : rayHits(world, from, to, query ?? {}, count);
    while (results.length < hits.length) results.push(new PhysicsRaycastResult());
    let index = 0;
    for (const each of results) {
      const hit = hits[index++];
      each.reset(from, to);
      if (!hit) continue;
      describeHit(instances, hit, each);
      each.setHitDistance(hit.distance);
    }
  }

  /** The nearest point of any body. The distance is negative inside one. */
  pointProximity(query: IPhysicsPointProximityQuery, result: ProximityCastResult): void {
    const { world, instances, isDisposed } = this.simulation;
    result.reset();
    const hit =
      !isDisposed && nearest(query.maxDistance, (reach) => pointGaps(world, query, reach));
    if (!hit) return;
    describeHit(instances, hit, result);
    result.setHitDistance(hit.distance);
  }

  /** The nearest points of a shape, in its own frame, and of any body. */
  shapeProximity(
    query: IPhysicsShapeProximityCastQuery,
    own: ProximityCastResult,
    other: ProximityCastResult,
  ): void {
    const { world, instances, isDisposed } = this.simulation;
    for (const result of [own, other]) result.reset();
    if (isDisposed) return;
    const [pluginShape, pose] = [
      PluginShape.of(query.shape),
      new Pose(query.position, query.rotation),
    ];
    const hit = nearest(query.maxDistance, (reach) =>
      shapeGaps(world, pluginShape, pose, queryFilterOf(query), reach),
    );
    if (!hit) return;
    describeHit(instances, hit, other);
    describeOwn(hit, pose, hit.distance, own);
    for (const result of [own, other]) result.setHitDistance(hit.distance);
  }

  /** Where a moving shape first touches a body: on the shape, in its own frame, and on the body. */
  shapeCast(query: IPhysicsShapeCastQuery, own: ShapeCastResult, other: ShapeCastResult): void {
    const { world, instances, isDisposed } = this.simulation;
    const { shape, rotation, startPosition: start, endPosition: end } = query;
    for (const result of [own, other]) result.reset();
    if (isDisposed) return;
    const path = end.subtract(start);
    const [hit] = shapeHits(
      world,
      PluginShape.of(shape),
      new Pose(start, rotation),
      queryFilterOf(query),
      path,
    );
    if (!hit) return;
    const fraction = hit.distance / path.length();
    describeHit(instances, hit, other);
    describeOwn(hit, new Pose(start.add(path.scale(fraction)), rotation), 0, own);
    for (const result of [own, other]) result.setHitFraction(fraction);
  }
}

function refuseHavokCall(): never {
  throw new Error(
    "SamestepPlugin has no Havok world; to take a body out or put it back, " +
      "call plugin.setBodyEnabled(body, isEnabled)",
  );
}
