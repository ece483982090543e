import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { ANIMATED, at, both, DYNAMIC, G, near, ours, STATIC, v } from "./stage.js";

both("a collision starts, continues and finishes", (stage) => {
  const [floor, ball] = [stage.floor(), stage.body(DYNAMIC, v(2, 1), stage.ball())];
  const [own, all] = [new Set<string>(), new Set<string>()];
  ball.setCollisionCallbackEnabled(true);
  ball.getCollisionObservable().add((event) => {
    own.add(event.type);
    assert.ok(event.collider === ball && event.collidedAgainst === floor);
    near(event.normal, v(0, -1), 1e-3);
    near(event.point, v(2), 0.06);
  });
  ball.getCollisionEndedObservable().add((event) => own.add(event.type));
  stage.plugin.onCollisionObservable.add((event) => all.add(event.type));
  stage.plugin.onCollisionEndedObservable.add((event) => all.add(event.type));
  stage.run(0.6);
  ball.setLinearVelocity(v(0, 5));
  stage.run(0.3);
  const types = ["COLLISION_STARTED", "COLLISION_CONTINUED", "COLLISION_FINISHED"];
  assert.deepEqual([[...own], [...all]], [types, types]);
});

both("collision impulses add up to the momentum that was taken", (stage) => {
  stage.floor();
  const crate = stage.body(DYNAMIC, v(0, 1));
  let total = 0;
  crate.setCollisionCallbackEnabled(true);
  crate.getCollisionObservable().add((event) => (total += event.impulse));
  stage.run(0.6);
  near(total, 0.6 * G, 0.3);
});

both("collisions are reported only when a body asks", (stage) => {
  stage.floor();
  const ball = stage.body(DYNAMIC, v(0, 0.6), stage.ball());
  const types = new Set<string>();
  stage.plugin.onCollisionObservable.add((event) => types.add(event.type));
  stage.plugin.onCollisionEndedObservable.add((event) => types.add(event.type));
  ball.setCollisionEndedCallbackEnabled(true);
  stage.run(0.4);
  ball.setLinearVelocity(v(0, 5));
  stage.run(0.3);
  assert.deepEqual([...types], ["COLLISION_FINISHED"]);
  assert.equal(ball.getEventMask(), 4);
});

both("a body can be disposed by its own collision", (stage) => {
  stage.floor();
  const ball = stage.body(DYNAMIC, v(0, 1));
  let hits = 0;
  ball.setCollisionCallbackEnabled(true);
  ball.getCollisionObservable().add(() => {
    hits++;
    ball.transformNode.dispose();
  });
  stage.run(1);
  assert.equal(hits, 1);
});

for (const type of [DYNAMIC, ANIMATED]) {
  both(`a ${B.PhysicsMotionType[type]} body passes through a trigger`, (stage) => {
    stage.weightless();
    const shape = stage.box();
    shape.isTrigger = true;
    const [zone, ball] = [stage.body(STATIC, v(), shape), stage.body(type, v(-2), stage.ball())];
    const seen: [string, number][] = [];
    stage.plugin.onTriggerCollisionObservable.add((event) => {
      assert.ok(event.collider === ball && event.collidedAgainst === zone);
      seen.push([event.type, Math.round(at(ball).x)]);
    });
    ball.setLinearVelocity(v(4));
    stage.run(1);
    assert.deepEqual(seen, [
      ["TRIGGER_ENTERED", -1],
      ["TRIGGER_EXITED", 1],
    ]);
    near(ball.getLinearVelocity(), v(4), 1e-4);
  });
}

ours("a body that lands on two parts of a container reports each once", (stage) => {
  const steps = new B.PhysicsShapeContainer(stage.scene);
  for (const x of [-0.6, 0.6]) steps.addChild(stage.box(), v(x));
  stage.body(STATIC, v(), steps);
  const crate = stage.body(DYNAMIC, v(0, 1.1));
  let starts = 0;
  crate.setEventMask(1);
  crate.getCollisionObservable().add(() => starts++);
  stage.run(1);
  assert.equal(starts, 2);
});

ours("a moving concave mesh enters and leaves a trigger once", (stage) => {
  const shape = stage.box(v(9, 1, 9));
  shape.isTrigger = true;
  stage.body(STATIC, v(0, -2), shape);
  const ring = B.CreateTorus("", { tessellation: 8 }, stage.scene);
  new B.PhysicsAggregate(ring, B.PhysicsShapeType.MESH, { mass: 1 });
  const types: string[] = [];
  stage.plugin.onTriggerCollisionObservable.add((event) => types.push(event.type));
  stage.run(1);
  assert.deepEqual(types, ["TRIGGER_ENTERED", "TRIGGER_EXITED"]);
});

ours("two triggers part again when the ticks are run again", (stage) => {
  const [{ plugin }, shape, types] = [stage, stage.box(), [] as string[]];
  shape.isTrigger = true;
  for (const type of [STATIC, DYNAMIC]) stage.body(type, v(), shape);
  plugin.onTriggerCollisionObservable.add((event) => types.push(event.type));
  plugin.step();
  const checkpoint = plugin.world.checkpoint();
  stage.run(1);
  plugin.world.restore(checkpoint);
  stage.run(1);
  assert.deepEqual(types, ["TRIGGER_ENTERED", "TRIGGER_EXITED", "TRIGGER_EXITED"]);
});
