// A replay that version 1 of the encodings of state, inputs and the setup wrote. It is never written again.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { defineGame, loadReplay, Rng } from "../../src/game/index.js";

const ledger = defineGame({
  name: "ledger",
  version: 1,
  input: { x: "axis", fire: "boolean" },
  start: ({ setup }) => ({
    settings: setup.settings,
    sum: 0,
    shots: new Map<number, bigint>(),
    bytes: Uint8Array.of(1, 2),
    rng: new Rng(3),
  }),
  advance({ state, inputs, tick }) {
    state.sum += inputs[0]?.x ?? 0;
    if (inputs[0]?.fire) state.shots.set(tick, 2n ** 70n);
  },
});

test("a kept replay opens whole", async () => {
  const file = await readFile(new URL("fixtures/ledger-1.replay", import.meta.url));
  const replay = await loadReplay(file, ledger);
  replay.seek(700);
  const ticks = [4, 64, 127, 188, 251, 313, 376, 438, 501, 563, 626, 688];
  const shots = new Map(ticks.map((tick) => [tick, 2n ** 70n]));
  const [bytes, rng] = [Uint8Array.of(1, 2), new Rng(3)];
  assert.deepEqual(replay.state, { settings: "café", sum: 700, shots, bytes, rng });
});
