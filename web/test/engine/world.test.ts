import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type BodyDef,
  bodyIndex,
  loadEngine,
  POSE_STRIDE,
  PoseState,
  type ShapeDef,
} from "../../src/index.js";

const engine = await loadEngine();
const sphere = { type: "sphere", radius: 0.5 } as const;
const ball: BodyDef = {
  kind: "dynamic",
  mass: 2,
  position: [0, 3, 0],
  colliders: [{ shape: sphere }],
};
const ground: BodyDef = {
  kind: "fixed",
  name: "ground",
  colliders: [{ shape: { type: "plane" } }],
};

function near(actual: ArrayLike<number>, expected: number[], tolerance = 1e-5): void {
  assert.equal(actual.length, expected.length);
  const close = expected.every(
    (value, index) => Math.abs(value - (actual[index] ?? NaN)) <= tolerance,
  );
  assert.ok(close, `${Array.from(actual).join()} is not near ${expected.join()}`);
}

test("a ball falls, lands, and falls asleep, with events", () => {
  const world = engine.createWorld();
  const [floor, id] = [world.addBody(ground), world.addBody(ball)];
  const events = Array.from({ length: 180 }, () => (world.step(), world.events())).flat();
  assert.deepEqual(
    events.map(({ type }) => type),
    ["contactBegan", "slept"],
  );
  near(world.body(id).position, [0, 0.5, 0], 2e-3);
  const [contact] = world.contacts();
  assert.deepEqual([contact?.a.body, contact?.b.body, contact?.normal], [floor, id, [0, 1, 0]]);
  near([contact?.impulse ?? 0], [(2 * 9.81) / 60], 5e-3);
  assert.equal(world.poses()[bodyIndex(id) * POSE_STRIDE + 7], PoseState.Asleep);
  assert.equal(world.find("ground"), floor);
});

test("every shape has its exact volume and gives its definition back", () => {
  const corners = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1);
  const volumes: [ShapeDef, number][] = [
    [sphere, Math.PI / 6],
    [{ type: "cuboid", halfExtents: [1, 2, 3] }, 48],
    [{ type: "capsule", radius: 1, height: 2 }, (10 * Math.PI) / 3],
    [{ type: "cylinder", radius: 1, height: 2 }, 2 * Math.PI],
    [{ type: "cone", radius: 1, height: 3 }, Math.PI],
    [{ type: "taperedCylinder", bottomRadius: 2, topRadius: 1, height: 3 }, 7 * Math.PI],
  ];
  for (const [def, volume] of volumes) {
    const shape = engine.createShape(def);
    assert.deepEqual(shape.geometry, def);
    near([shape.volume], [volume], 1e-4);
  }
  const others: ShapeDef[] = [
    { type: "taperedCapsule", bottomRadius: 2, topRadius: 1, height: 3 },
    { type: "mesh", vertices: corners.slice(0, 9), indices: Uint32Array.of(0, 1, 2) },
    { type: "plane" },
  ];
  for (const def of others) assert.deepEqual(engine.createShape(def).geometry, def);
  const hull = engine.createShape({ type: "hull", vertices: [...corners, 0.1, 0.1, 0.1] });
  near([hull.volume, hull.triangles().indices.length], [1 / 6, 12]);
});

test("defining a body and setting its properties come to the same", () => {
  const properties = {
    name: "crate",
    position: [1, 2, 3],
    rotation: [0, 1, 0, 0],
    linearVelocity: [0, 5, 6],
    angularVelocity: [7, 0, 0],
    mass: 3,
    gravityFactor: 0.5,
    linearDamping: 0.25,
    angularDamping: 0.75,
    locks: { translation: "x", rotation: "yz" },
    maxSpeed: 20,
    maxSpin: 30,
    canSleep: false,
    userData: 2n ** 64n - 1n,
  } satisfies Partial<BodyDef>;
  const world = engine.createWorld();
  const defined = world.body(world.addBody({ kind: "dynamic", ...properties }));
  const set = Object.assign(world.body(world.addBody({ kind: "dynamic" })), properties);
  for (const [key, value] of Object.entries(properties)) {
    assert.deepEqual([Reflect.get(defined, key), Reflect.get(set, key)], [value, value], key);
  }
  set.massDef = { centerOfMass: { x: 0, y: 1, z: 0 }, inertia: [1, 2, 3] };
  const mass = { centerOfMass: [0, 1, 0], inertia: [1, 2, 3], inertiaRotation: [0, 0, 0, 1] };
  assert.deepEqual([set.massDef, set.massProperties], [mass, { mass: 1, ...mass }]);
});

test("colliders read back as given, and outlive their shape's handle", () => {
  const world = engine.createWorld();
  const body = world.body(world.addBody(ball));
  const shape = engine.createShape(sphere);
  const fields = {
    position: [1, 0, 0],
    rotation: [1, 0, 0, 0],
    groups: 1n << 63n,
    mask: 5n,
    staticFriction: 0.75,
    dynamicFriction: 0.25,
    restitution: 0.5,
    frictionCombine: "sum",
    restitutionCombine: "geometricMean",
    frictionPriority: 1,
    restitutionPriority: 15,
    rollingResistance: 0.125,
    density: 10,
    sensor: true,
    surfaceVelocity: [0, 0, 2],
    userData: 7n,
  } as const;
  assert.equal(body.addCollider({ shape, ...fields }), 1);
  shape.dispose();
  body.removeCollider(0);
  const [collider] = body.colliders;
  assert.ok(collider);
  assert.deepEqual({ ...collider, shape: collider.shape.geometry }, { shape: sphere, ...fields });
  body.setCollider(0, { ...collider, density: 20 });
  assert.equal(body.colliders[0]?.density, 20);
});

test("forces and impulses follow Newton", () => {
  const world = engine.createWorld({ gravity: [0, 0, 0] });
  const body = world.body(world.addBody({ kind: "dynamic", mass: 2, inertia: [4, 4, 4] }));
  body.applyImpulse([2, 0, 0], [0, 1, 0]);
  body.applyAngularImpulse([4, 0, 0]);
  body.applyForce([0, 120, 0]);
  body.applyTorque([0, 480, 0]);
  world.step();
  near([...body.linearVelocity, ...body.angularVelocity], [1, 1, 0, 1, 2, -0.5]);
});

test("a driven body is handed to physics with its velocity, and taken back", () => {
  const world = engine.createWorld();
  const body = world.body(world.addBody({ ...ball, kind: "kinematic" }));
  body.driveTo({ position: [0.1, 3, 0] });
  world.step();
  body.release();
  near(body.linearVelocity, [6, 0, 0], 1e-4);
  assert.equal(body.kind, "dynamic");
  body.takeOver();
  assert.equal(body.kind, "kinematic");
});

test("all poses come in one array, interpolated, with a row for each index", () => {
  const world = engine.createWorld({ gravity: [0, 0, 0] });
  world.removeBody(world.addBody({ ...ball, index: 1 }));
  const id = world.addBody({ ...ball, index: 1, linearVelocity: [60, 0, 0] });
  assert.deepEqual([id === 1, bodyIndex(id), world.bodyIds()], [false, 1, [id]]);
  world.step();
  const poses = world.poses(0.25);
  near(poses, [0, 0, 0, 0, 0, 0, 0, PoseState.Empty, 0.25, 3, 0, 0, 0, 0, 1, PoseState.Awake]);
  near(world.body(id).interpolatedPose(0.25).position, [0.25, 3, 0]);
  assert.equal(world.poses(1, poses), poses);
  near(poses.subarray(8, 11), [1, 3, 0]);
});

test("a hinge bears its load, turns with its motor, and breaks", () => {
  const world = engine.createWorld({ sleep: false });
  const bodyB = world.addBody(ball);
  const drives = [{ type: "angular", axis: "x", velocity: 2, damping: 100 }] as const;
  const id = world.addJoint({ type: "hinge", frameA: { position: [0, 3, 0] }, bodyB, drives });
  for (let tick = 0; tick < 60; tick++) world.step();
  near(
    [...world.joint(id).force, ...world.body(bodyB).angularVelocity],
    [0, 19.62, 0, 2, 0, 0],
    0.02,
  );
  world.setJoint(id, { ...world.joint(id).def, breakForce: 10 });
  world.step();
  assert.deepEqual(world.events(), [{ type: "jointBroke", joint: id }]);
  assert.ok(world.joint(id).isBroken);
  world.removeJoint(id);
  assert.deepEqual(world.jointIds(), []);
});

test("queries find what their filters let through", () => {
  const world = engine.createWorld();
  const floor = world.addBody(ground);
  const id = world.addBody({ ...ball, colliders: [{ shape: sphere, groups: 2 }] });
  const colliders = [{ shape: sphere, sensor: true }];
  const sensor = world.addBody({ kind: "fixed", position: [0, 6, 0], colliders });
  const [above, down] = [
    [0, 10, 0],
    [0, -2, 0],
  ] as const;
  const bodies = (options = {}) =>
    world.castRayAll(above, down, options).map((hit) => hit.collider.body);
  const hit = {
    collider: { body: id, index: 0 },
    distance: 6.5,
    point: [0, 3.5, 0],
    exactPoint: [0, 3.5, 0],
    normal: [0, 1, 0],
  };
  assert.deepEqual(world.castRay(above, down), hit);
  assert.equal(world.castRay(above, down, { maxDistance: 6 }), undefined);
  assert.deepEqual(bodies({ colliders: "all" }), [sensor, id, floor]);
  for (const filter of [{ mask: 1 }, { kinds: ["fixed"] }, { ignore: [sensor, id] }]) {
    assert.deepEqual(bodies(filter), [floor]);
  }
  near([world.castShape(sphere, { position: above }, down)?.distance ?? 0], [6], 1e-3);
  assert.equal(world.castShapeAll(sphere, { position: above }, down).length, 2);
  assert.deepEqual(world.overlapShape(sphere, { position: [0, 3.9, 0] }), [hit.collider]);
  assert.deepEqual(world.overlapPoint([0, 6, 0], { colliders: "sensors" }), [
    { body: sensor, index: 0 },
  ]);
});

test("a restored world and a loaded one repeat the same bits", () => {
  const { world } = engine.createScene("bowling");
  const checkpoint = world.checkpoint();
  const run = (subject = world) =>
    Array.from({ length: 60 }, () => (subject.step(), subject.checksum()));
  const checksums = run();
  assert.equal(new Set(checksums).size, 60);
  assert.deepEqual(run(engine.loadWorld(world.saveAt(checkpoint))), checksums);
  world.restore(checkpoint);
  assert.deepEqual(run(), checksums);
  assert.ok(world.historyBytes > 0);
  world.forgetBefore(world.checkpoint());
  assert.throws(() => world.restore(checkpoint), /checkpoint of tick 0 was forgotten/);
});

test("the clock drops or carries the ticks past its cap", () => {
  assert.deepEqual(engine.createClock().advance(125), { ticks: 5, droppedTicks: 2, alpha: 0.5 });
  const clock = engine.createClock({ tickRate: 100, maxSteps: 2, overrun: "carry" });
  assert.deepEqual([clock.advance(55).ticks, clock.backlog, clock.droppedTicks], [2, 3, 0]);
});

test("a rollback reuses the bodies that a correction has not reached", () => {
  const runs = [true, false].map((reuse) => {
    const world = engine.createWorld();
    world.setReuse(reuse);
    const colliders = [{ shape: { type: "sphere", radius: 0.5 } }] as const;
    const ball = (x: number) =>
      world.addBodyIn(10, 20, { kind: "dynamic", position: [x, 0, 0], colliders });
    const [first] = [ball(0), ball(5), ball(10), ball(15)];
    assert.equal(bodyIndex(first), 10);
    const start = world.checkpoint();
    for (const speed of [1, 2]) {
      world.restore(start);
      world.body(first).linearVelocity = [0, speed, 0];
      world.step();
    }
    return [world.checksum(), world.counters];
  });
  assert.deepEqual(runs, [
    [runs[1]?.[0], { simulatedBodies: 1, reusedBodies: 3 }],
    [runs[0]?.[0], { simulatedBodies: 4, reusedBodies: 0 }],
  ]);
});
