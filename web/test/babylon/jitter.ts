// What must hold at any frame rate, with frames of uneven length.
import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import {
  ANIMATED,
  at,
  both,
  DYNAMIC,
  G,
  limit,
  near,
  ours,
  type Stage,
  STATIC,
  v,
} from "./stage.js";

const { ANGULAR_X, ANGULAR_Y, ANGULAR_Z } = B.PhysicsConstraintAxis;
const NONE = null as never;
const rotationOf = (body: B.PhysicsBody) =>
  body.transformNode.rotationQuaternion ?? B.Quaternion.Zero();

function hang(stage: Stage, constraint: B.PhysicsConstraint, x = 0): B.PhysicsBody {
  stage.weightless();
  const body = stage.body(DYNAMIC, v(x));
  stage.body(STATIC, v(x)).addConstraint(body, constraint);
  return body;
}

for (const fps of [30, 60, 144]) {
  const driven = (stage: Stage, speed: number, eachFrame?: (body: B.PhysicsBody) => void) => {
    stage.weightless();
    const body = stage.body(ANIMATED, v());
    stage.jitter(0.5, fps, (time) => {
      body.setTargetTransform(v(speed * time), B.Quaternion.Identity());
      eachFrame?.(body);
    });
    return body;
  };

  both(`a driven body that turns dynamic keeps its speed, at ${fps} fps`, (stage) => {
    const body = driven(stage, 5);
    body.setMotionType(DYNAMIC);
    const speed = body.getLinearVelocity().x;
    stage.jitter(0.2, fps);
    near(body.getLinearVelocity(), v(speed), 0.01);
    // Havok sets the velocity from the length of the frame before.
    near(speed, 5, stage.plugin instanceof B.HavokPlugin ? 4 : 0.01);
  });

  for (const type of [DYNAMIC, ANIMATED]) {
    both(
      `a velocity replaces a ${B.PhysicsMotionType[type]} body's target, at ${fps} fps`,
      (stage) => {
        const body = driven(stage, 1);
        body.setMotionType(type);
        body.setLinearVelocity(v(0, 0, 10));
        stage.jitter(0.2, fps);
        near(body.getLinearVelocity(), v(0, 0, 10), 0.01);
      },
    );
  }

  ours(`setting a spin leaves a target its position, at ${fps} fps`, (stage) => {
    const body = driven(stage, 2, (body) => body.setAngularVelocity(v(0, 1)));
    stage.jitter(0.3, fps);
    near(at(body), v(1.04), 0.05);
    near(body.getAngularVelocity(), v(0, 1), 0.1);
  });

  both(`a ragdoll comes to rest, at ${fps} fps`, (stage) => {
    stage.floor();
    const skeleton = new B.Skeleton("", "", stage.scene);
    const config = Array.from({ length: 7 }, (_, index) => {
      const offset = B.Matrix.Translation(0, index === 0 ? 1.5 : 0.4, 0);
      const { name } = new B.Bone(`bone${index}`, skeleton, skeleton.bones.at(-1), offset);
      return Object.assign(new B.RagdollBoneProperties(), { bone: name, size: 0.2 });
    });
    const ragdoll = new B.Ragdoll(skeleton, stage.node(), config);
    stage.frames(1);
    ragdoll.ragdoll();
    stage.jitter(6, fps);
    for (const index of config.keys())
      near(ragdoll.getAggregate(index).body.getLinearVelocity(), v(), 0.5);
  });

  both(`hinge axes at a right angle align, at ${fps} fps`, (stage) => {
    const axes = [v(1), v(0, 1), v(0, 0, 1)];
    const pairs = axes.flatMap((a) => axes.map((b) => [a, b] as const));
    const hinges = pairs.map(([a, b], index) => {
      return {
        a,
        b,
        body: hang(stage, new B.HingeConstraint(v(), v(), a, b, stage.scene), 5 * index),
      };
    });
    stage.jitter(2, fps);
    for (const { a, b, body } of hinges) near(b.applyRotationQuaternion(rotationOf(body)), a, 0.02);
  });

  both(`a hinge limited to a whole turn stops, at ${fps} fps`, (stage) => {
    const bodies = [-Math.PI, 0].map((min) => {
      const limits = [
        limit(ANGULAR_X, min, min + 2 * Math.PI),
        limit(ANGULAR_Y, 0, 0),
        limit(ANGULAR_Z, 0, 0),
      ];
      return hang(stage, new B.Physics6DoFConstraint({}, limits, stage.scene), 2 * min);
    });
    for (const body of bodies) body.setAngularVelocity(v(5));
    stage.jitter(2, fps);
    for (const body of bodies) near(body.getAngularVelocity(), v(), 0.5);
  });

  both(`an angular spring has the damping that it says, at ${fps} fps`, (stage) => {
    const spring = Object.assign(limit(ANGULAR_X, -1e-4, 1e-4), { stiffness: 5, damping: 0.1 });
    const limits = [spring, limit(ANGULAR_Y, 0, 0), limit(ANGULAR_Z, 0, 0)];
    const body = hang(stage, new B.Physics6DoFConstraint({}, limits, stage.scene));
    body.setAngularVelocity(v(5));
    stage.jitter(0.28, fps);
    near(rotationOf(body).toEulerAngles().x, 0.82, 0.05);
  });

  both(`a bullet that disposes itself is heard by its target, at ${fps} fps`, (stage) => {
    const [target, bullet] = [stage.floor(), stage.body(DYNAMIC, v(0, 1), stage.ball())];
    let hits = 0;
    for (const body of [target, bullet]) body.setCollisionCallbackEnabled(true);
    bullet.getCollisionObservable().add(() => bullet.dispose());
    target.getCollisionObservable().add(() => hits++);
    stage.jitter(1, fps);
    assert.equal(hits, 1);
  });

  both(`a trigger falls through a trigger, at ${fps} fps`, (stage) => {
    const shape = stage.box();
    shape.isTrigger = true;
    stage.body(STATIC, v(), shape);
    stage.body(DYNAMIC, v(0, 2), shape);
    const types: string[] = [];
    stage.plugin.onTriggerCollisionObservable.add((event) => types.push(event.type));
    stage.jitter(1.2, fps);
    assert.deepEqual(types, ["TRIGGER_ENTERED", "TRIGGER_EXITED"]);
  });

  both(`the prestep stands a capsule upright on a glTF root, at ${fps} fps`, (stage) => {
    stage.floor();
    const root = stage.node(v(0, 1));
    [root.scaling, root.rotationQuaternion] = [v(1, 1, -1), new B.Quaternion(0, 1, 0, 0)];
    const body = stage.body(
      DYNAMIC,
      root,
      new B.PhysicsShapeCapsule(v(0, 0.5), v(0, 1.5), 0.5, stage.scene),
    );
    body.setMassProperties({ mass: 1, inertia: v() });
    body.disablePreStep = false;
    stage.jitter(1.5, fps);
    near(at(body), v(), 0.04);
    near(rotationOf(body), new B.Quaternion(0, 1, 0, 0), 1e-3);
  });

  both(
    `null is a value left out, and mass and friction may be infinite, at ${fps} fps`,
    (stage) => {
      const shape = new B.PhysicsShapeContainer(stage.scene);
      const box = new B.PhysicsShapeBox(v(), NONE, v(1, 1, 1), stage.scene);
      box.material = { friction: Infinity };
      shape.addChild(box, v(), NONE, NONE);
      const body = stage.body(DYNAMIC, v(), shape);
      body.setMassProperties({ mass: Infinity });
      stage.jitter(0.3, fps);
      for (const query of [NONE, { membership: NONE, collideWith: NONE }]) {
        near(stage.probe(0, 0, query).hitPointWorld, v(0, 0.5), 0.01);
      }
    },
  );

  ours(`a time step of 0 pauses, and the time scale slows, at ${fps} fps`, (stage) => {
    const [{ plugin }, body] = [stage, stage.body(DYNAMIC, v())];
    plugin.setTimeStep(0);
    stage.jitter(0.3, fps);
    assert.deepEqual([plugin.world.tick, plugin.getTimeStep()], [0, 0]);
    plugin.setTimeStep(1 / 60);
    plugin.timeScale = 0.25;
    stage.jitter(2, fps);
    near(plugin.world.tick, 31, 1);
    near(body.getLinearVelocity().y, -G / 2, 0.4);
  });

  ours(`a body is taken out from under a sleeper, and put back, at ${fps} fps`, (stage) => {
    const [{ plugin }, floor, crate] = [stage, stage.floor(), stage.body(DYNAMIC, v(0, 0.5))];
    stage.jitter(2, fps);
    assert.ok(plugin.world.body(plugin.idOf(crate)).isAsleep);
    plugin.setBodyEnabled(floor, false);
    stage.jitter(1, fps);
    assert.ok(at(crate).y < -3 && !stage.probe(5, 5).hasHit && !plugin.isBodyEnabled(floor));
    plugin.setBodyEnabled(floor, true);
    assert.ok(stage.probe(5, 5).body === floor);
  });
}

both("a body of any mass falls and rests", (stage) => {
  stage.floor();
  const extremes = [1e-12, 1e20].map((mass, index) => {
    const body = stage.body(DYNAMIC, v(3 * index, 1));
    body.setMassProperties({ mass });
    return body;
  });
  stage.run(1.5);
  for (const body of extremes) near(at(body).y, 0.5, 0.02);
});

ours("nothing turns a body about an axis of infinite inertia", (stage) => {
  const top = stage.body(DYNAMIC, v());
  top.setMassProperties({ mass: 1, inertia: v(Infinity, 1, Infinity) });
  top.applyAngularImpulse(v(1, 1, 1));
  near(top.getAngularVelocity(), v(0, 1), 1e-3);
});

both("a constraint's limit may be null, and its friction infinite", (stage) => {
  const { LINEAR_X, LINEAR_Y } = B.PhysicsConstraintAxis;
  const stop = Object.assign(limit(LINEAR_X, NONE, 1), { stiffness: NONE, damping: NONE });
  const constraint = new B.Physics6DoFConstraint({}, [stop], stage.scene);
  const body = hang(stage, constraint);
  constraint.setAxisFriction(LINEAR_Y, Infinity);
  body.setLinearVelocity(v(3, 3));
  stage.run(1);
  near(at(body), v(1), 0.03);
});

both("a ray without a query misses a shape that is in no group", (stage) => {
  const shape = stage.box();
  shape.filterMembershipMask = 0;
  stage.body(STATIC, v(), shape);
  stage.frames(1);
  assert.ok(!stage.probe(0, 0).hasHit);
});

ours("a rollback moves the node of a body that had come to rest", (stage) => {
  stage.floor();
  const [{ world }, crate] = [stage.plugin, stage.body(DYNAMIC, v(0, 2))];
  const checkpoint = world.checkpoint();
  stage.run(3);
  world.restore(checkpoint);
  stage.plugin.step();
  near(at(crate).y, 2, 0.01);
});
