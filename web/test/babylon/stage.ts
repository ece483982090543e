import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

import * as B from "@babylonjs/core";
import HavokPhysics from "@babylonjs/havok";

import { SamestepPlugin } from "../../src/babylon/index.js";
// This one loads the file that has the netcode too.
import { loadEngine } from "../../src/game/index.js";
import { near as nearNumbers } from "../support/near.js";

export const G = 9.81;
export const { STATIC, ANIMATED, DYNAMIC } = B.PhysicsMotionType;
export const v = (x = 0, y = 0, z = 0) => new B.Vector3(x, y, z);
export const turn = (axis: B.Vector3, angle: number) => B.Quaternion.RotationAxis(axis, angle);
export const limit = (axis: B.PhysicsConstraintAxis, minLimit: number, maxLimit: number) =>
  Object.assign(new B.Physics6DoFLimit(), { axis, minLimit, maxLimit });

B.Logger.LogLevels = B.Logger.ErrorLogLevel;
const havokFile = createRequire(import.meta.url).resolve(
  "@babylonjs/havok/lib/esm/HavokPhysics.wasm",
);
const havok = await HavokPhysics({ wasmBinary: new Uint8Array(readFileSync(havokFile)).buffer });
const samestep = await loadEngine();

/** A scene without a screen, whose frames last as long as a test says. */
export class Stage<Plugin extends SamestepPlugin | B.HavokPlugin = SamestepPlugin | B.HavokPlugin> {
  readonly scene: B.Scene;
  readonly physics: B.PhysicsEngineV2;
  #frameMs = 0;
  #seed = 12345;

  constructor(readonly plugin: Plugin) {
    const engine = new B.NullEngine();
    engine.getDeltaTime = () => this.#frameMs;
    this.scene = new B.Scene(engine);
    // Looking away from every scene saves drawing it.
    new B.FreeCamera("camera", v(0, 0, 1e5), this.scene);
    assert.ok(this.scene.enablePhysics(v(0, -G), plugin));
    this.physics = this.scene.getPhysicsEngine() as B.PhysicsEngineV2;
  }

  frames(count: number, fps = 60): void {
    this.#frameMs = 1000 / fps;
    for (let frame = 0; frame < count; frame++) this.scene.render();
  }

  run(seconds: number, fps = 60): void {
    this.frames(Math.round(seconds * fps), fps);
  }

  /** Frames of 0.7 to 1.3 times their usual length. `before` gets the time at which each ends. */
  jitter(seconds: number, fps: number, before?: (time: number) => void): void {
    for (let time = 0; time < seconds;) {
      this.#seed = (this.#seed * 16807) % 2147483647;
      const length = (0.7 + (0.6 * this.#seed) / 2147483647) / fps;
      time += length;
      before?.(time);
      this.frames(1, 1 / length);
    }
  }

  weightless(): void {
    this.physics.setGravity(v());
  }

  node(position = v()): B.TransformNode {
    const node = new B.TransformNode("node", this.scene);
    node.position.copyFrom(position);
    return node;
  }

  body(type: B.PhysicsMotionType, at: B.Vector3 | B.TransformNode, shape = this.box()) {
    const node = at instanceof B.Vector3 ? this.node(at) : at;
    const body = new B.PhysicsBody(node, type, false, this.scene);
    body.shape = shape;
    body.setMassProperties({ mass: 1 });
    return body;
  }

  box(extents = v(1, 1, 1)): B.PhysicsShape {
    return new B.PhysicsShapeBox(v(), B.Quaternion.Identity(), extents, this.scene);
  }

  ball(radius = 0.5): B.PhysicsShape {
    return new B.PhysicsShapeSphere(v(), radius, this.scene);
  }

  /** A floor whose top is at y = 0. */
  floor(): B.PhysicsBody {
    return this.body(STATIC, v(0, -0.5), this.box(v(100, 1, 100)));
  }

  /** What a ray from above hits first. */
  probe(x: number, z: number, query?: B.IRaycastQuery): B.PhysicsRaycastResult {
    return this.physics.raycast(v(x, 50, z), v(x, -50, z), query);
  }
}

export const newStage = () => new Stage(new SamestepPlugin(samestep));
export const at = (body: B.PhysicsBody) => body.transformNode.position;

/** Runs one script, with its expected outcome, under Havok and under Samestep. */
export function both(name: string, script: (stage: Stage) => void): void {
  for (const make of [() => new B.HavokPlugin(true, havok), () => new SamestepPlugin(samestep)]) {
    const plugin = make();
    test(`${name} (${plugin.name})`, () => play(new Stage(plugin), script));
  }
}

/** Runs a script under Samestep alone. */
export function ours(name: string, script: (stage: Stage<SamestepPlugin>) => void): void {
  test(name, () => play(newStage(), script));
}

function play<S extends Stage>(stage: S, script: (stage: S) => void): void {
  script(stage);
  stage.scene.getEngine().dispose();
}

type Measure = number | B.Vector3 | B.Quaternion | null | undefined;

export function near(actual: Measure, expected: NonNullable<Measure>, tolerance: number): void {
  const numbers = (measure: NonNullable<Measure>) =>
    typeof measure === "number" ? measure : measure.asArray();
  nearNumbers(numbers(actual ?? NaN), numbers(expected), tolerance);
}
