import assert from "node:assert/strict";
import { test } from "node:test";
import type { CharacterDef, World } from "../../src/index.js";
import { near } from "../support/near.js";
import { ball, block, floored, run } from "../support/worlds.js";

const STANDING = { type: "capsule", radius: 0.3, height: 1.2 } as const;

function addWalker(world: World, def: Partial<CharacterDef> = {}) {
  const id = world.addCharacter({ colliders: [{ shape: STANDING }], ...def });
  return { character: world.character(id), body: world.body(id) };
}

test("a character climbs a step, stops at a wall, and reports both", () => {
  const world = floored();
  const step = world.addBody(block([4, 0.1, 0], [2, 0.1, 5]));
  const wall = world.addBody(block([5.5, 2, 0], [0.5, 2, 5]));
  const { character, body } = addWalker(world);
  assert.equal(body.mass, 80);
  character.wantedVelocity = [4, 0, 0];
  run(world, 15);
  near(character.velocity, [4, 0, 0], 0.01);
  near(character.walkedVelocity, [4, 0, 0], 0.01);
  run(world, 105);
  near(body.position, [4.7, 0.2, 0], 0.02);
  assert.deepEqual(character.wantedVelocity, [4, 0, 0]);
  near(character.walkedVelocity, [0, 0, 0], 0.01);
  assert.equal(character.ground?.collider.body, step);
  near(character.ground.normal, [0, 1, 0], 1e-3);
  assert.equal(character.hits[0]?.collider.body, wall);
  near(character.hits[0].normal, [-1, 0, 0], 1e-3);
  near(character.hits[0].exactPoint[0], 5, 0.01);
});

test("a gait is given, read, changed and taken away", () => {
  const world = floored();
  world.addBody(block([4, 0.25, 0], [2, 0.25, 5]));
  const gait = { stepHeight: 0.125, maxSlope: 0.5, snapDistance: 0.25, pushForce: 9, gravity: 20 };
  const { character, body } = addWalker(world, { gait, mass: 50 });
  assert.deepEqual([body.gait, body.mass], [gait, 50]);
  character.wantedVelocity = [3, 0, 0];
  run(world, 60);
  near(body.position, [1.7, 0, 0], 0.02);
  body.gait = { stepHeight: 0.6 };
  run(world, 30);
  near(body.position[1], 0.5, 0.02);
  body.gait = undefined;
  assert.throws(() => character.ground, /is not a character/);
  const plain = world.addBody({ ...ball([0, 0.5, 9]), gait: {} });
  assert.equal(world.body(plain).gait?.pushForce, 600);
});

test("a character rides a platform, and jumps as high as its speed says", () => {
  const world = floored();
  world.addBody({
    ...block([0, 0.5, 0], [2, 0.5, 2]),
    kind: "kinematic",
    linearVelocity: [1, 0, 0],
  });
  const { character, body } = addWalker(world, { position: [0, 1, 0] });
  run(world, 60);
  near(body.position, [1, 1, 0], 0.03);
  near(character.ground?.velocity, [1, 0, 0], 1e-4);
  character.jump(4.905);
  run(world, 30);
  assert.equal(character.ground, undefined);
  near(body.position, [1.5, 1 + 4.905 / 4, 0], 0.05);
});

test("a character crouches under a ceiling, and cannot stand up there", () => {
  const world = floored();
  world.addBody(block([3, 1.7, 0], [1, 0.5, 5]));
  const { character, body } = addWalker(world);
  assert.ok(character.setShape({ ...STANDING, height: 0.4 }));
  character.wantedVelocity = [3, 0, 0];
  run(world, 60);
  assert.equal(character.setShape(STANDING), false);
  run(world, 60);
  assert.ok(character.setShape(STANDING));
  near(body.bounds?.max[1], 1.8, 0.02);
});

test("a character falls against its own up", () => {
  const world = floored();
  const wall = world.addBody(block([-4, 5, 0], [1, 5, 5]));
  const { character, body } = addWalker(world, { position: [0, 5, 0] });
  character.up = [2, 0, 0];
  run(world, 90);
  near(character.up, [1, 0, 0], 1e-6);
  near(body.position, [-3, 5, 0], 0.02);
  assert.equal(character.ground?.collider.body, wall);
});

test("a slide stops at a step that a walk climbs, and neither changes the world", () => {
  const world = floored();
  const step = world.addBody(block([3, 0.1, 0], [1, 0.1, 5]));
  const shape = { type: "cuboid", halfExtents: [0.25, 0.5, 0.25] } as const;
  const [pose, before] = [{ position: [0, 0.5, 0] } as const, world.checksum()];
  const slide = world.slideShape(shape, pose, [3, 0, 1]);
  near(slide.travel, [1.75, 0, 1], 0.02);
  assert.deepEqual([slide.hits.at(-1)?.collider.body, slide.ground], [step, undefined]);
  near(world.slideShape(shape, pose, [3, 0, 0], { ignore: [step] }).travel, [3, 0, 0], 0.02);
  const walk = world.walkShape(shape, pose, [3, 0, 0]);
  near(walk.travel, [3, 0.2, 0], 0.02);
  assert.equal(walk.ground?.collider.body, step);
  const low = world.walkShape(shape, pose, [3, 0, 0], { gait: { stepHeight: 0.1 } });
  near(low.travel, [1.75, 0, 0], 0.02);
  assert.equal(world.checksum(), before);
});
