import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import { at, both, DYNAMIC, G, limit, near, type Stage, STATIC, v } from "./stage.js";

const Axis = B.PhysicsConstraintAxis;
const Motor = B.PhysicsConstraintMotorType;
const AXES = [
  Axis.LINEAR_X,
  Axis.LINEAR_Y,
  Axis.LINEAR_Z,
  Axis.ANGULAR_X,
  Axis.ANGULAR_Y,
  Axis.ANGULAR_Z,
];

function hang(stage: Stage, constraint: B.PhysicsConstraint, position = v()): B.PhysicsBody {
  const body = stage.body(DYNAMIC, position);
  body.setAngularDamping(0);
  stage.body(STATIC, v()).addConstraint(body, constraint);
  return body;
}

/** A weightless body that can move along or about one axis only. */
function rail(stage: Stage, free: B.PhysicsConstraintAxis, ...limits: B.Physics6DoFLimit[]) {
  stage.weightless();
  const locked = AXES.filter((axis) => axis !== free);
  const constraint = new B.Physics6DoFConstraint(
    { axisA: v(1), axisB: v(1), perpAxisA: v(0, 1), perpAxisB: v(0, 1) },
    [...locked.map((axis) => limit(axis, 0, 0)), ...limits],
    stage.scene,
  );
  const body = hang(stage, constraint);
  const pick = (linear: B.Vector3, angular: B.Vector3) =>
    [...linear.asArray(), ...angular.asArray()][free];
  const angles = () => body.transformNode.rotationQuaternion?.toEulerAngles() ?? v(NaN);
  return {
    constraint,
    offset: () => pick(at(body), angles()),
    speed: () => pick(body.getLinearVelocity(), body.getAngularVelocity()),
    launch: (speed: number) => {
      body.setLinearVelocity(v(1, 1, 1).scale(speed));
      body.setAngularVelocity(v(1, 1, 1).scale(speed));
    },
  };
}

const kinds = [
  [B.BallAndSocketConstraint, v(), v(1, 1, 1)],
  [B.HingeConstraint, v(), v(0, 0, 1)],
  [B.SliderConstraint, v(0, 0, 1), v(0, 0, 1)],
  [B.PrismaticConstraint, v(0, 0, 1), v()],
  [B.LockConstraint, v(), v()],
] as const;

for (const [Kind, linear, angular] of kinds) {
  both(`a ${Kind.name} leaves only its own motions free`, (stage) => {
    stage.weightless();
    const body = hang(stage, new Kind(v(), v(), v(0, 0, 1), v(0, 0, 1), stage.scene));
    body.setLinearVelocity(v(1, 1, 1));
    body.setAngularVelocity(v(1, 1, 1));
    stage.run(0.5);
    near(body.getLinearVelocity(), linear, 0.02);
    near(body.getAngularVelocity(), angular, 0.02);
  });
}

both("a lock between unlike axes turns the body as Babylon's normals say", (stage) => {
  stage.weightless();
  const [axisA, axisB] = [v(1, 2, 2).normalize(), v(2, -1, 2).normalize()];
  const body = hang(stage, new B.LockConstraint(v(), v(), axisA, axisB, stage.scene));
  stage.run(2);
  const rotation = body.transformNode.rotationQuaternion ?? B.Quaternion.Zero();
  near(axisB.applyRotationQuaternion(rotation), axisA, 0.02);
  near(
    axisB.getNormalToRef(v()).applyRotationQuaternion(rotation),
    axisA.getNormalToRef(v()),
    0.02,
  );
});

both("a hinged pendulum swings with its exact period", (stage) => {
  const hinge = new B.HingeConstraint(v(), v(0, 2), v(0, 0, 1), v(0, 0, 1), stage.scene);
  const bob = hang(stage, hinge, v(0, -2));
  const rate = Math.sqrt((2 * G) / (4 + 1 / 6));
  bob.setLinearVelocity(v(0.5));
  bob.setAngularVelocity(v(0, 0, 0.25));
  stage.run(1.5);
  near(at(bob).x, (0.5 / rate) * Math.sin(1.5 * rate), 0.015);
});

both("a distance constraint is a rod", (stage) => {
  const body = hang(stage, new B.DistanceConstraint(3, stage.scene), v(0.5, Math.sqrt(8.75)));
  for (let frame = 0; frame < 60; frame++) {
    stage.frames(1);
    near(at(body).length(), 3, 0.02);
  }
});

// The stretches are Havok's, whose damping follows no formula exactly.
for (const [mass, damping, stretches] of [
  [1, 0, [0.786, 0.603, 0.89]],
  [1, 1, [0.415, 0.51, 0.5]],
  [4, 4, [0.538, 1.021, 1.472]],
] as const) {
  both(`a spring with a damping of ${damping} lets down ${mass} kg`, (stage) => {
    const spring = new B.SpringConstraint(v(), v(), v(1), v(1), 2, 2, 20, damping, stage.scene);
    const body = hang(stage, spring, v(0, -2));
    body.setMassProperties({ mass });
    for (const [index, stretch] of stretches.entries()) {
      stage.run(index < 2 ? 0.5 : 1);
      near(-2 - at(body).y, stretch, damping > 0 ? 0.12 * stretch : 0.001);
    }
  });
}

for (const axis of AXES) {
  both(`limits hold on ${Axis[axis]}`, (stage) => {
    const { constraint, offset, launch } = rail(stage, axis, limit(axis, -0.3, 0.1));
    launch(-1);
    stage.run(0.6);
    near(offset(), -0.3, 0.02);
    constraint.setAxisMaxLimit(axis, 0.5);
    launch(1);
    stage.run(1);
    near(offset(), 0.5, 0.02);
    assert.equal(constraint.getAxisMode(axis), B.PhysicsConstraintAxisLimitMode.LIMITED);
    near(constraint.getAxisMinLimit(axis), -0.3, 1e-6);
    near(constraint.getAxisMaxLimit(axis), 0.5, 1e-6);
  });

  both(`motors drive ${Axis[axis]}`, (stage) => {
    const { constraint, offset, speed } = rail(stage, axis);
    constraint.setAxisMotorType(axis, Motor.VELOCITY);
    constraint.setAxisMotorTarget(axis, 1);
    constraint.setAxisMotorMaxForce(axis, 1000);
    stage.run(0.2);
    near(speed(), 1, 0.01);
    constraint.setAxisMotorType(axis, Motor.POSITION);
    constraint.setAxisMotorTarget(axis, -0.7);
    stage.run(1);
    near(offset(), -0.7, 0.01);
    assert.equal(constraint.getAxisMotorType(axis), Motor.POSITION);
    assert.equal(constraint.getAxisMotorMaxForce(axis), 1000);
  });
}

both("a motor gives no more than its maximum", (stage) => {
  const { constraint, speed } = rail(stage, Axis.ANGULAR_X);
  constraint.setAxisMotorType(Axis.ANGULAR_X, Motor.VELOCITY);
  constraint.setAxisMotorTarget(Axis.ANGULAR_X, 100);
  constraint.setAxisMotorMaxForce(Axis.ANGULAR_X, 1);
  stage.run(0.5);
  near(speed(), 3, 0.05);
});

both("axis friction is a force", (stage) => {
  const { constraint, speed, launch } = rail(stage, Axis.LINEAR_X);
  constraint.setAxisFriction(Axis.LINEAR_X, 0.5);
  launch(2);
  stage.run(1);
  near(speed(), 1.5, 0.01);
  assert.equal(constraint.getAxisFriction(Axis.LINEAR_X), 0.5);
});

both("an axis is freed and locked again", (stage) => {
  const { constraint, speed, launch } = rail(stage, Axis.LINEAR_X);
  for (const mode of ["LOCKED", "FREE"] as const) {
    constraint.setAxisMode(Axis.LINEAR_X, B.PhysicsConstraintAxisLimitMode[mode]);
    launch(1);
    stage.run(0.2);
    near(speed(), mode === "FREE" ? 1 : 0, 0.01);
  }
});

both("a constraint is disabled, enabled and disposed", (stage) => {
  const lock = new B.LockConstraint(v(0, -2), v(), v(1), v(1), stage.scene);
  const body = hang(stage, lock, v(0, -2));
  assert.ok(lock.isEnabled);
  assert.equal(lock.getBodiesUsingConstraint()[0]?.childBody, body);
  lock.isEnabled = false;
  stage.run(0.2);
  assert.ok(at(body).y < -2.15);
  lock.isEnabled = true;
  stage.run(0.5);
  near(at(body).y, -2, 0.02);
  lock.dispose();
  body.setLinearVelocity(v(0, -0.1));
  stage.run(0.5);
  assert.ok(at(body).y < -3);
  assert.deepEqual(lock.getBodiesUsingConstraint(), []);
});

both("joined bodies collide only when the constraint says so", (stage) => {
  for (const collision of [true, false]) {
    const slider = new B.SliderConstraint(v(), v(), v(0, 1), v(0, 1), stage.scene);
    const body = hang(stage, slider, v(0, 1.2));
    slider.isCollisionsEnabled = collision;
    stage.run(1);
    assert.equal(at(body).y > 0.95, collision);
    assert.equal(Number(slider.isCollisionsEnabled), Number(collision));
    for (const each of [...stage.physics.getBodies()]) each.dispose();
    slider.dispose();
  }
});

both("a ragdoll falls and stays in one piece", (stage) => {
  stage.floor();
  const skeleton = new B.Skeleton("", "", stage.scene);
  const hip = new B.Bone("hip", skeleton, null, B.Matrix.Translation(0, 2, 0));
  const knee = new B.Bone("knee", skeleton, hip, B.Matrix.Translation(0.1, -0.5, 0));
  new B.Bone("foot", skeleton, knee, B.Matrix.Translation(0.1, -0.5, 0));
  const bones = { bones: ["hip", "knee", "foot"], size: 0.3, min: -1, max: 1 };
  const config = [Object.assign(new B.RagdollBoneProperties(), bones)];
  const ragdoll = new B.Ragdoll(skeleton, stage.node(), config);
  stage.frames(2);
  ragdoll.ragdoll();
  stage.run(3);
  const [top, middle] = [0, 1].map((index) => at(ragdoll.getAggregate(index).body));
  assert.ok(top && middle && top.y > 0.1 && top.y < 1.3);
  assert.ok(B.Vector3.Distance(top, middle) < 0.7);
});
