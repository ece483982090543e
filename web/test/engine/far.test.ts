import assert from "node:assert/strict";
import { test } from "node:test";
import { bodyIndex, loadEngine, POSE_STRIDE, type Vec3 } from "../../src/index.js";
import { near } from "../support/near.js";

const engine = await loadEngine();
const sphere = { type: "sphere", radius: 0.05 } as const;
const colliders = [{ shape: sphere }];
/** A 32-bit float is 8 mm coarse at the first, and 1 m at the second. */
const [X, Z] = [100_000.003, -9_999_000.3];
const at = (x = 0, y = 0): Vec3 => [X + x, y, Z];
const wideWorld = () => engine.createWorld({ bounds: 1e7 });

test("a position goes in exactly, and comes out exact or rounded", () => {
  const world = wideWorld();
  const body = world.body(world.addBody({ kind: "kinematic", position: at() }));
  assert.deepEqual(body.position, at().map(Math.fround));
  assert.deepEqual(body.pose.position, body.position);
  body.rotation = [0, 1, 0, 0];
  body.pose = { rotation: [1, 0, 0, 0] };
  body.driveTo({ rotation: [0, 0, 0, 1] });
  world.step();
  assert.deepEqual(body.exactPose, { position: at(), rotation: [0, 0, 0, 1] });
  body.position = { x: X + 1e-6, y: 0, z: Z };
  assert.deepEqual(engine.loadWorld(world.save()).body(body.id).exactPosition, at(1e-6));
  assert.throws(() => (body.exactPosition = [10_000_000.25, 0, 0]), /10000000\.25/);
  assert.throws(() => engine.createWorld({ bounds: 2e7 }), /bounds/);
});

test("a far body is drawn between ticks that are a millimetre apart", () => {
  const world = wideWorld();
  world.addBody({ kind: "fixed" });
  const body = world.body(world.addBody({ kind: "kinematic", position: at() }));
  body.driveTo({ position: at(0.001) });
  world.step();
  near(body.exactInterpolatedPose(0.25).position, at(0.00025), 1e-9);
  assert.deepEqual(body.interpolatedPose(0.25).position, at().map(Math.fround));
  const poses = world.exactPoses(0.5);
  near(poses.subarray(bodyIndex(body.id) * POSE_STRIDE), at(0.0005), 1e-9);
  assert.deepEqual(world.poses(0.5), Float32Array.from(poses));
  assert.equal(world.exactPoses(1, poses), poses);
});

test("far events, contacts and queries have exact points", () => {
  const world = wideWorld();
  world.addBody({ kind: "fixed", colliders: [{ shape: { type: "plane" } }] });
  const id = world.addBody({ kind: "dynamic", position: at(0, 0.05), colliders });
  world.step();
  near(world.events().find((event) => event.type === "contactBegan")?.exactPoint, at());
  near(world.contacts()[0]?.exactPoint, at(), 1e-3);
  world.body(id).exactPosition = at(0, 1);
  near(world.castRay(at(0.03, 2), [0, -1, 0])?.exactPoint, at(0.03, 1.04));
  near(world.castShape(sphere, { position: at(1, 1) }, [-1, 0, 0])?.exactPoint, at(0.05, 1), 1e-4);
  near(world.nearby(sphere, { position: at(0.2, 1) })[0]?.exactPoint, at(0.05, 1));
  const inside = [0.0499, 0.0501].map((x) => world.overlapPoint(at(x, 1)).length);
  assert.deepEqual(inside, [1, 0]);
  world.body(id).applyImpulse([0, 1, 0], at(0, 1));
  assert.deepEqual(world.body(id).angularVelocity, [0, 0, 0]);
});

test("a joint keeps its far anchor when it is read and set again", () => {
  const world = wideWorld();
  const bodyB = world.addBody({ kind: "dynamic", position: at(), colliders });
  const joint = world.addJoint({ type: "ball", frameA: { position: at() }, bodyB });
  world.setJoint(joint, { ...world.joint(joint).def, breakForce: 1e6 });
  assert.deepEqual(world.joint(joint).def.frameA?.position, at());
  for (let tick = 0; tick < 60; tick++) world.step();
  near(world.body(bodyB).exactPosition, at(), 5e-4);
});
