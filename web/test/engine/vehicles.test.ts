import assert from "node:assert/strict";
import { test } from "node:test";
import type { WheelDef, World } from "../../src/index.js";
import { near } from "../support/near.js";
import { block, engine, floored, run } from "../support/worlds.js";

test("a car rests on its wheels, drives, turns right and brakes", () => {
  const world = floored();
  const id = world.addCar({ position: [0, 0, 5] });
  const [car, body] = [world.vehicle(id), world.body(id)];
  run(world, 120);
  for (const { load, compression, contact, localPose, pose } of car.wheels) {
    near(load, 300 * 9.81, 30);
    near(localPose.position[1], 0.35 + compression, 1e-5);
    near(pose.position[1], 0.35, 0.01);
    near(contact?.normal, [0, 1, 0], 1e-4);
  }
  car.setControls({ throttle: 1 });
  run(world, 120);
  near(car.speed, 9.3, 0.7);
  near(car.wheels[3]?.spin, car.speed / 0.35, 0.3);
  near(car.wheels[3]?.slip, [0, 0], 0.1);
  car.setControls({ steering: 0.25 });
  run(world, 60);
  assert.ok(body.position[0] > 1);
  assert.deepEqual(
    car.wheels.map(({ steer }) => steer > 0),
    [true, true, false, false],
  );
  car.setControls({ brake: 1, handBrake: 0.5 });
  run(world, 150);
  near(car.speed, 0, 0.01);
  assert.deepEqual(car.wheels[0]?.controls, { throttle: 0, steering: 0, brake: 1, handBrake: 0.5 });
});

test("a tank of one's own turns on the spot by the controls of its wheels", () => {
  const world = floored();
  const wheels = [-1, 1].flatMap((x) =>
    [-0.4, 0.4].map((z): WheelDef => ({ position: [x, -0.3, z], radius: 0.3, driveTorque: 300 })),
  );
  const id = world.addBody({
    ...block([0, 0.6, 0], [1, 0.2, 1]),
    kind: "dynamic",
    mass: 400,
    wheels,
  });
  for (const wheel of [0, 1, 2, 3]) {
    world.vehicle(id).setWheelControls(wheel, { throttle: wheel < 2 ? 1 : -1 });
  }
  run(world, 60);
  assert.ok(world.body(id).angularVelocity[1] < -0.5);
  near(world.body(id).position[0], 0, 0.05);
});

test("wheels come out as they went in, and can be changed or taken off", () => {
  const world = floored();
  const body = world.body(world.addCar());
  const [before, { wheels }] = [world.checksum(), body];
  body.wheels = wheels;
  assert.equal(world.checksum(), before);
  const wheel: Required<WheelDef> = {
    position: [1, 2, 3],
    rotation: [0, 1, 0, 0],
    radius: 0.5,
    width: 0.25,
    travel: 0.125,
    stiffness: 4,
    damping: 5,
    inertia: 6,
    grip: 7,
    rollingResistance: 0.75,
    maxSteer: -1,
    steerSpeed: 8,
    driveTorque: 9,
    topSpeed: 10,
    brakeTorque: 11,
    antiLock: false,
    handBrake: true,
  };
  body.wheels = [wheel, { radius: 1, maxSteer: 0.5 }, { radius: 1, maxSteer: 0 }];
  assert.deepEqual(body.wheels[0], wheel);
  assert.deepEqual(
    body.wheels.map(({ handBrake }) => handBrake),
    [true, false, true],
  );
  body.wheels = [];
  assert.throws(() => world.vehicle(body.id), /is not a vehicle/);
});

test("a character and a car give one checksum after a restore, and after a load", () => {
  const world = floored();
  world.addBody(block([0, 0.05, -12], [20, 0.05, 1]));
  const car = world.addCar();
  const shape = { type: "capsule", radius: 0.3, height: 1.2 } as const;
  const walker = world.addCharacter({ position: [1, 0, -8], colliders: [{ shape }] });
  const play = (world: World, ticks: number) =>
    Array.from({ length: ticks }, () => {
      const [{ tick }, character] = [world, world.character(walker)];
      // Inputs change only now and then, so those that hold must have been restored too.
      if (tick % 25 === 0) {
        character.wantedVelocity = engine.quat.rotate(
          engine.quat.fromEuler(tick, 0, 0),
          [0, 0, -2],
        );
        character.setShape({ ...shape, height: tick % 50 ? 0.4 : 1.2 });
        world.vehicle(car).setControls({ throttle: 1, steering: tick % 50 ? 0.2 : -0.1 });
      }
      if (tick % 70 === 30) character.jump(4);
      world.step();
      return world.checksum();
    });
  play(world, 40);
  const [checkpoint, save] = [world.checkpoint(), world.save()];
  const expected = play(world, 150);
  assert.ok(world.body(car).position[2] < -15);
  world.restore(checkpoint);
  assert.deepEqual(play(world, 150), expected);
  assert.deepEqual(play(engine.loadWorld(save), 150), expected);
});

test("a car that is reset stays where it is put", () => {
  const world = floored();
  const id = world.addCar({});
  const [car, body] = [world.vehicle(id), world.body(id)];
  car.setControls({ throttle: 1 });
  run(world, 200);
  body.position = [0, 0, 0];
  body.linearVelocity = [0, 0, 0];
  car.reset();
  run(world, 120);
  near(body.position[2], 0, 0.02);
});
