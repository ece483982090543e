import assert from "node:assert/strict";
import { test } from "node:test";

import * as B from "@babylonjs/core";

import { SamestepPlugin } from "../../src/babylon/index.js";
import { at, DYNAMIC, limit, near, ours, STATIC, v } from "./stage.js";

const { LINEAR_X, LINEAR_DISTANCE } = B.PhysicsConstraintAxis;

test("the plugin wants a loaded engine", () => {
  for (const engine of [undefined, true, Promise.resolve()]) {
    assert.throws(() => new SamestepPlugin(engine as never), /await loadEngine\(\)/);
  }
});

ours("what is not supported says so", ({ scene }) => {
  const rope = new B.Physics6DoFConstraint({}, [], scene);
  const calls = [
    () => rope.setAxisMotorType(LINEAR_DISTANCE, B.PhysicsConstraintMotorType.VELOCITY),
    () => rope.setAxisFriction(LINEAR_DISTANCE, 1),
  ];
  for (const call of calls) assert.throws(call, /SamestepPlugin does not support/);
});

test("the plugin has every public method that HavokPlugin has", () => {
  const names = Object.getOwnPropertyNames(B.HavokPlugin.prototype);
  const missing = names.filter(
    (name) => !name.startsWith("_") && !(name in SamestepPlugin.prototype),
  );
  assert.deepEqual(missing, []);
});

ours("bad values are named, and change nothing", (stage) => {
  const { plugin, scene } = stage;
  const [shape, container] = [stage.box(), new B.PhysicsShapeContainer(scene)];
  container.addChild(shape);
  const body = stage.body(DYNAMIC, v(), container);
  const rope = new B.Physics6DoFConstraint({}, [limit(LINEAR_X, 0, 1)], scene);
  stage.body(STATIC, v(5)).addConstraint(body, rope);
  const before = plugin.world.checksum();
  const calls: [() => unknown, RegExp][] = [
    [() => plugin.setTimeStep(-1), /time step is -1.*timeScale/],
    [() => (plugin.timeScale = NaN), /time scale is NaN/],
    [() => plugin._hknp.HP_World_RemoveBody(), /setBodyEnabled/],
    [() => plugin.setTimeStep(16), /time step is 16/],
    [() => plugin.setMaxSteps(1.5), /1\.5/],
    [() => plugin.setGravity(v(NaN)), /gravity/],
    [() => stage.ball(-1), /radius is -1/],
    [() => stage.box(v(1, NaN, 1)), /NaN/],
    [() => stage.box(v(1, -2, 1)), /-[12]/],
    [() => new B.PhysicsShapeHeightField(1, 1, 3, 3, new Float32Array(8), scene), /8 heights/],
    [() => new B.PhysicsShapeMesh(new B.Mesh("void", scene), scene), /"void" has no/],
    [() => (shape.material = { friction: -1 }), /friction is -1/],
    [() => (shape.density = NaN), /density is NaN/],
    [() => container.addChild(container), /itself/],
    [() => container.addChild(shape, v(NaN)), /NaN/],
    [() => shape.addChild(stage.ball()), /container/],
    [() => container.removeChild(1), /child index is 1/],
    [() => body.setMassProperties({ mass: -1 }), /mass is -1/],
    [() => body.setMassProperties({ mass: "2" as never }), /mass is "2"/],
    [() => body.setLinearVelocity(v(Infinity)), /velocity/],
    [() => body.setLinearDamping(-1), /damping is -1/],
    [() => body.setGravityFactor(NaN), /gravity factor/],
    [() => body.setMotionType(7 as never), /motion type is 7/],
    [() => body.setTargetTransform(v(NaN), B.Quaternion.Identity()), /NaN/],
    [() => body.addConstraint(body, rope), /second body/],
    [() => body.addConstraint(body, new B.HingeConstraint(v(), v(), v(NaN), v(), scene)), /axisA/],
    [() => rope.setAxisMaxLimit(LINEAR_X, NaN), /NaN/],
  ];
  for (const [call, message] of calls) assert.throws(call, message);
  assert.equal(plugin.world.checksum(), before);
  assert.deepEqual(
    [shape.density, container.getNumChildren(), rope.getAxisMaxLimit(LINEAR_X)],
    [1000, 1, 1],
  );
  near(body.getMassProperties().mass, 1, 0);
  stage.run(0.5);
  assert.ok(at(body).y < -1);
});

ours("a disposed body or shape is refused", (stage) => {
  const [body, shape] = [stage.body(DYNAMIC, v()), stage.ball()];
  shape.dispose();
  assert.throws(() => (body.shape = shape), /shape has been disposed/);
  body.dispose();
  assert.throws(() => body.getLinearVelocity(), /body has been disposed/);
});

ours("an instance index must exist, and a constraint needs one", (stage) => {
  const mesh = B.CreateBox("", {}, stage.scene);
  mesh.thinInstanceSetBuffer("matrix", Float32Array.from(B.Matrix.Identity().asArray()));
  const body = stage.body(DYNAMIC, mesh);
  assert.throws(() => body.getLinearVelocity(1), /instance index is 1/);
  const rod = new B.DistanceConstraint(1, stage.scene);
  assert.throws(() => stage.floor().addConstraint(body, rod), /instance index/);
});

ours("a node moved to NaN is named, and the scene goes on", (stage) => {
  const body = stage.body(DYNAMIC, v());
  body.transformNode.name = "hero";
  body.disablePreStep = false;
  at(body).x = NaN;
  assert.throws(() => stage.frames(1), /"hero".*NaN/);
  stage.run(0.5);
  assert.ok(at(body).x === 0 && at(body).y < -1);
});
