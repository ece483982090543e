import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { ANIMATED, at, both, DYNAMIC, G, near, ours, STATIC, turn, v } from "./stage.js";

for (const mirror of [1, -1]) {
  both(`a body moves in world space under a parent scaled by ${String(mirror)}`, (stage) => {
    stage.weightless();
    const [parent, node] = [stage.node(v(1, 2, 3)), stage.node(v(1))];
    parent.rotationQuaternion = turn(v(0, 1), 1);
    parent.scaling.set(2, 2, 2 * mirror);
    node.parent = parent;
    const body = stage.body(DYNAMIC, node);
    const [start, nose] = [node.absolutePosition.clone(), node.getDirection(v(1))];
    body.setAngularDamping(0);
    body.setLinearVelocity(v(1));
    body.setAngularVelocity(v(0, 0, 0.5));
    stage.run(1);
    node.computeWorldMatrix(true);
    near(node.absolutePosition, start.add(v(1)), 0.02);
    near(node.getDirection(v(1)), nose.applyRotationQuaternion(turn(v(0, 0, 1), 0.5)), 0.03);
    near(node.scaling, v(1, 1, 1), 0);
  });
}

both("moving a node moves its body only with the prestep on", (stage) => {
  const wall = stage.body(STATIC, v());
  at(wall).x = 5;
  stage.frames(2);
  assert.ok(!stage.probe(5, 0).hasHit);
  wall.disablePreStep = false;
  stage.frames(2);
  assert.equal(stage.probe(5, 0).body, wall);
});

for (const fps of [22, 60, 144]) {
  const rate = `at ${String(fps)} fps`;

  both(`the prestep does not hold a falling body back ${rate}`, (stage) => {
    const body = stage.body(DYNAMIC, v());
    body.disablePreStep = false;
    stage.run(1, fps);
    near(at(body).y, -G / 2, 0.3);
  });

  both(`a prestep of one frame teleports a body ${rate}`, (stage) => {
    stage.weightless();
    const body = stage.body(DYNAMIC, v());
    for (let x = 1; x <= 5; x++) {
      at(body).x = 10 * x;
      body.disablePreStep = false;
      stage.frames(1, fps);
      body.disablePreStep = true;
      stage.frames(1, fps);
      near(at(body), v(10 * x), 1e-4);
    }
  });

  both(`a platform moved in every frame carries its load ${rate}`, (stage) => {
    const platform = stage.body(ANIMATED, v(0, -0.5), stage.box(v(10, 1, 10)));
    const crate = stage.body(DYNAMIC, v(0, 0.5));
    platform.setPrestepType(B.PhysicsPrestepType.ACTION);
    stage.scene.onBeforeAnimationsObservable.add(() => {
      at(platform).x += 1 / fps;
      // Havok's prestep would read the last frame's world matrix.
      platform.transformNode.computeWorldMatrix(true);
    });
    stage.run(2, fps);
    near(at(platform).x, 2, 0.01);
    near(crate.getLinearVelocity(), v(1), 0.03);
    near(at(crate), v(2 - 1 / G, 0.5), 0.06);
  });

  both(`an impulse at a moving mesh's centre does not spin it ${rate}`, (stage) => {
    stage.weightless();
    const body = stage.body(DYNAMIC, v());
    body.setLinearVelocity(v(10));
    stage.frames(7, fps);
    body.applyImpulse(v(0, 5), body.transformNode.getAbsolutePosition());
    near(body.getAngularVelocity(), v(), 1e-3);
  });

  ours(`a mesh is drawn where it is at the frame's time ${rate}`, (stage) => {
    stage.weightless();
    const body = stage.body(DYNAMIC, v());
    body.setLinearVelocity(v(3));
    body.disablePreStep = false;
    for (let frame = 1; frame < 40; frame++) {
      body.transformNode.rotationQuaternion = turn(v(0, 1), frame);
      stage.frames(1, fps);
      near(at(body).x, (3 * frame) / fps, 1e-4);
    }
  });

  ours(`a platform driven from the tick is drawn evenly ${rate}`, (stage) => {
    const platform = stage.body(ANIMATED, v());
    platform.setPrestepType(B.PhysicsPrestepType.ACTION);
    stage.plugin.onTickObservable.add(() => (at(platform).x += 1 / 60));
    for (let frame = 1; frame < 40; frame++) {
      stage.frames(1, fps);
      near(at(platform).x, frame / fps, 1e-4);
    }
  });
}

both("a body with sync disabled leaves its node alone", (stage) => {
  const body = stage.body(DYNAMIC, v());
  body.disableSync = true;
  stage.run(0.5);
  near(at(body), v(), 0);
  const marker = stage.node();
  stage.plugin.syncTransform(body, marker);
  near(marker.position.y, -G / 8, 0.06);
});

ours("a body under a falling parent that was given its body later stays put", (stage) => {
  const [parent, node] = [stage.node(), stage.node(v(5))];
  node.parent = parent;
  stage.body(DYNAMIC, node).setGravityFactor(0);
  stage.body(DYNAMIC, parent);
  stage.run(1, 144);
  near(node.computeWorldMatrix(true).getTranslation(), v(5), 1e-4);
});

ours("Babylon's physics viewer draws bodies, inertia and constraints", (stage) => {
  const [post, crate] = [stage.body(STATIC, v()), stage.body(DYNAMIC, v(2))];
  const hinge = new B.HingeConstraint(v(), v(-2), v(0, 0, 1), v(0, 0, 1), stage.scene);
  post.addConstraint(crate, hinge);
  const viewer = new B.PhysicsViewer(stage.scene);
  const outline = viewer.showBody(crate);
  assert.ok(viewer.showInertia(crate) && viewer.showConstraint(hinge));
  stage.run(0.3);
  assert.equal(outline?.getTotalIndices(), 36);
  assert.ok(at(crate).y < -0.3);
  near(outline.position, at(crate), 1e-5);
  viewer.dispose();
});

ours("a mirrored node keeps its rotation", (stage) => {
  const node = stage.node();
  node.scaling.z = -1;
  node.rotationQuaternion = turn(v(1, 2, 3), 1);
  stage.body(DYNAMIC, node);
  stage.run(0.5);
  near(node.rotationQuaternion, turn(v(1, 2, 3), 1), 1e-5);
});

both("the node of a sleeping body is put back if it is moved without the prestep", (stage) => {
  stage.floor();
  const crate = stage.body(DYNAMIC, v(0, 0.5));
  stage.run(3);
  at(crate).x = 4;
  stage.frames(1);
  near(at(crate), v(0, 0.5), 0.02);
});
