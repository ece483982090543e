import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { loadEngine, type Scene } from "../../src/index.js";
import { report, samestep, scratch, workshop } from "../support/native.js";

const engine = await loadEngine();

function checksumAfter(scene: Scene, ticks: number): string {
  for (let tick = 0; tick < ticks; tick++) scene.step();
  return scene.world.checksum();
}

const runs = {
  bowling: 600,
  pyramids: 10,
  pyramid: 10,
  pile: 60,
  arena: 120,
  chains: 30,
  characters: 130,
  cars: 60,
};
for (const [name, ticks] of Object.entries(runs) as [keyof typeof runs, number][]) {
  test(`${name} has the native checksum`, async () => {
    const native = await report("run", name, `--ticks=${ticks}`);
    assert.equal(checksumAfter(engine.createScene(name), ticks), native.checksum);
    assert.equal(engine.simulationVersion, native.simulation_version);
  });
}

test("a glTF file has the native checksum, also at another tick rate", async () => {
  const scene = engine.loadGltf(await readFile(workshop), { settings: { tickRate: 50 } });
  const native = await report("run", workshop, "--ticks=200", "--hz=50");
  assert.equal(checksumAfter(scene, 200), native.checksum);
});

test("a level without physics data gives fixed meshes on request", () => {
  const corners = Buffer.from(new Float32Array([-9, 0, -9, 0, 0, 9, 9, 0, -9]).buffer);
  const level = Buffer.from(
    JSON.stringify({
      asset: { version: "2.0" },
      scenes: [{ nodes: [0] }],
      nodes: [{ name: "floor", mesh: 0 }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
      accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
      bufferViews: [{ buffer: 0, byteLength: 36 }],
      buffers: [{ byteLength: 36, uri: "floor.bin" }],
    }),
  );
  const files = { "floor.bin": corners };
  assert.throws(() => engine.loadGltf(level, { files }), /static.meshes/);
  const { world } = engine.loadGltf(level, { files, staticMeshes: true });
  assert.equal(world.castRay([0, 2, 0], [0, -1, 0])?.distance, 2);
});

test("a replay recorded here verifies natively", async () => {
  const scene = engine.createScene("bowling", { speed: 30 });
  await writeFile(join(scratch, "ours.replay"), scene.record(100));
  const { checksum, diverged_at } = await report("replay", "verify", "ours.replay");
  assert.deepEqual([checksum, diverged_at], [scene.world.checksum(), null]);
});

test("a native match's replay verifies here", async () => {
  await samestep("match", "--players=3", "--ticks=700", "--record=match.replay");
  const { checksum } = await report("replay", "verify", "match.replay");
  const replay = engine.loadReplay(await readFile(join(scratch, "match.replay")));
  const { game, lastTick, keyframes } = replay.info;
  assert.deepEqual([game, lastTick, keyframes.slice(0, 2)], ["sumo", 700, [0, 600]]);
  assert.deepEqual([replay.verify().divergedAt, replay.checksum()], [undefined, checksum]);
});
