import assert from "node:assert/strict";
import { test } from "node:test";

import * as B from "@babylonjs/core";

import { Arena, picture } from "./arena.js";
import { at, DYNAMIC, near, newStage, ours, STATIC, v } from "./stage.js";

function crate(scene: B.Scene, name: string, position = v(0, 2)): B.PhysicsAggregate {
  const mesh = B.CreateBox(name, {}, scene);
  mesh.position.copyFrom(position);
  return new B.PhysicsAggregate(mesh, B.PhysicsShapeType.BOX, { mass: 1 });
}

ours("a rollback unmakes a body, and its mesh if that was made for it", (stage) => {
  const { plugin, scene, physics } = stage;
  const older = B.CreateBox("older", {}, scene);
  const checkpoint = plugin.world.checkpoint();
  const bodies = [crate(scene, "newer").body, stage.body(DYNAMIC, older)];
  plugin.step();
  plugin.world.restore(checkpoint);
  assert.ok(bodies.every((body) => body.isDisposed));
  assert.deepEqual([scene.meshes, physics.getBodies(), plugin.numBodies], [[older], [], 0]);
  near(older.absolutePosition, v(), 0);
});

ours(
  "a disposed mesh is hidden, comes back with a rollback, and goes with the history",
  (stage) => {
    const { plugin, scene } = stage;
    const root = stage.node();
    const { body, transformNode: mesh, shape } = crate(scene, "crate");
    mesh.parent = root;
    const checkpoint = plugin.world.checkpoint();
    for (const node of [mesh, root]) {
      stage.run(0.2);
      node.dispose();
      assert.deepEqual([mesh.isEnabled(), mesh.isDisposed(), body.isDisposed], [false, true, true]);
      assert.ok(!stage.probe(0, 0).hasHit);
      plugin.world.restore(checkpoint);
      assert.deepEqual(
        [mesh.isEnabled(), mesh.isDisposed(), body.isDisposed],
        [true, false, false],
      );
      assert.deepEqual([mesh.physicsBody, stage.probe(0, 0).body, body.shape], [body, body, shape]);
      near(at(body), v(0, 2), 1e-6);
    }
    mesh.dispose();
    assert.ok(scene.getMeshByName("crate"));
    plugin.world.forgetBefore(plugin.world.checkpoint());
    assert.equal(scene.getMeshByName("crate"), null);
  },
);

ours("a rollback undoes a change of shape, scale, material, mass, type and tick", (stage) => {
  const { plugin, scene } = stage;
  const { body, transformNode: mesh, shape } = crate(scene, "crate");
  const checkpoint = plugin.world.checkpoint();
  [shape.material, shape.isTrigger] = [{ friction: 3 }, true];
  body.shape = stage.ball(2);
  mesh.scaling.setAll(4);
  body.setMassProperties({ mass: 9 });
  body.setMotionType(STATIC);
  plugin.setTimeStep(1 / 30);
  plugin.step();
  plugin.world.restore(checkpoint);
  assert.deepEqual(
    [body.shape, shape.material.friction, shape.isTrigger, mesh.scaling.x],
    [shape, 0.2, false, 1],
  );
  assert.deepEqual(
    [body.getMassProperties().mass, body.getMotionType(), plugin.getTimeStep()],
    [1, DYNAMIC, 1 / 60],
  );
  stage.run(0.5);
  near(at(body).y, 2 - 9.81 / 8, 0.05);
});

ours("a rollback gives back the thin instances that there were", (stage) => {
  const mesh = B.CreateBox("", {}, stage.scene);
  const rows = [0, 2, 4].flatMap((x) => [...B.Matrix.Translation(x, 0, 0).asArray()]);
  mesh.thinInstanceSetBuffer("matrix", Float32Array.from(rows), 16, false);
  mesh.thinInstanceCount = 2;
  const body = stage.body(DYNAMIC, mesh);
  const checkpoint = stage.plugin.world.checkpoint();
  for (const count of [3, 1]) {
    mesh.thinInstanceCount = count;
    body.updateBodyInstances();
    stage.run(0.2);
    stage.plugin.world.restore(checkpoint);
    assert.deepEqual([body.numInstances, mesh.thinInstanceCount], [2, 2]);
    assert.equal(stage.probe(2, 0).bodyIndex, 1);
  }
});

ours("a restore within a tick is refused", ({ plugin }) => {
  const checkpoint = plugin.world.checkpoint();
  plugin.onTickObservable.add(() => plugin.world.restore(checkpoint));
  assert.throws(() => plugin.step(), /restore it between two/);
});

for (const seed of [1, 2]) {
  test(`wrong guesses leave no trace in the world or the scene (seed ${seed})`, () => {
    const [straight, guessing] = [newStage(), newStage()].map((stage) => {
      const arena = new Arena(stage);
      const play = (dice: number) => {
        arena.act(dice);
        stage.plugin.step();
      };
      return { scene: stage.scene, plugin: stage.plugin, play };
    });
    assert.ok(straight && guessing);
    const { world } = guessing.plugin;
    for (let tick = 0; tick < 150; tick++) {
      const checkpoint = world.checkpoint();
      world.forgetBefore(checkpoint);
      for (let ahead = 0; ahead < tick % 6; ahead++) guessing.play(seed + 977 * tick + ahead);
      world.restore(checkpoint);
      assert.deepEqual(picture(guessing.scene), picture(straight.scene), `before tick ${tick}`);
      for (const { play } of [straight, guessing]) play(1000 * seed + tick);
      assert.equal(world.checksum(), straight.plugin.world.checksum(), `tick ${tick}`);
    }
    world.forgetHistory();
    assert.equal(guessing.scene.getNodes().length, straight.scene.getNodes().length);
    for (const { scene } of [straight, guessing]) scene.getEngine().dispose();
  });
}
