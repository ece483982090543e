import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { at, both, DYNAMIC, G, near, type Stage, STATIC, v } from "./stage.js";

const Mode = B.PhysicsMaterialCombineMode;

function made(shape: B.PhysicsShape, material: B.PhysicsMaterial): B.PhysicsShape {
  shape.material = material;
  return shape;
}

/** The coefficient of friction, from how a crate slows down. */
function friction(stage: Stage, floor: B.PhysicsMaterial, shape: B.PhysicsShape): number {
  const ground = stage.body(STATIC, v(0, -0.5), made(stage.box(v(100, 1, 100)), floor));
  const crate = stage.body(DYNAMIC, v(0, 0.5), shape);
  stage.frames(10);
  crate.setLinearVelocity(v(10));
  stage.run(0.5);
  const lost = 10 - crate.getLinearVelocity().x;
  for (const body of [ground, crate]) body.dispose();
  return lost / (0.5 * G);
}

both("by default the lower friction holds", (stage) => {
  near(friction(stage, { friction: 0.2 }, made(stage.box(), { friction: 0.8 })), 0.2, 0.01);
});

both("of two ways to combine friction, the later in Babylon's list wins", (stage) => {
  const outcomes = [
    [Mode.GEOMETRIC_MEAN, 0.4],
    [Mode.MINIMUM, 0.2],
    [Mode.MAXIMUM, 0.8],
    [Mode.ARITHMETIC_MEAN, 0.5],
    [Mode.MULTIPLY, 0.16],
  ] as const;
  for (const [rank, [winner, outcome]] of outcomes.entries()) {
    for (const [loser] of outcomes.slice(0, rank + 1)) {
      const crate = made(stage.box(), { friction: 0.8, frictionCombine: winner });
      near(friction(stage, { friction: 0.2, frictionCombine: loser }, crate), outcome, 0.01);
    }
  }
});

both("a container's children keep their own material", (stage) => {
  const container = made(new B.PhysicsShapeContainer(stage.scene), { friction: 0.1 });
  container.addChild(made(stage.box(), { friction: 0.6 }));
  near(friction(stage, { friction: 1 }, container), 0.6, 0.01);
});

both("by default the higher restitution holds, also when it is set late", (stage) => {
  stage.weightless();
  stage.floor();
  const shape = stage.ball();
  const ball = stage.body(DYNAMIC, v(0, 2), shape);
  shape.material = { restitution: 0.7 };
  ball.setLinearVelocity(v(0, -5));
  stage.run(0.6);
  near(ball.getLinearVelocity().y, 3.5, 0.15);
});

both("static friction holds what dynamic friction would not", (stage) => {
  const material = { friction: 0.1, staticFriction: 0.9 };
  stage.body(STATIC, v(0, -0.5), made(stage.box(v(100, 1, 100)), material));
  const crate = stage.body(DYNAMIC, v(0, 0.5), made(stage.box(), material));
  stage.frames(10);
  stage.physics.setGravity(v(0.3 * G, -G));
  stage.run(0.5);
  near(at(crate).x, 0, 0.02);
  crate.setLinearVelocity(v(2));
  stage.frames(5);
  const speed = crate.getLinearVelocity().x;
  stage.run(0.5);
  // Havok lets some of the static friction into a slide.
  near(
    crate.getLinearVelocity().x - speed,
    0.1 * G,
    stage.plugin instanceof B.HavokPlugin ? 0.12 : 0.01,
  );
});

both("filter masks choose what collides, up to the top bit", (stage) => {
  const [floor, held, lost] = [stage.box(v(100, 1, 100)), stage.box(), stage.box()];
  floor.filterMembershipMask = 1 << 31;
  held.filterCollideMask = 1 << 31;
  lost.filterCollideMask = ~(1 << 31);
  stage.body(STATIC, v(0, -0.5), floor);
  const [a, b] = [stage.body(DYNAMIC, v(0, 1), held), stage.body(DYNAMIC, v(5, 1), lost)];
  stage.run(1);
  near(at(a).y, 0.5, 0.01);
  assert.ok(at(b).y < -3);
  assert.equal(floor.filterMembershipMask, 1 << 31);
});

for (const restitution of [0.2, 0.75, 1]) {
  both(`a ball with a restitution of ${restitution} bounces as high as it should`, (stage) => {
    stage.floor();
    const ball = stage.body(DYNAMIC, v(0, 4.5), made(stage.ball(), { restitution }));
    stage.run(0.95);
    const heights = Array.from({ length: 60 }, () => {
      stage.frames(1);
      return at(ball).y - 0.5;
    });
    near(Math.max(...heights), 4 * restitution ** 2, 0.07);
  });
}
