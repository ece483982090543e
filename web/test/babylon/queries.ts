import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { both, near, ours, STATIC, turn, v } from "./stage.js";

both("a ray reports what it hit, where and how far", (stage) => {
  const body = stage.body(STATIC, v(5), stage.ball(1));
  stage.frames(1);
  const hit = stage.physics.raycast(v(0, 0.6), v(10, 0.6));
  assert.ok(hit.hasHit && hit.body === body);
  near(hit.hitPointWorld, v(4.2, 0.6), 1e-3);
  near(hit.hitNormalWorld, v(-0.8, 0.6), 1e-3);
  near(hit.hitDistance, 4.2, 1e-3);
  stage.physics.raycastToRef(v(), v(3.9), hit);
  assert.deepEqual([hit.hasHit, hit.body], [false, undefined]);
  assert.ok(!stage.physics.raycast(v(), v()).hasHit);
});

both("a ray passes out of the shape that it starts in", (stage) => {
  const floor = stage.floor();
  stage.body(STATIC, v(0, 2));
  stage.frames(1);
  assert.equal(stage.physics.raycast(v(0, 2), v(0, -2)).body, floor);
});

both("a ray heeds masks, triggers and the body to ignore", (stage) => {
  const [trigger, upper, lower] = [stage.box(), stage.box(), stage.box()];
  trigger.isTrigger = true;
  [upper.filterMembershipMask, lower.filterMembershipMask] = [1, 2];
  upper.filterCollideMask = 4;
  stage.body(STATIC, v(0, 4), trigger);
  const ignoreBody = stage.body(STATIC, v(0, 2), upper);
  stage.body(STATIC, v(), lower);
  stage.frames(1);
  const queries = [{ shouldHitTriggers: true }, {}, { collideWith: 2 }, { membership: 8 }];
  const found = [...queries, { ignoreBody }].map((query) => stage.probe(0, 0, query).hitPoint.y);
  assert.deepEqual(
    found.map((y) => Math.round(2 * y)),
    [9, 5, 1, 1, 1],
  );
});

both("a ray finds many bodies, nearest first", (stage) => {
  if (stage.plugin instanceof B.HavokPlugin) stage.plugin.setMaxQueryCollectorHits(8);
  for (const x of [6, 2, 4]) stage.body(STATIC, v(x));
  stage.frames(1);
  const distances = (hits: B.PhysicsRaycastResult[]) =>
    hits.map((hit) => Math.round(2 * hit.hitDistance));
  assert.deepEqual(distances(stage.physics.raycastMulti(v(), v(10))), [3, 7, 11]);
  const two = [new B.PhysicsRaycastResult(), new B.PhysicsRaycastResult()];
  stage.plugin.raycast(v(), v(10), two);
  assert.deepEqual(distances(two), [3, 7]);
});

ours("a ray names the mesh's own triangle", (stage) => {
  // The triangles at a sphere's poles have no area, and the engine drops them.
  const ball = B.CreateSphere("", { diameter: 8, segments: 6 }, stage.scene);
  const { shape } = new B.PhysicsAggregate(ball, B.PhysicsShapeType.MESH);
  for (const [x, z] of [
    [1.3, 2.1],
    [-3.2, 0.6],
    [0.1, -0.2],
  ] as const) {
    const picked = ball.intersects(new B.Ray(v(x, 5, z), v(0, -1)));
    assert.equal(stage.probe(x, z).triangleIndex, picked.faceId);
    assert.ok(stage.probe(x, z).shape === shape);
  }
});

both("a cast shape reports the touch on both shapes", (stage) => {
  const floor = stage.floor();
  stage.frames(1);
  const [own, other] = [new B.ShapeCastResult(), new B.ShapeCastResult()];
  const path = { startPosition: v(1, 5), endPosition: v(1, -5), shouldHitTriggers: false };
  const rotation = turn(v(0, 0, 1), Math.PI / 2);
  stage.plugin.shapeCast({ shape: stage.ball(), rotation, ...path }, own, other);
  assert.equal(other.body, floor);
  near(other.hitFraction, 0.45, 1e-3);
  near(other.hitPoint, v(1), 0.005);
  near(other.hitNormal, v(0, 1), 1e-3);
  near(own.hitPoint, v(-0.5), 0.005);
  near(own.hitNormal, v(-1), 1e-3);
});

ours("a ray sees a body before any step", (stage) => {
  const floor = stage.floor();
  assert.equal(stage.probe(0, 0).body, floor);
});

both("a ray hits the surface that it starts on", (stage) => {
  stage.floor();
  stage.frames(1);
  assert.ok(stage.physics.raycast(v(), v(0, -1)).hasHit);
});

both("a cast shape may leave what it starts in, but not go deeper", (stage) => {
  stage.floor();
  stage.frames(1);
  const [own, other] = [new B.ShapeCastResult(), new B.ShapeCastResult()];
  const query = { shape: stage.ball(), rotation: turn(v(1), 0), shouldHitTriggers: false };
  stage.plugin.shapeCast({ ...query, startPosition: v(0, 0.2), endPosition: v(1, 3) }, own, other);
  assert.ok(!other.hasHit);
  stage.plugin.shapeCast({ ...query, startPosition: v(0, 0.2), endPosition: v(1, -3) }, own, other);
  near(other.hitFraction, 0, 0);
  near(other.hitNormal, v(0, 1), 1e-3);
});

both("proximity gives the nearest points, and the depth of an overlap", (stage) => {
  const floor = stage.floor();
  stage.frames(1);
  const [own, other] = [new B.ProximityCastResult(), new B.ProximityCastResult()];
  const ball = { shape: stage.ball(), rotation: turn(v(0, 0, 1), Math.PI / 2) };
  const queryAt = (y: number) => ({
    position: v(1, y, 2),
    maxDistance: 5,
    collisionFilter: {},
    shouldHitTriggers: false,
  });
  for (const y of [4, 0.2, -0.2]) {
    stage.plugin.pointProximity(queryAt(y), other);
    near(other.hitDistance, y, 1e-4);
    near(other.hitPoint, v(1, 0, 2), 1e-4);
    stage.plugin.shapeProximity({ ...queryAt(y), ...ball }, own, other);
    near(other.hitDistance, y - 0.5, 1e-4);
    near(other.hitNormal, v(0, 1), 1e-4);
    near(own.hitPoint, v(-0.5), 1e-4);
    assert.ok(other.body === floor);
  }
  for (const query of [queryAt(5.005), { ...queryAt(1), ignoreBody: floor }]) {
    stage.plugin.pointProximity(query, other);
    assert.ok(!other.hasHit);
  }
});
