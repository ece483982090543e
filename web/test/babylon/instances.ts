import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { both, DYNAMIC, near, ours, type Stage, STATIC, v } from "./stage.js";

function crates(stage: Stage, scale = 1) {
  const mesh = B.CreateBox("crate", {}, stage.scene);
  const matrices = new Float32Array(4 * 16);
  for (let index = 0; index < 4; index++) {
    const size = v(scale, scale, scale);
    B.Matrix.Compose(size, B.Quaternion.Identity(), v(3 * index, 2)).copyToArray(
      matrices,
      16 * index,
    );
  }
  mesh.thinInstanceSetBuffer("matrix", matrices, 16, false);
  mesh.thinInstanceCount = 3;
  const place = (index: number) => B.Vector3.FromArray(matrices, 16 * index + 12);
  return { mesh, matrices, place, body: stage.body(DYNAMIC, mesh) };
}

both("thin instances are bodies of their own", (stage) => {
  stage.floor();
  const { body, place } = crates(stage);
  body.setGravityFactor(0, 1);
  body.setLinearVelocity(v(0, 0, 1), 1);
  body.setMotionType(STATIC, 2);
  const landed = new Set<number>();
  body.setCollisionCallbackEnabled(true);
  body.getCollisionObservable(0).add((event) => landed.add(event.colliderIndex));
  stage.run(1);
  near(place(0), v(0, 0.5), 0.02);
  near(place(1), v(3, 2, 1), 0.02);
  near(place(2), v(6, 2), 1e-6);
  assert.deepEqual([body.numInstances, stage.probe(6, 0).bodyIndex, [...landed]], [3, 2, [0]]);
});

both("thin instances are added and removed", (stage) => {
  const floor = stage.floor();
  const { mesh, body, place } = crates(stage);
  mesh.thinInstanceCount = 4;
  body.updateBodyInstances();
  stage.run(1.2);
  near(place(3), v(9, 0.5), 0.02);
  near(body.getMassProperties(3).mass, 1, 1e-6);
  mesh.thinInstanceCount = 2;
  body.updateBodyInstances();
  stage.frames(1);
  assert.equal(body.numInstances, 2);
  assert.ok(stage.probe(6, 0).body === floor && stage.probe(3, 0).body === body);
});

both("a thin instance is teleported, and joined by its index", (stage) => {
  const { body, matrices, place } = crates(stage);
  const lock = new B.LockConstraint(v(3), v(), v(1), v(1), stage.scene);
  body.setMotionType(STATIC, 0);
  body.addConstraint(body, lock, 0, 1);
  body.disablePreStep = false;
  matrices[2 * 16 + 14] = 7;
  stage.run(0.5);
  near(place(1), v(3, 2), 0.02);
  near(place(2), v(6, 0.77, 7), 0.06);
  assert.equal(lock.getBodiesUsingConstraint()[0]?.childBodyIndex, 1);
});

both("an instanced mesh takes its source's geometry", (stage) => {
  stage.floor();
  const copy = B.CreateBox("", { size: 2 }, stage.scene).createInstance("");
  copy.position.y = 2;
  new B.PhysicsAggregate(copy, B.PhysicsShapeType.CONVEX_HULL, { mass: 1, restitution: 0 });
  stage.run(1);
  near(copy.position.y, 1, 0.02);
});

ours("thin instances keep their scale", (stage) => {
  const { body, matrices } = crates(stage, 0.3);
  body.setAngularVelocity(v(1, 2, 3));
  stage.run(2, 144);
  near(B.Vector3.FromArray(matrices, 16).length(), 0.3, 1e-6);
});

ours("a ray ignores all the instances of a body", (stage) => {
  const floor = stage.floor();
  assert.equal(stage.probe(3, 0, { ignoreBody: crates(stage).body }).body, floor);
});

ours("a mesh can get its thin instances after its body", (stage) => {
  const mesh = B.CreateBox("", {}, stage.scene);
  const body = stage.body(STATIC, mesh);
  mesh.thinInstanceSetBuffer("matrix", Float32Array.from(B.Matrix.Translation(5, 0, 0).asArray()));
  body.updateBodyInstances();
  assert.deepEqual([stage.probe(0, 0).hasHit, stage.probe(5, 0).hasHit], [false, true]);
});
