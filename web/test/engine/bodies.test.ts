import assert from "node:assert/strict";
import { test } from "node:test";
import { bodyIndex, POSE_STRIDE, PoseState } from "../../src/index.js";
import { near } from "../support/near.js";
import { ball, block, engine, floored, run } from "../support/worlds.js";

test("a body that is off keeps its pose, meets nothing, and is marked among the poses", () => {
  const world = floored();
  const shelf = world.body(world.addBody(block([0, 2, 0], [1, 0.5, 1])));
  const pooled = world.body(world.addBody({ ...ball([0, 5, 0]), enabled: false }));
  const row = (id: number) =>
    [...world.poses(0.5).subarray(bodyIndex(id) * POSE_STRIDE)].slice(0, 8);
  shelf.isEnabled = false;
  pooled.position = [0, 4, 0];
  run(world, 10);
  assert.deepEqual(row(pooled.id), [0, 4, 0, 0, 0, 0, 1, PoseState.Disabled]);
  assert.equal(row(shelf.id)[7], PoseState.Disabled);
  assert.deepEqual([pooled.isEnabled, pooled.isOutOfBounds], [false, false]);
  assert.equal(world.castRay([0, 9, 0], [0, -1, 0])?.distance, 9);
  pooled.isEnabled = true;
  assert.equal(row(pooled.id)[7], PoseState.Awake);
  run(world, 90);
  near(pooled.position[1], 0.5, 0.01);
});

test("a body that is switched off in flight is drawn where it is", () => {
  const world = floored();
  const body = world.body(world.addBody(ball([0, 50, 0])));
  run(world, 30);
  body.isEnabled = false;
  world.step();
  assert.deepEqual(body.interpolatedPose(0), body.pose);
});

test("an ignored pair passes through, until it is told otherwise", () => {
  const world = floored();
  const [shelf, id] = [
    world.addBody(block([0, 2, 0], [1, 0.5, 1])),
    world.addBody(ball([0, 4, 0])),
  ];
  world.ignorePair(id, shelf);
  assert.ok(world.isPairIgnored(shelf, id));
  run(world, 90);
  near(world.body(id).position[1], 0.5, 0.01);
  world.ignorePair(shelf, id, false);
  world.body(id).position = [0, 4, 0];
  run(world, 90);
  near(world.body(id).position[1], 3, 0.01);
});

test("a body tells its centre of mass, its bounds, a point's velocity and its own contacts", () => {
  const world = floored();
  const [resting] = [world.addBody(ball([0, 0.5, 0])), world.addBody(ball([3, 0.5, 0]))];
  const top = world.body(
    world.addBody({ ...ball([9, 5, 0]), centerOfMass: [0.25, 0, 0], angularVelocity: [0, 2, 0] }),
  );
  assert.deepEqual(top.worldCenterOfMass, [9.25, 5, 0]);
  assert.deepEqual(top.bounds, { min: [8.5, 4.5, -0.5], max: [9.5, 5.5, 0.5] });
  near(top.velocityAt([10.25, 5, 0]), [0, 0, -2], 1e-6);
  assert.equal(world.body(0).bounds, undefined);
  run(world, 5);
  const own = world.contacts().filter(({ a, b }) => a.body === resting || b.body === resting);
  assert.deepEqual([own.length, world.body(resting).contacts(), top.contacts()], [1, own, []]);
});

test("a blast strikes what is near and not left out", () => {
  const world = engine.createWorld();
  const struck = world.addBody(ball([3, 0, 0], 1));
  const covered = world.addBody(ball([-3, 0, 0], 1));
  world.addBody(ball([0, 9, 0], 1));
  assert.deepEqual(world.applyRadialImpulse([0, 0, 0], 4, 100, { ignore: [covered] }), [struck]);
  near(world.body(struck).linearVelocity, [5, 0, 0], 1e-3);
});
