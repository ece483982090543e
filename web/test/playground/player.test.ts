import assert from "node:assert/strict";
import { test } from "node:test";
import { Player } from "../../playground/player.js";
import { SceneSession } from "../../playground/sessions/scene.js";
import { loadEngine } from "../../src/index.js";

const engine = await loadEngine(new URL("../../wasm/playground.wasm", import.meta.url));

/** Two seconds of bowling on a 60 Hz screen that imitates another. */
function bowl(fps: number, maxSteps: number): Player {
  const session = new SceneSession("bowling", engine.createScene("bowling"));
  const player = new Player(engine, session, { fps, maxSteps, perFrame: false });
  for (let frame = 0; frame < 120; frame++) player.update(1000 / 60);
  return player;
}

test("the frame rate sets the steps per frame, and only the cap drops time", () => {
  const cases = [
    { fps: 22, cap: 5, steps: [2, 3], dropped: 0 },
    { fps: 60, cap: 5, steps: [1], dropped: 0 },
    { fps: 144, cap: 5, steps: [0, 1], dropped: 0 },
    { fps: 20, cap: 2, steps: [2], dropped: 40 },
  ];
  for (const { fps, cap, steps, dropped } of cases) {
    const { recentSteps, droppedSeconds, session } = bowl(fps, cap);
    assert.deepEqual([...new Set(recentSteps)].sort(), steps, `${fps} fps`);
    assert.equal(Math.round(droppedSeconds * 60), dropped);
    assert.ok(Math.abs(session.world.tick + dropped - 120) <= 1);
  }
});

test("a scene scrubs both ways, and keeps its place when the doctor comes", () => {
  const { world } = engine.createScene("bowling");
  const checksums = [world.checksum()];
  while (world.tick < 120) checksums.push((world.step(), world.checksum()));

  const player = bowl(60, 5);
  const settle = () => {
    while (player.target !== undefined) player.update(0);
    return player.session.checksum();
  };
  for (const tick of [33, 0, 119, 40, 41]) {
    player.scrub(tick);
    assert.equal(settle(), checksums[tick]);
  }
  player.setDoctor(true);
  assert.equal(settle(), checksums[41]);
});
