import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import type { BodyNotice, EventNotice, Match } from "../../src/game/index.js";
import { DesyncError, loadReplay, localMatch, RulesError } from "../../src/game/index.js";
import { bodyIndex, POSE_STRIDE } from "../../src/index.js";
import { report, samestep, scratch } from "../support/native.js";
import { pucks, pucksWith, push } from "./pucks.js";

const line = { latencyMs: 80, jitterMs: 30, loss: 0.1, duplicates: 0.05 };

/** Pushes a puck in one of the runs of tick 50: in each, on the peer that has this seat. */
function faultyOn(seat: number) {
  let starts = 0;
  const faulty = new WeakSet();
  const game = pucksWith((it) => it.tick === 50 && faulty.has(it.world) && push(it, 1));
  const start: typeof game.start = (it) => {
    if (starts++ === seat) faulty.add(it.world);
    return game.start(it);
  };
  return { ...game, start };
}

for (const mode of ["rollback", "lockstep"] as const) {
  test(`${mode} on a bad line agrees, with a late join, a spectator and commands`, async () => {
    const options = { players: 3, spectators: 1, startWith: 2, mode, ticks: 400 };
    const local = await localMatch(pucks, options);
    const seats = [22, 144].map((frameRate, seat) =>
      local.join(seat, { line: { ...line, frameRate } }),
    );
    await local.run(3000);
    for (const command of [true, { buy: [1n] }]) seats[1]?.sendCommand(command);
    seats.push(local.join(2, { line }), local.join(3, { line }));
    assert.throws(() => seats[2]?.sendCommand(0), /the match is connecting; send commands while/);
    await local.run(1500);
    seats[0]?.sendCommand(false);
    await local.run();
    for (const match of seats) {
      await match.finished;
      assert.deepEqual([match.status, match.tick, match.agreedTick], ["finished", 400, 400]);
      assert.deepEqual([match.checksum(), match.state], [seats[0]?.checksum(), seats[0]?.state]);
      assert.deepEqual(match.state?.log, [[1, { buy: [1n] }]]);
      assert.ok(match.world.tick < 350);
    }
    assert.equal(Number(seats[0]?.stats.rollbacks) > 0, mode === "rollback");
    local.dispose();
    assert.throws(() => seats[0]?.tick, /disposed/);
  });
}

test("events and bodies are announced once, and poses glide over corrections", async () => {
  const local = await localMatch(pucks, { ticks: 600 });
  const [stages, keys] = [new Map<number, string[]>(), new Set<number>()];
  const changes = new Set<string>();
  const onEvent = ({ id, stage }: EventNotice<unknown>) =>
    stages.set(id, [...(stages.get(id) ?? []), stage]);
  const onBody = ({ key, change }: BodyNotice) => {
    assert.equal(keys.has(key), change !== "appeared");
    keys[change === "appeared" ? "add" : "delete"](key);
    changes.add(change);
  };
  const match = local.join(0, { line, onEvent, onBody });
  local.join(1, { line });
  let glided = 0;
  while (match.status !== "finished") {
    await local.run(50);
    if (match.status !== "playing") continue;
    assert.deepEqual(
      new Set([...keys].map((key) => match.bodyId(key))),
      new Set(match.world.bodyIds()),
    );
    const id = match.state?.ids[1] ?? -1;
    const [body, x = NaN] = [match.world.body(id), match.pose(id)?.position[0]];
    assert.equal(match.world.exactPoses()[bodyIndex(id) * POSE_STRIDE], x);
    const [from = 0, to = 0] = [0, 1].map((alpha) => body.exactInterpolatedPose(alpha).position[0]);
    glided += Number((x - from) * (x - to) > 1e-6);
  }
  const fates = [...stages.values()].map((it) => it.join());
  assert.deepEqual(new Set(fates), new Set(["predicted,confirmed", "predicted,cancelled"]));
  assert.equal(fates.filter((it) => it.endsWith("confirmed")).length, match.state?.fired);
  assert.equal(changes.size, 3);
  assert.ok(glided > 5, `${glided}`);
});

test("a press between two ticks is not lost", async () => {
  const game = pucksWith(({ state, inputs }) => inputs[0]?.fire && state.log.push(0));
  const local = await localMatch(game, { players: 1, ticks: 200 });
  let updates = 0;
  const input = ({ tick }: Match<unknown>) => ({
    fire: tick > 10 && ++updates <= 370 && updates % 37 === 0,
  });
  const match = local.join(0, { input, line: { frameRate: 240 } });
  await local.run();
  assert.equal(match.state?.log.length, 10);
});

test("a desync names its tick and body, with a report from each side", async () => {
  const local = await localMatch(faultyOn(1), { ticks: 200 });
  const seats = [0, 1].map((seat) => local.join(seat, { line }));
  await assert.rejects(local.run(), /desync at tick 50: players 0, 1 differ\n {2}body "puck1": /);
  const error: unknown = await seats[1]?.finished.catch((it: unknown) => it);
  assert.ok(error instanceof DesyncError);
  assert.deepEqual([error.tick, error.differences[0]?.body], [50, "puck1"]);
  for (const { seat, replay } of error.reports) await writeFile(join(scratch, `${seat}`), replay);
  await assert.rejects(samestep("replay", "diff", "0", "1"), { code: 1, stdout: /puck1/ });
});

test("the minority recovers from a desync", async () => {
  const local = await localMatch(faultyOn(0), { players: 3, ticks: 200, onDesync: "recover" });
  const reports: DesyncError[] = [];
  const seats = [0, 1, 2].map((seat) => local.join(seat, { onDesync: (it) => reports.push(it) }));
  await local.run();
  assert.deepEqual(
    reports.map((it) => [it.tick, it.recovered]),
    [[50, true]],
  );
  assert.equal(new Set(seats.map((match) => match.checksum())).size, 1);
});

test("an exception ends the match at the last confirmed tick, and completes the replay", async () => {
  const cause = new Error("boom");
  const game = pucksWith(({ tick }) => {
    if (tick === 90) throw cause;
  });
  const local = await localMatch(game, { players: 1, ticks: 200 });
  let file: Uint8Array = new Uint8Array();
  const match = local.join(0, { line, onReplay: (it) => (file = it) });
  await assert.rejects(local.run(), (it) => it instanceof RulesError && it.cause === cause);
  await assert.rejects(match.finished, { tick: 90, message: "advance failed at tick 90: boom" });
  assert.ok(match.tick > 60 && match.tick < 90 && match.world.tick === match.tick);
  const { info } = await loadReplay(file, pucks);
  assert.deepEqual([info.isComplete, info.lastTick], [true, match.tick]);
});

test("a match that cannot go on says why", async () => {
  const run = async (game: typeof pucks, options: object, seat = {}) => {
    const local = await localMatch(game, { players: 1, ticks: 50, ...options });
    held = local.join(0, seat);
    await local.run();
  };
  let held: Match<unknown>;
  await assert.rejects(run(pucks, { players: 2 }), /does not start/);
  await assert.rejects(run(pucks, { ticks: undefined }), /has no end/);
  await assert.rejects(run(pucks, { players: 65 }), /player count is 65/);
  await assert.rejects(run(pucks, {}, { line: { loss: 2 } }), /lost packets is 2/);
  await assert.rejects(run(pucks, {}, { input: () => ({ x: "1" }) }), /input failed.*input.x/);
  await assert.rejects(run({ ...pucks, start: () => assert.fail("no") }, {}), /start failed/);
  const meddling = pucksWith(() => held.leave());
  await assert.rejects(run(meddling, {}), /tick 1: the game is in a tick/);
});

test("a rematch has new settings and a replay of its own, which plays anywhere", async () => {
  const game = pucksWith(({ state, setup, tick }) => tick === 1 && state.log.push(setup));
  const local = await localMatch(game, { ticks: 100, settings: "first" });
  local.queueRematch({ ticks: 700, settings: "second" });
  const [files, statuses] = [[] as Uint8Array[], [] as string[]];
  const match = local.join(0, {
    seatData: "heavy",
    onReplay: (file) => files.push(file),
    onStatus: (status) => statuses.push(status),
  });
  local.join(1, { line });
  await local.run();
  assert.equal(statuses.join(), "waiting,playing,rematch,waiting,playing,finished");
  const setup = { players: 2, seed: 1, settings: "second", seats: ["heavy", ""], round: 1 };
  assert.deepEqual([match.setup, match.state?.log, files.length], [setup, [setup], 2]);

  await writeFile(join(scratch, "second.replay"), files[1] ?? "");
  const info = await report("replay", "info", "second.replay");
  assert.deepEqual([info.game, info.players, info.ticks], ["pucks", 2, 700]);
  await samestep("replay", "convert", "second.replay", "second.json");
  const replay = await loadReplay(await readFile(join(scratch, "second.json")), game);
  assert.equal(replay.verify().divergedAt, undefined);
  assert.deepEqual([replay.checksum(), replay.state], [match.checksum(), match.state]);
  let events = 0;
  for (let tick = 0; tick <= 700; tick++) events += (replay.seek(tick), replay.events.length);
  assert.deepEqual([replay.tick, events], [700, match.state?.fired]);

  const [file = new Uint8Array()] = files;
  assert.equal((await loadReplay(file, pucks)).verify().divergedAt, 1);
  await assert.rejects(loadReplay(file, { ...game, name: "chess" }), /"pucks", not "chess"/);
  await assert.rejects(loadReplay(file.subarray(0, 20), game), /replay/);
});
