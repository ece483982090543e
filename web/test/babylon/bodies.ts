import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { ANIMATED, at, both, DYNAMIC, G, near, ours, STATIC, turn, v } from "./stage.js";

both("a body falls freely, scaled by its gravity factor", (stage) => {
  const [plain, light] = [stage.body(DYNAMIC, v()), stage.body(DYNAMIC, v(5))];
  light.setGravityFactor(0.5);
  stage.run(1);
  near(at(plain).y, -4.924, 0.002);
  near(plain.getLinearVelocity(), v(0, -G), 0.01);
  near(light.getLinearVelocity(), v(0, -G / 2), 0.01);
  assert.equal(light.getGravityFactor(), 0.5);
});

both("a new body has Babylon's usual defaults", (stage) => {
  const body = new B.PhysicsBody(stage.node(), DYNAMIC, false, stage.scene);
  body.shape = stage.box();
  near(body.getLinearDamping(), 0, 0);
  near(body.getAngularDamping(), 0.1, 1e-6);
  assert.deepEqual([body.getEventMask(), body.motionType], [0, DYNAMIC]);
  const { density, filterCollideMask, filterMembershipMask, material } = body.shape;
  assert.deepEqual([density, filterCollideMask, filterMembershipMask], [1000, -1, -1]);
  assert.deepEqual([material.friction, material.restitution], [0.5, 0]);
});

both("mass follows from density, and inertia is per unit mass", (stage) => {
  const shape = stage.box(v(1, 2, 3));
  const body = stage.body(DYNAMIC, v(), shape);
  shape.density = 10;
  near(body.computeMassProperties().mass, 60, 1e-3);
  body.setMassProperties({ mass: 2 });
  near(body.getMassProperties().mass, 2, 1e-6);
  near(body.getMassProperties().inertia, v(13 / 12, 10 / 12, 5 / 12), 1e-3);
  body.applyAngularImpulse(v(1));
  near(body.getAngularVelocity(), v(6 / 13), 0.005);
});

both("a zero moment of inertia locks its axis", (stage) => {
  const body = stage.body(DYNAMIC, v());
  body.setMassProperties({ mass: 2, inertia: v(1, 0, 4) });
  body.applyAngularImpulse(v(1, 1, 1));
  near(body.getAngularVelocity(), v(0.5, 0, 0.125), 1e-3);
});

ours("a plain shape weighs what the engine says of it within a container", (stage) => {
  const [low, high, { scene }] = [v(1, 0.5, 2), v(1, 2, 2), stage];
  const shapes = [
    new B.PhysicsShapeBox(low, B.Quaternion.Identity(), v(1, 2, 3), scene),
    new B.PhysicsShapeSphere(low, 0.7, scene),
    new B.PhysicsShapeCapsule(low, high, 0.3, scene),
    new B.PhysicsShapeCylinder(low, high, 0.3, scene),
  ];
  for (const shape of shapes) {
    const container = new B.PhysicsShapeContainer(scene);
    container.addChild(shape);
    const [plain, held] = [shape, container].map((it) =>
      stage.body(DYNAMIC, v(), it).computeMassProperties(),
    );
    for (const key of ["mass", "centerOfMass", "inertia", "inertiaOrientation"] as const) {
      near(plain?.[key], held?.[key] ?? NaN, key === "mass" ? 1e-3 : 1e-6);
    }
  }
});

both("an impulse turns a body about the centre of mass it was given", (stage) => {
  const body = stage.body(DYNAMIC, v(3));
  body.setMassProperties({ mass: 2, centerOfMass: v(0, -0.25) });
  body.applyImpulse(v(1), v(3));
  near(body.getLinearVelocity(), v(0.5), 1e-4);
  near(body.getAngularVelocity(), v(0, 0, -0.75), 0.005);
});

both("forces and torques act for one step", (stage) => {
  stage.weightless();
  const body = stage.body(DYNAMIC, v());
  body.setAngularDamping(0);
  body.applyForce(v(60), v());
  body.applyTorque(v(0, 10));
  stage.frames(5);
  near(body.getLinearVelocity(), v(1), 1e-3);
  near(body.getAngularVelocity(), v(0, 1), 0.01);
});

both("damping fades speed and spin", (stage) => {
  stage.weightless();
  const body = stage.body(DYNAMIC, v());
  body.setLinearDamping(1);
  body.setAngularDamping(2);
  body.setLinearVelocity(v(10));
  body.setAngularVelocity(v(0, 10));
  stage.run(1);
  near(body.getLinearVelocity().x, 10 / Math.E, 0.05);
  near(body.getAngularVelocity().y, 10 / Math.E ** 2, 0.05);
});

both("velocity limits cap a body", (stage) => {
  stage.physics.setVelocityLimits(3, 2);
  const body = stage.body(DYNAMIC, v());
  body.setAngularVelocity(v(0, 10));
  body.setAngularDamping(0);
  stage.run(1);
  near(body.getLinearVelocity().y, -3, 0.2);
  near(body.getAngularVelocity().y, 2, 0.05);
  assert.equal(stage.physics.getMaxLinearVelocity(), 3);
  assert.equal(stage.physics.getMaxAngularVelocity(), 2);
});

both("a body changes its motion type", (stage) => {
  const body = stage.body(STATIC, v());
  body.setLinearVelocity(v(1));
  stage.run(0.5);
  near(at(body), v(), 0);
  body.setMotionType(DYNAMIC);
  stage.run(0.5);
  near(body.getLinearVelocity(), v(0, -G / 2), 0.01);
  near(body.getMassProperties().mass, 1, 1e-6);
  body.setMotionType(ANIMATED);
  body.setLinearVelocity(v(2));
  stage.run(1);
  near(at(body).x, 2, 0.04);
  assert.equal(body.getMotionType(), ANIMATED);
});

both("a body that starts asleep hangs until it is pushed or hit", (stage) => {
  const [pushed, hit, left] = [0, 10, 20].map((x) => {
    const body = new B.PhysicsBody(stage.node(v(x)), DYNAMIC, true, stage.scene);
    body.shape = stage.box();
    body.setMassProperties({ mass: 1 });
    return body;
  }) as [B.PhysicsBody, B.PhysicsBody, B.PhysicsBody];
  stage.run(0.5);
  near(at(pushed), v(), 1e-6);
  assert.equal(pushed.getGravityFactor(), 1);
  pushed.applyImpulse(v(0, 0, 1), v());
  stage.body(DYNAMIC, v(10, 1.2));
  stage.run(1);
  near(pushed.getLinearVelocity(), v(0, -G, 1), 0.01);
  assert.ok(hit.getLinearVelocity().y < -7);
  near(at(left), v(20), 1e-6);
});

ours("a stack that starts asleep wakes as a whole", (stage) => {
  stage.floor();
  const [bottom, , top] = [0.5, 1.5, 2.5].map((y) => {
    const body = new B.PhysicsBody(stage.node(v(0, y)), DYNAMIC, true, stage.scene);
    body.shape = stage.box();
    return body;
  }) as [B.PhysicsBody, B.PhysicsBody, B.PhysicsBody];
  stage.run(1);
  bottom.dispose();
  stage.run(2);
  near(at(top).y, 1.5, 0.02);
});

both("what lay on a disposed body falls", (stage) => {
  const [floor, crate] = [stage.floor(), stage.body(DYNAMIC, v(0, 0.5))];
  stage.run(0.25);
  floor.transformNode.dispose();
  stage.run(1);
  assert.ok(floor.isDisposed && at(crate).y < -4);
  assert.equal(stage.plugin.numBodies, 1);
});

both("a clone has the shape, mass and damping of its source", (stage) => {
  stage.floor();
  const source = stage.body(DYNAMIC, v(0, 1), stage.ball(0.25));
  source.setMassProperties({ mass: 3 });
  source.setLinearDamping(0.5);
  const clone = source.clone(stage.node(v(5, 1)));
  stage.run(1.5);
  near(at(clone), v(5, 0.25), 0.01);
  near(clone.getMassProperties().mass, 3, 1e-5);
  near(clone.getMassProperties().inertia, v(0.025, 0.025, 0.025), 1e-3);
  near(clone.getLinearDamping(), 0.5, 1e-6);
});

for (const type of [ANIMATED, DYNAMIC]) {
  both(`a ${B.PhysicsMotionType[type]} body reaches its target transform`, (stage) => {
    stage.weightless();
    const body = stage.body(type, v());
    const rotation = turn(v(0, 1), 0.3);
    stage.scene.onBeforePhysicsObservable.add(() => {
      body.setTargetTransform(v(1, 0.5), rotation);
    });
    stage.frames(5);
    near(at(body), v(1, 0.5), 0.01);
    near(body.transformNode.rotationQuaternion, rotation, 0.01);
  });
}

ours("an always active body never sleeps", (stage) => {
  stage.floor();
  const body = stage.body(DYNAMIC, v(0, 0.5));
  let touches = 0;
  body.setCollisionCallbackEnabled(true);
  body.getCollisionObservable().add(() => touches++);
  stage.plugin.setActivationControl(body, B.PhysicsActivationControl.ALWAYS_ACTIVE);
  stage.run(3);
  assert.equal(touches, 180);
  stage.plugin.setActivationControl(body, B.PhysicsActivationControl.SIMULATION_CONTROLLED);
  stage.run(3);
  near(touches, 180, 35);
});

both("an always inactive body stays put, and holds others up", (stage) => {
  const [held, crate] = [stage.body(DYNAMIC, v()), stage.body(DYNAMIC, v(0, 2))];
  stage.plugin.setActivationControl(held, B.PhysicsActivationControl.ALWAYS_INACTIVE);
  stage.run(1);
  near(at(held), v(), 1e-6);
  near(at(crate).y, 1, 0.01);
  assert.equal(held.getMotionType(), DYNAMIC);
  stage.plugin.setActivationControl(held, B.PhysicsActivationControl.ALWAYS_ACTIVE);
  stage.run(1);
  assert.ok(at(held).y < -4);
});

both("a dynamic body of no mass does not fall", (stage) => {
  const body = stage.body(DYNAMIC, v());
  body.setMassProperties({ mass: 0 });
  stage.run(0.5);
  near(at(body), v(), 0);
});

both("a mesh weighs as much as the box around it", (stage) => {
  const cone = B.CreateCylinder("", { diameterTop: 0, height: 2 }, stage.scene);
  const { body } = new B.PhysicsAggregate(cone, B.PhysicsShapeType.MESH, { mass: 1 });
  near(body.computeMassProperties().mass, 2000, 20);
  near(body.getMassProperties().centerOfMass, v(), 0.01);
});

ours("a rollback puts a body that started asleep back to sleep", (stage) => {
  const { plugin } = stage;
  const body = new B.PhysicsBody(stage.node(), DYNAMIC, true, stage.scene);
  body.shape = stage.box();
  stage.body(DYNAMIC, v(0, 3)).setMassProperties({ mass: 1000 });
  const checkpoint = plugin.world.checkpoint();
  const play = () => {
    for (let tick = 0; tick < 90; tick++) plugin.step();
    assert.ok(body.getLinearVelocity().y < -9);
    return plugin.world.checksum();
  };
  const outcome = play();
  plugin.world.restore(checkpoint);
  assert.equal(play(), outcome);
});
