import assert from "node:assert/strict";
import { test } from "node:test";
import type { HeightFieldDef } from "../../src/index.js";
import { near } from "../support/near.js";
import { ball, engine, floored, run } from "../support/worlds.js";

const SLOPE: HeightFieldDef = {
  type: "heightField",
  heights: [0, 1, 2, 4, 5, 6],
  samplesX: 3,
  samplesZ: 2,
  spacingX: 2,
  spacingZ: 8,
};

test("a height field has its heights with x varying fastest, and its holes", () => {
  for (const holes of [[false, true], Uint8Array.of(0, 1)]) {
    const world = engine.createWorld();
    world.addBody({ kind: "fixed", colliders: [{ shape: { ...SLOPE, holes } }] });
    const hit = world.castRay([-1, 10, 2], [0, -1, 0]);
    near(hit?.point[1], 3.5, 1e-5);
    assert.equal(hit?.triangle, 0);
    assert.equal(world.castRay([1, 10, 2], [0, -1, 0]), undefined);
  }
});

test("a height field's geometry builds the same field again", () => {
  for (const holes of [[], [0, 1]]) {
    const { geometry } = engine.createShape({ ...SLOPE, holes });
    const heights = Float32Array.from(SLOPE.heights);
    assert.deepEqual(geometry, { ...SLOPE, heights, holes: Uint8Array.from(holes) });
    assert.deepEqual(engine.createShape(geometry).geometry, geometry);
  }
});

/** An open box of five sheets, 2 m wide and 1 m high. */
const TRAY = {
  vertices: [0, 1].flatMap((y) => [-1, y, -1, 1, y, -1, 1, y, 1, -1, y, 1]),
  indices: [0, 1, 2, 3]
    .flatMap((a) => [a, (a + 1) % 4, a + 4, (a + 1) % 4, ((a + 1) % 4) + 4, a + 4])
    .concat([0, 2, 1, 0, 3, 2]),
};

test("a decomposed tray holds a ball", () => {
  const { pieces, volume, hasShells } = engine.decompose(TRAY.vertices, TRAY.indices);
  assert.ok(hasShells);
  near(volume, 12 * 0.02, 0.03);
  const world = floored();
  world.addBody({
    kind: "dynamic",
    position: [0, 0.1, 0],
    colliders: pieces.map((shape) => ({ shape })),
  });
  const body = world.body(world.addBody({ ...ball([0, 1.3, 0], 0.2), linearVelocity: [1, 0, 0] }));
  run(world, 180);
  near(body.position[1], 0.22, 0.02);
  assert.ok(Math.abs(body.position[0]) < 1);
});

test("each option changes a decomposition", () => {
  const decompose = engine.decompose.bind(engine, TRAY.vertices, TRAY.indices);
  const usual = decompose();
  assert.equal(decompose({ maxPieces: 2 }).pieces.length, 2);
  assert.ok(decompose({ tolerance: 1 }).pieces.length < usual.pieces.length);
  assert.ok(decompose({ shellThickness: 0.05 }).volume > 3 * usual.volume);
});
