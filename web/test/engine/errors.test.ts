import assert from "node:assert/strict";
import { test } from "node:test";
import { loadEngine } from "../../src/index.js";

/** What plain JavaScript can pass. */
const untyped = (value: unknown) => value as never;

test("a failed load says so, and may be tried again", async () => {
  await assert.rejects(loadEngine("nowhere.wasm"), /cannot load Samestep from nowhere.wasm/);
  await assert.rejects(loadEngine(new Uint8Array(8)), /cannot load Samestep from the given bytes/);
  assert.equal(await loadEngine(), await loadEngine());
});

test("bad input throws an Error that names it, and changes nothing", async () => {
  const engine = await loadEngine();
  const { world } = engine.createScene("bowling");
  const body = world.body(world.find("ball") ?? NaN);
  const add = (fields: object) => () => world.addBody(untyped({ kind: "fixed", ...fields }));
  const shape = (shape: unknown) => add({ colliders: [{ shape }] });
  const vertices = [0, 0, 0, 1, 0, 0, 0, 1, 0];
  const character = world.character(
    world.addCharacter({ colliders: [{ shape: { type: "sphere", radius: 1 } }] }),
  );
  const car = world.vehicle(world.addCar());
  const field = (changes: object) =>
    shape({
      type: "heightField",
      heights: [0, 0, 0, 0],
      samplesX: 2,
      samplesZ: 2,
      spacingX: 1,
      spacingZ: 1,
      ...changes,
    });
  const ball = { type: "sphere", radius: 1 } as const;
  const refusals: [() => unknown, RegExp][] = [
    [shape({ type: "sphere", radius: -1 }), /sphere radius is -1; it must be/],
    [shape({ type: "sphere" }), /body.colliders\[0\].shape.radius is missing/],
    [shape({ type: "box" }), /shape.type is "box"; it must be one of sphere, cuboid/],
    [shape({ type: "hull", vertices: [1, 2] }), /length of .*vertices is 2/],
    [shape({ type: "hull", vertices: { length: 3e9 } }), /length of .*vertices is 3000000000/],
    [shape({ type: "mesh", vertices, indices: [0, 1, -2] }), /indices is -2/],
    [shape({ type: "mesh", vertices, indices: [0, 1, 3] }), /is 3/],
    [field({ heights: [0, 0, 0] }), /number of heights is 3/],
    [field({ heights: [0, 0, 0, "high"] }), /height is NaN/],
    [field({ heights: { length: 3e9 } }), /length of .*heights is 3000000000/],
    [field({ samplesX: 2 ** 32 - 1, samplesZ: 0 }), /sample count is 4294967295 by 0/],
    [field({ holes: [2] }), /one of .*holes is 2/],
    [field({ holes: [0, 1] }), /number of hole flags is 2/],
    [() => engine.decompose(vertices, [0, 1, 3]), /mesh vertex index is 3/],
    [() => engine.decompose(vertices, [0, 1, 2], { maxPieces: 0 }), /limit on pieces is 0/],
    [() => world.addCharacter({ colliders: [] }), /character's colliders is 0/],
    [() => world.addCharacter({ colliders: [{ shape: { type: "plane" } }] }), /must be convex/],
    [() => world.addCar(untyped({ kind: "fixed" })), /a field of car is "kind"/],
    [add({ gait: {} }), /a character's kind/],
    [add({ wheels: [{}] }), /body.wheels\[0\].radius is missing/],
    [add({ wheels: new Array(1e5).fill({ radius: 1 }) }), /number of wheels is 100000/],
    [() => (body.wheels = [{ radius: -1 }]), /wheel radius is -1/],
    [() => (body.gait = { maxSlope: 45 }), /slope limit in radians is 45/],
    [() => (body.isEnabled = untyped(0)), /isEnabled is 0/],
    [() => world.character(body.id), /is not a character/],
    [() => world.vehicle(body.id), /is not a vehicle/],
    [() => (character.wantedVelocity = [NaN, 0, 0]), /walking velocity/],
    [() => (character.up = [0, 0, 0]), /up is .*not zero/],
    [() => character.jump(-1), /jump speed is -1/],
    [() => character.setShape({ type: "plane" }), /must be convex/],
    [() => car.setControls({ throttle: 1, steering: 2 }), /steering is 2/],
    [() => car.setControls(untyped({ handbrake: 1 })), /a field of controls is "handbrake"/],
    [() => car.setWheelControls(4, {}), /wheel index is 4/],
    [() => world.ignorePair(body.id, body.id), /other than the first/],
    [() => world.applyRadialImpulse([0, 0, 0], -1, 1), /blast radius is -1/],
    [() => world.slideShape(ball, {}, [Infinity, 0, 0]), /motion is/],
    [() => world.walkShape(ball, {}, [1, 0, 0], { gait: { stepHeight: -1 } }), /step height is -1/],
    [() => engine.quat.fromAxisAngle([0, 0, 0], 1), /the axis's length is 0/],
    [() => engine.vec3.dot([1, 2, 3], untyped(4)), /the second argument is 4/],
    [add({ kind: "static" }), /body.kind is "static"; it must be one of "fixed"/],
    [add({ positon: [0, 0, 0] }), /a field of body is "positon"; it must be one of kind, position/],
    [add({ position: [1, 2] }), /body.position is an array of length 2/],
    [add({ mass: "2" }), /body.mass is "2"; it must be a number/],
    [add({ userData: -1n }), /body.userData is -1/],
    [add({ colliders: new Array(2 ** 30) }), /body.colliders is an array of length/],
    [() => world.addBody(untyped(null)), /body is null; it must be an object/],
    [() => (body.position = [NaN, 0, 0]), /position is .*NaN/],
    [() => body.applyImpulse([1, 0, 0], untyped("here")), /point is "here"/],
    [() => body.driveTo({}), /is dynamic/],
    [() => body.removeCollider(0.5), /collider index is 0.5/],
    [() => world.body(99), /body 99 does not exist/],
    [() => world.removeBody(untyped(undefined)), /the body is missing/],
    [() => world.setSettings({ gravity: [0, 0, 0], tickRate: 0 }), /tick rate is 0/],
    [() => world.castRay([0, 0, 0], [0, 0, 0]), /direction/],
    [() => world.poses(NaN), /alpha is NaN/],
    [() => world.restore(untyped(3)), /the checkpoint is 3/],
    [() => world.restore(engine.createWorld().checkpoint()), /another world/],
    [() => engine.createClock().advance(-1), /duration is -1/],
    [() => engine.createScene(untyped("golf")), /no built-in scene "golf"/],
    [() => engine.loadWorld(world.save().subarray(0, 100)), /damaged save/],
    [() => engine.loadGltf(untyped("scene.glb")), /must be a Uint8Array or an ArrayBuffer/],
    [() => engine.loadReplay(new Uint8Array(100)), /replay/],
    [() => engine.loadReplay(Buffer.from("{}")), /samestep replay convert/],
  ];
  const before = world.checksum();
  for (const [call, message] of refusals) assert.throws(call, { name: "Error", message });
  assert.equal(world.checksum(), before);
});

test("what was disposed says so, and may be disposed again", async () => {
  const engine = await loadEngine();
  const [world, shape] = [engine.createWorld(), engine.createShape({ type: "plane" })];
  const body = world.body(world.addBody({ kind: "fixed" }));
  shape.dispose();
  assert.throws(() => body.addCollider({ shape }), /collider.shape was disposed/);
  world.dispose();
  world.dispose();
  assert.throws(() => world.step(), /the world was disposed/);
  assert.throws(() => body.position, /the world was disposed/);
});
