import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { GAMES } from "../../playground/games.js";
import { Player } from "../../playground/player.js";
import { PracticeSession } from "../../playground/sessions/practice.js";
import { ReplaySession } from "../../playground/sessions/replay.js";
import { Roster } from "../../playground/sessions/roster.js";
import { SceneSession } from "../../playground/sessions/scene.js";
import { loadEngine } from "../../src/index.js";
import { report, samestep, scratch } from "../support/native.js";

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

const PACING = { fps: 60, maxSteps: 5, perFrame: false };

function seek(player: Player, tick: number): string | undefined {
  player.scrub(tick);
  while (player.target !== undefined) player.update(0);
  return player.session.status?.();
}

/** A replay with a second keyframe, at tick 600, whose input for one tick was changed. */
async function editedReplay(tick = 101): Promise<Player> {
  await samestep("match", "--players=2", "--ticks=700", "--record=edited.replay");
  await samestep("replay", "convert", "edited.replay", "edited.json");
  const text = await readFile(join(scratch, "edited.json"), "utf8");
  const json = JSON.parse(text) as { inputs: unknown[] };
  json.inputs[tick - 1] = [{ x: 99, z: -99 }, null];
  return new Player(engine, new ReplaySession(Buffer.from(JSON.stringify(json)), "it"), PACING);
}

test("a replay's divergence stays with its tick, and skipped ticks are not vouched for", async () => {
  const player = await editedReplay();
  assert.equal(seek(player, 50), "it: the checksum matches the recording");
  assert.equal(seek(player, 690), "it matches here, but ticks after 50 were skipped unchecked");
  for (const tick of [200, 690, 0]) {
    assert.equal(seek(player, tick), "it diverged from the recording at tick 101");
  }
});

test("a divergence exactly on a keyframe is seen", async () => {
  const player = await editedReplay(600);
  assert.equal(seek(player, 599), "it: the checksum matches the recording");
  player.stepOnce();
  assert.equal(player.session.status?.(), "it diverged from the recording at tick 600");
});

test("a replay of football plays through its still ticks, to the native checksum", async () => {
  const args = ["--game=football", "--ticks=200", "--record=football.replay"];
  const { peers } = (await report("match", ...args)) as { peers: { checksum: string }[] };
  const session = new ReplaySession(await readFile(join(scratch, "football.replay")), "it");
  const player = new Player(engine, session, PACING);
  assert.equal(seek(player, 200), "it: the checksum matches the recording");
  assert.deepEqual([session.ended, session.world.tick], [true, 80]);
  assert.equal(session.checksum(), peers[0]?.checksum);
});

test("football against bots counts down, announces goals, and ends with its winner", () => {
  const session = new PracticeSession(GAMES.football, 1, () => 0, 1);
  const news = [session.status()];
  while (!session.ended && session.tick < 60_000) {
    session.step();
    if (session.status() !== news.at(-1)) news.push(session.status());
  }
  assert.deepEqual(news.slice(0, 4), ["Kick-off in 2.", "Kick-off in 1.", "", "Goal!"]);
  assert.match(news.at(-1) ?? "", /^Blue won/);
  assert.deepEqual(session.scores()[1], { name: "Blue: Bot 1", points: "3" });
});

test("the doctor sees each tick once, however the timeline is scrubbed", async (t) => {
  const player = await editedReplay();
  player.setDoctor(true);
  assert.ok(player.doctor);
  const seen: number[] = [];
  t.mock.method(player.doctor, "observe", () => seen.push(player.session.world.tick));
  for (const tick of [650, 20, 700]) seek(player, tick);
  assert.deepEqual(
    seen,
    Array.from({ length: 700 }, (_, index) => index + 1),
  );
});

test("a throw counts each time it is played through at one frame rate, and only then", () => {
  const session = new SceneSession("bowling", engine.createScene("bowling"), { length: 30 });
  const player = new Player(engine, session, PACING);
  const play = (midway = () => {}) => {
    player.togglePause();
    for (let frame = 0; frame < 60; frame++) {
      if (frame === 10) midway();
      player.update(1000 / 60);
    }
    assert.ok(session.ended);
    return player.wholeRun;
  };
  seek(player, 30);
  seek(player, 15);
  assert.equal(play(), undefined);
  assert.equal(
    play(() => player.setPacing({ ...PACING, fps: 30 })),
    undefined,
  );
  const first = play();
  assert.equal(first?.fps, 30);
  assert.notEqual(play(), first);
});

test("the roster tells a fall from leaving, and names the winner among those who played", () => {
  const world = engine.createWorld();
  const roster = new Roster(GAMES.sumo, 3);
  const names = (...points: number[]) => {
    world.step();
    roster.update(world, world.tick, { points });
    return roster.scores().map(({ name }) => name);
  };
  world.addBody({ kind: "fixed", name: "ball0" });
  const ball = world.addBody({ kind: "fixed", name: "ball1" });
  names(0, 0, 0);
  assert.equal(roster.result(), "Player 0 and Player 1 tied.");
  world.removeBody(ball);
  assert.deepEqual(names(-1, -5, 0), ["Player 0", "Player 1", "Player 2 (not here)"]);
  assert.equal(names(-1, -5, 0)[1], "Player 1 (left)");
  assert.equal(roster.result(), "Player 0 won.");
  assert.ok(roster.isWatching);
});
