import assert from "node:assert/strict";
import { test } from "node:test";
import {
  defineGame,
  DesyncError,
  join,
  loadEngine,
  localMatch,
  RulesError,
  syncTest,
} from "../../src/game/index.js";
import type { World } from "../../src/index.js";
import { pucks, type PucksTick, pucksWith, push } from "./pucks.js";

const failure = (running: Promise<unknown>) =>
  running.then(
    () => assert.fail("it passed"),
    (error: unknown) => error,
  );

test("a sound game passes, with the same result every time", async () => {
  const options = { ticks: 120, commands: (seat: number) => (seat === 1 ? ["hello"] : []) };
  const [first, second] = [await syncTest(pucks, options), await syncTest(pucks, options)];
  assert.deepEqual([first.tick, first.state.log.length], [120, 120]);
  assert.ok(first.state.fired > 5 && first.world.bodyIds().length > 3);
  assert.equal(first.checksum, second.checksum);
  assert.notEqual((await syncTest(pucks, { ...options, seed: 2 })).checksum, first.checksum);
});

let outside = 0;
const began = Date.now();
const FAULTS: Record<string, [(tick: PucksTick) => void, RegExp]> = {
  "Math.random": [(it) => push(it, Math.random()), /called Math.random\n {2}body "puck1": linear_/],
  "a rare chance": [(it) => push(it, Number(Math.random() < 1e-9)), /called Math.random/],
  "the clock": [(it) => push(it, Number(Date.now() > began + 3_600_000)), /called Date.now/],
  "the date": [(it) => it.state.log.push(new Date().getFullYear()), /\n {2}game.log\[0\]: 2/],
  "the page's clock": [(it) => it.state.log.push(performance.now() > 1e7), /performance.now/],
  "Math.sin": [(it) => it.state.log.push(Math.sin(1)), /called Math.sin\n {2}game.log\[0\]/],
  "outside state": [(it) => (it.state.fired += ++outside), /kept outside.*\n {2}game.fired: /],
  "outside state beside idle calls": [
    (it) => (it.state.fired += ++outside + 0 * (Math.sin(1) + Math.random())),
    /again; look for something that is kept outside the state and the world\n/,
  ],
  "chance beside an idle Math.sin": [
    (it) => push(it, 0 * Math.sin(Date.now()) + Math.random()),
    /again; it called Math.random\n/,
  ],
  "a long text's end": [
    (it) => it.state.log.push(`${"a".repeat(500)} ${String(++outside)}`),
    /: …a+ \d+" vs …a+ \d+"/,
  ],
  "an extra draw": [(it) => ++outside % 2 && it.state.rng.range(0, 2), /game.rng.draws: /],
  "an event": [(it) => it.emit(++outside), /events\[0\]/],
};
for (const [name, [fault, message]] of Object.entries(FAULTS)) {
  test(`it finds ${name}, at its tick`, async () => {
    const natives = () => [Math.random, Math.sin, Date, Date.now, Reflect.get(performance, "now")];
    const before = natives();
    const error = await failure(syncTest(pucksWith((it) => it.tick === 25 && fault(it))));
    assert.ok(error instanceof DesyncError);
    assert.equal(error.tick, 25);
    assert.match(error.message, message);
    assert.deepEqual(natives(), before);
  });
}

test("calls that affect nothing pass, and so does a constant in the state", async () => {
  const constant = { hits: 0 };
  const game = pucksWith(({ state, tick }) => {
    outside = Math.random() + performance.now();
    state.log[tick % 3] = constant;
    state.log[3] = Math.pow(0.5, 2) + Math.cos(0);
  });
  assert.equal((await syncTest(game, { ticks: 30 })).tick, 30);
});

test("it finds a start that differs", async () => {
  const game = defineGame({
    ...pucks,
    start: () => ({ at: Math.random() }),
    advance() {},
  } as never);
  await assert.rejects(syncTest(game), /start differs.*Math.random\n {2}game.at: /);
});

const BLUNDERS: [(tick: PucksTick) => unknown, RegExp][] = [
  [({ world }) => world.removeBody(999), /advance failed at tick 7: .*999/],
  [({ world }) => world.step(), /tick 7: the number of its steps is 2; it must be at most 1/],
  [({ world }) => world.events(), /must follow this tick's world.step/],
  [({ world }) => world.forgetHistory(), /leave the world's history/],
  [({ state, world }) => state.log.push(world.body(0)), /state.log\[0\] is a Body;/],
  [({ emit }) => emit(Symbol("boom")), /the event is Symbol\(boom\)/],
  [
    function overflow(): unknown {
      return [overflow()];
    },
    /call stack/,
  ],
];
test("an exception is reported with its tick, and the engine goes on working", async () => {
  const { checksum } = await syncTest(pucks, { ticks: 20 });
  for (const [blunder, message] of BLUNDERS) {
    const error = await failure(syncTest(pucksWith((it) => it.tick === 7 && blunder(it))));
    assert.ok(error instanceof RulesError && error.cause instanceof Error);
    assert.equal(error.tick, 7);
    assert.match(error.message, message);
    assert.equal((await syncTest(pucks, { ticks: 20 })).checksum, checksum);
  }
});

test("bad definitions are refused with the cause", async () => {
  const define = (changes: object) => defineGame({ ...pucks, ...changes });
  assert.throws(() => define({ name: "" }), /name is ""/);
  assert.throws(() => define({ version: 1.5 }), /version is 1.5/);
  assert.throws(() => define({ advance: undefined }), /advance is missing/);
  assert.throws(() => define({ update() {} }), /a field of the game is "update"/);
  await assert.rejects(syncTest(define({ start: () => [] })), /start failed.*state is an array/);
  await assert.rejects(syncTest(define({ async advance() {} })), /a tick cannot wait/);
  await assert.rejects(syncTest(define({ advance: () => ({ fired: 1 }) })), /state in place/);
  await assert.rejects(syncTest(pucks, { commands: () => "buy" as never }), /must be an array/);
  await assert.rejects(syncTest(define({ world: () => 5 })), /world failed at tick 0/);
  await assert.rejects(syncTest(pucks, { tick: 5 } as never), /a field of options is "tick"/);
});

test("a misspelt input field is refused, by TypeScript too", async () => {
  const game = defineGame({
    name: "a",
    version: 1,
    input: { x: "axis", fire: "boolean" },
    start: () => ({}),
    advance() {},
  });
  await syncTest(game, { ticks: 1, input: (seat) => (seat ? undefined : { fire: true }) });
  // @ts-expect-error There is no such field.
  await assert.rejects(syncTest(game, { input: () => ({ x: 1, fier: true }) }), /"fier"/);
  const local = await localMatch(game, { players: 1 });
  // @ts-expect-error There is no such field.
  local.join(0, { input: ({ tick }) => ({ x: tick, fier: true }) });
  await assert.rejects(local.run(2000), /"fier"/);
  // @ts-expect-error There is no such field.
  await assert.rejects(join("", game, { input: () => ({ x: 1, fier: true }) }), /invite/);
});

test("a start may copy a world and load a level, and its world is only lent", async () => {
  const ready = (await loadEngine()).createScene("bowling").world;
  let lent: World | undefined;
  const game = defineGame({
    name: "lane",
    version: 0,
    input: {},
    world: () => ready,
    level: ({ setup }) => Promise.resolve({ points: Number(setup.settings) }),
    start: ({ world }) => ((lent = world), { score: 0 }),
    advance({ world, state, level }) {
      world.step();
      assert.ok(Array.isArray(world.events()));
      state.score += level.points;
    },
  });
  const { state, world } = await syncTest(game, { ticks: 10, settings: "3" });
  assert.deepEqual([state, ready.tick], [{ score: 30 }, 0]);
  for (let tick = 0; tick < 10; tick++) ready.step();
  assert.deepEqual(world.exactPoses(), ready.exactPoses());
  assert.throws(() => lent?.step(), /only while they run/);
});
