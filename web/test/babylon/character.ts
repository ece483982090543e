import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { at, both, DYNAMIC, G, near, type Stage, STATIC, turn, v } from "./stage.js";

const { BOX, MESH } = B.PhysicsShapeType;

function character({ scene }: Stage, floor: B.PhysicsShapeType): B.PhysicsCharacterController {
  const ground = B.CreateGround("", { width: 40, height: 40, subdivisions: 20 }, scene);
  new B.PhysicsAggregate(ground, floor);
  const capsule = { capsuleHeight: 1.8, capsuleRadius: 0.5 };
  return new B.PhysicsCharacterController(v(0, 2, 0.3), capsule, scene);
}

function walk(stage: Stage, hero: B.PhysicsCharacterController, pace: B.Vector3, frames: number) {
  for (let frame = 0; frame < frames; frame++) {
    stage.frames(1);
    const support = hero.checkSupport(1 / 60, v(0, -1));
    const stands = support.supportedState === B.CharacterSupportedState.SUPPORTED;
    hero.setVelocity(v(pace.x, stands ? 0 : hero.getVelocity().y - G / 60, pace.z));
    hero.integrate(1 / 60, support, v(0, -G));
  }
}

for (const floor of [BOX, MESH]) {
  both(`a character lands on a ${B.PhysicsShapeType[floor]}, and slides along a wall`, (stage) => {
    const hero = character(stage, floor);
    stage.body(STATIC, v(5.5, 1), stage.box(v(1, 2, 12)));
    walk(stage, hero, v(3), 120);
    near(hero.getPosition(), v(4.4, 1.044, 0.3), 0.005);
    walk(stage, hero, v(3, 0, 4), 60);
    near(hero.getPosition(), v(4.4, 1.044, 4.3), 0.005);
    hero.dispose();
  });
}

both("a character climbs a ramp", (stage) => {
  const [hero, ramp] = [character(stage, MESH), stage.node(v(2, -0.5))];
  ramp.rotationQuaternion = turn(v(0, 0, 1), 0.3);
  stage.body(STATIC, ramp, stage.box(v(20, 1, 4)));
  walk(stage, hero, v(3), 120);
  const { x, y } = hero.getPosition();
  assert.ok(x > 5);
  near(y, stage.probe(x, 1.5).hitPoint.y + 1.07, 0.05);
});

both("a character pushes a crate", (stage) => {
  const [hero, crate] = [character(stage, BOX), stage.body(DYNAMIC, v(3, 0.5, 0.3))];
  hero.characterMass = 70;
  walk(stage, hero, v(3), 120);
  assert.ok(hero.getPosition().x > 5 && at(crate).x > hero.getPosition().x + 0.9);
});
