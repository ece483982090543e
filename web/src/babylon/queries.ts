// Rays, casts and proximity, where Havok's answers differ from the engine's own.

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { CastingResult } from "@babylonjs/core/Physics/castingResult.js";
import type { IPhysicsPointProximityQuery } from "@babylonjs/core/Physics/physicsPointProximityQuery.js";
import type { IRaycastQuery } from "@babylonjs/core/Physics/physicsRaycastResult.js";

import type { BodyId } from "../types/definitions.js";
import type { Hit, QueryFilter } from "../types/reports.js";
import type { World } from "../world.js";
import { type BareHit, castRay } from "./bare.js";
import { type BodyInstance, instanceAt, instancesOf } from "./body/instance.js";
import { finite, inRange } from "./check.js";
import type { Pose } from "./pose.js";
import { givenTriangle } from "./shape/mesh.js";
import { filterOf, type Leaf, type PluginShape } from "./shape/shape.js";

/** In metres. A ray that starts no deeper than this starts on the surface. */
const SKIN = 1e-4;
/** In metres. No two points of a world lie further apart. */
const FURTHEST = 4e7;
/** The engine asks with shapes, so a ball stands in for a point, and its radius is added back. */
const POINT = { type: "sphere", radius: 0.01 } as const;
/** In metres. Where the search for the nearest body starts: about the size of a typical one. */
const FIRST_REACH = 0.5;

const [rayPath, hitNormal, hitPoint] = [new Vector3(), new Vector3(), new Vector3()];

/** A hit by one child shape of the shape that asked. */
export interface ShapeHit extends Hit {
  own: Leaf;
}

/** Which bodies and triggers a query sees. */
export function queryFilterOf({ ignoreBody, shouldHitTriggers }: IRaycastQuery): QueryFilter {
  const instances = ignoreBody && !ignoreBody.isDisposed ? instancesOf(ignoreBody) : [];
  const ignore = instances.map((instance) => instance.native.id);
  return { ignore, colliders: shouldHitTriggers ? "all" : "solids" };
}

/** Up to `count` hits, nearest first. A ray passes out of what it starts in. */
export function rayHits(
  world: World,
  from: Vector3,
  to: Vector3,
  query: IRaycastQuery,
  count: number,
): BareHit[] {
  const path = to.subtractToRef(from, rayPath);
  const maxDistance = path.length();
  if (!Number.isFinite(maxDistance)) {
    finite("the ray's start", from);
    finite("the ray's end", to);
  }
  if (maxDistance === 0) return [];
  const { ignoreBody, membership, collideWith } = query;
  if (count === 1 && !ignoreBody?.numInstances) {
    const ignored = ignoreBody?.isDisposed === false ? instanceAt(ignoreBody).native.id : undefined;
    const hit = castRay(world, from, path, maxDistance, query, ignored);
    if (!hit || hit.distance > 0) return hit ? [hit] : [];
  }
  const filter = { ...queryFilterOf(query), ...filterOf(membership, collideWith) };
  const options = { ...filter, maxDistance };
  let hits = world.castRayAll(from, path, options);
  if (hits[0]?.distance === 0) {
    const behind = from.subtract(path.scale(SKIN / maxDistance));
    hits = world
      .castRayAll(behind, path, { ...filter, maxDistance: maxDistance + SKIN })
      .filter((hit) => hit.distance > 0)
      .map((hit) => ({ ...hit, distance: Math.max(hit.distance - SKIN, 0) }));
  }
  return hits.slice(0, count);
}

export function pointGaps(world: World, query: IPhysicsPointProximityQuery, reach: number): Hit[] {
  const { membership, collideWith } =
    (query.collisionFilter as IRaycastQuery | null | undefined) ?? {};
  const options = {
    ...queryFilterOf(query),
    ...filterOf(membership, collideWith),
    maxDistance: reach,
  };
  return world
    .nearby(POINT, { position: query.position }, options)
    .map((hit) => ({ ...hit, distance: hit.distance + POINT.radius }))
    .filter((hit) => hit.distance <= reach);
}

/** Asks with each child shape, under its own filter. The nearest hit comes first. */
function queryChildShapes(
  pluginShape: PluginShape,
  pose: Pose,
  baseFilter: QueryFilter,
  ask: (own: Leaf, pose: Pose, filter: QueryFilter) => Hit[],
): ShapeHit[] {
  const hits = pluginShape.convexLeaves().flatMap((own) => {
    const filter = {
      ...baseFilter,
      ...filterOf(own.pluginShape.traits.membershipMask, own.pluginShape.traits.collideMask),
    };
    return ask(own, pose.compose(own.pose), filter).map((hit) => ({ ...hit, own }));
  });
  return hits.sort((a, b) => a.distance - b.distance);
}

export function shapeGaps(
  world: World,
  pluginShape: PluginShape,
  pose: Pose,
  baseFilter: QueryFilter,
  reach: number,
) {
  return queryChildShapes(pluginShape, pose, baseFilter, ({ shape }, at, filter) =>
    world.nearby(shape, at, { ...filter, maxDistance: reach }),
  );
}

/** What a shape starts in stops it only if it moves further in. */
export function shapeHits(
  world: World,
  pluginShape: PluginShape,
  pose: Pose,
  baseFilter: QueryFilter,
  path: Vector3,
) {
  const maxDistance = finite("the cast's path", path).length();
  if (maxDistance === 0) return [];
  return queryChildShapes(pluginShape, pose, baseFilter, ({ shape }, at, filter) => {
    const hits = world.castShapeAll(shape, at, path, { ...filter, maxDistance });
    if (hits[0]?.distance !== 0) return hits;
    const blocking = world
      .nearby(shape, at, { ...filter, maxDistance: SKIN })
      .filter((hit) => Vector3.FromArray(hit.normal).dot(path) < 0)
      .map((hit) => ({ ...hit, distance: 0 }));
    return [...blocking, ...hits.filter((hit) => hit.distance > 0)];
  });
}

/** The first hit within a reach that grows, because a long one takes in many triangles. */
export function nearest<T>(maxDistance: number, within: (reach: number) => T[]): T | undefined {
  const limit = Math.min(inRange("maxDistance", maxDistance, 0, Infinity), FURTHEST);
  for (let reach = FIRST_REACH; ; reach *= 2) {
    const [hit] = within(Math.min(reach, limit));
    if (hit || reach >= limit) return hit;
  }
}

/** Fills in what was hit. */
export function describeHit(
  instances: ReadonlyMap<BodyId, BodyInstance>,
  hit: BareHit,
  result: CastingResult,
) {
  const instance = instances.get(hit.collider.body);
  const leaf = instance?.leaves[hit.collider.index];
  const triangle =
    leaf && hit.triangle !== undefined ? givenTriangle(leaf, hit.triangle) : undefined;
  result.setHitData(hitNormal.fromArray(hit.normal), hitPoint.fromArray(hit.exactPoint), triangle);
  result.body = instance?.body;
  result.bodyIndex = instance?.index;
  result.shape = leaf?.pluginShape.shape;
}

/** Fills in the point on the shape that asked, in its own frame, when it lies `gap` from the hit. */
export function describeOwn(hit: ShapeHit, pose: Pose, gap: number, result: CastingResult) {
  const [normal, back] = [Vector3.FromArray(hit.normal), pose.rotation.conjugate()];
  const point = Vector3.FromArray(hit.exactPoint).add(normal.scale(gap)).subtract(pose.position);
  result.setHitData(
    normal.negate().applyRotationQuaternion(back),
    point.applyRotationQuaternion(back),
  );
  result.shape = hit.own.pluginShape.shape;
}
