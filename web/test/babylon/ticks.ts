import assert from "node:assert/strict";
import { test } from "node:test";

import * as B from "@babylonjs/core";

import type { SamestepPlugin } from "../../src/babylon/index.js";
import { ANIMATED, at, DYNAMIC, G, near, newStage, ours, type Stage, STATIC, v } from "./stage.js";

/** A game that reads and writes meshes, spawns and removes bodies, and reacts to events. */
function buildGame(stage: Stage<SamestepPlugin>): void {
  const { plugin, scene } = stage;
  stage.floor();
  const crates = Array.from({ length: 12 }, (_, index) => {
    const mesh = B.CreateBox("crate", {}, scene);
    mesh.position.set(1.1 * (index % 3), 0.5 + Math.floor(index / 3), 0.1);
    return new B.PhysicsAggregate(mesh, B.PhysicsShapeType.BOX, { mass: 1 }).body;
  });
  const paddle = stage.body(ANIMATED, v(-3, 0.5));
  paddle.setPrestepType(B.PhysicsPrestepType.ACTION);
  const rider = stage.node(v(0, 2));
  rider.parent = paddle.transformNode;
  const hat = stage.body(DYNAMIC, rider);
  const zone = stage.box(v(2, 2, 20));
  zone.isTrigger = true;
  stage.body(STATIC, v(3, 1), zone);
  const aura = stage.body(ANIMATED, v(0, 0, 1.1));
  [aura.transformNode.parent, aura.disableSync] = [paddle.transformNode, true];
  for (const body of [hat, aura, ...crates]) body.disablePreStep = false;

  plugin.onTriggerCollisionObservable.add(({ collider, type }) => {
    if (type === B.PhysicsEventType.TRIGGER_ENTERED) at(collider).y += 2;
  });
  plugin.onTickObservable.add((tick) => {
    at(paddle).x += 0.02;
    const { absolutePosition } = hat.transformNode;
    hat.applyForce(absolutePosition.scale(-1), absolutePosition.add(hat.transformNode.up));
    if (tick % 40 !== 0) return;
    const ball = stage.body(DYNAMIC, v(1, 2, -6), stage.ball(0.3));
    ball.applyImpulse(
      at(crates[tick % 12] ?? hat)
        .subtract(at(ball))
        .scale(3),
      at(ball),
    );
    ball.setCollisionCallbackEnabled(true);
    ball.getCollisionObservable().addOnce(() => {
      ball.transformNode.dispose();
    });
  });
}

test("a game driven from the tick has the same checksums at any frame rate", () => {
  const TICKS = 300;
  const [first, ...others] = [[60], [22], [144], [11, 240, 59, 33, 500]].map((rates) => {
    const stage = newStage();
    const checksums: string[] = [];
    buildGame(stage);
    stage.plugin.onTickObservable.add(() => checksums.push(stage.plugin.world.checksum()));
    while (checksums.length < TICKS) for (const fps of rates) stage.frames(1, fps);
    stage.scene.dispose();
    return checksums.slice(0, TICKS);
  });
  assert.equal(new Set(first).size, TICKS);
  for (const checksums of others) assert.deepEqual(checksums, first);
});

ours("the time step sets the rate of ticks", (stage) => {
  const ticks: number[] = [];
  stage.plugin.onTickObservable.add((tick) => ticks.push(tick));
  stage.physics.setTimeStep(1 / 240);
  const body = stage.body(DYNAMIC, v());
  stage.run(1, 22);
  assert.deepEqual(ticks, [...Array(240).keys()]);
  assert.equal(stage.physics.getTimeStep(), 1 / 240);
  near(body.getLinearVelocity().y, -G, 1e-3);
});

ours("at the tick rate every frame runs exactly one tick", (stage) => {
  for (const rate of [30, 60, 144]) {
    stage.plugin.setTimeStep(1 / rate);
    for (let frame = 0; frame < 200; frame++) {
      stage.frames(1, rate);
      assert.equal(stage.plugin.lastFrame.ticks, 1);
    }
  }
});

ours("ticks past the cap are dropped and reported", (stage) => {
  stage.plugin.setMaxSteps(2);
  stage.frames(10, 12);
  const { ticks, droppedTicks } = stage.plugin.lastFrame;
  assert.deepEqual([ticks, droppedTicks, stage.plugin.world.tick], [2, 3, 20]);
  assert.equal(stage.plugin.getMaxSteps(), 2);
});

ours("Babylon's sub time step changes nothing", (stage) => {
  stage.physics.setSubTimeStep(4);
  stage.run(1.01, 100);
  // Babylon holds back the last 2 ms, and the tick that is under way has run.
  assert.equal(stage.plugin.world.tick, 61);
});

ours("a paused scene is stepped by hand, rolled back and stepped again", (stage) => {
  const { plugin } = stage;
  stage.scene.physicsEnabled = false;
  stage.floor();
  const crate = stage.body(DYNAMIC, v(0, 2));
  crate.disablePreStep = false;
  plugin.onTickObservable.add(() => {
    crate.applyForce(v(3), at(crate).add(v(0, 0.5)));
  });
  const checkpoint = plugin.world.checkpoint();
  const play = () => {
    for (let tick = 0; tick < 60; tick++) plugin.step();
    stage.frames(3);
    return [plugin.world.checksum(), plugin.world.tick, at(crate).asArray()];
  };
  const outcome = play();
  assert.ok(at(crate).y < 1);
  plugin.world.restore(checkpoint);
  assert.deepEqual(play(), outcome);
});

ours("an observer can dispose the scene", (stage) => {
  stage.body(DYNAMIC, v());
  let ticks = 0;
  stage.plugin.onTickObservable.add(() => {
    ticks++;
    stage.scene.disablePhysicsEngine();
  });
  stage.frames(2, 12);
  assert.equal(ticks, 1);
  assert.ok(!stage.probe(0, 0).hasHit);
});
