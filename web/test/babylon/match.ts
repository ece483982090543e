import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import * as B from "@babylonjs/core";

import { web } from "../../scripts/run.js";
import { defineGame, loadReplay, localMatch, syncTest } from "../../src/game/index.js";
import { loadEngine, type World } from "../../src/index.js";
import { runExamples } from "../support/examples.js";
import { Arena, picture } from "./arena.js";
import { at, DYNAMIC, near, newStage, ours, v } from "./stage.js";

const engine = await loadEngine();
const setup = { players: 1, seed: 1, settings: "", seats: [""], round: 0 };
const BASICS = { name: "test", version: 1, input: { dice: "u32" }, start: () => ({}) } as const;

/** Drives an arena's rules as a peer does, with every step in plain sight. */
class Seat {
  readonly stage = newStage();
  readonly #arena = new Arena(this.stage);
  readonly #game = this.stage.plugin.rules(this.stage.scene, {
    ...BASICS,
    createNode: this.#arena.createNode,
    advance: ({ world, inputs }) => {
      this.#arena.act(inputs[0]?.dice ?? 0);
      world.step();
    },
  });
  world: World = engine.loadWorld(this.#game.world?.({ engine, setup }) as Uint8Array);
  state = this.#game.start({ engine, world: this.world, setup, level: undefined });

  advance(dice: number): void {
    const { world } = this;
    const state = (this.state = structuredClone(this.state));
    const rest = { engine, setup, level: undefined, tick: world.tick + 1, emit: () => {} };
    this.#game.advance({ ...rest, world, state, inputs: [{ dice }] });
  }

  guess(ticks: number): void {
    const [checkpoint, { state }] = [this.world.checkpoint(), this];
    for (let ahead = 0; ahead < ticks; ahead++) this.advance(7919 * this.world.tick + ahead);
    this.stage.plugin.show(this);
    this.world.restore(checkpoint);
    this.state = state;
  }

  save() {
    return { bytes: this.world.save(), state: this.state };
  }

  load({ bytes, state }: ReturnType<Seat["save"]>): void {
    [this.world, this.state] = [engine.loadWorld(bytes), state];
  }

  /** All that must agree between peers. */
  outcome() {
    this.stage.plugin.show(this);
    return [picture(this.stage.scene), this.state, this.world.checksum()];
  }
}

for (const seed of [1, 2]) {
  test(`a peer that guesses, and one that loads again and again, stay in step (seed ${seed})`, () => {
    const seats = [new Seat(), new Seat(), new Seat()] as const;
    const [straight, guessing, joining] = seats;
    const saves = [straight.save()];
    for (let tick = 1; tick <= 150; tick++) {
      guessing.guess(tick % 5);
      if (tick % 25 === 0) {
        // By way of the start, as in a rematch, or of an earlier tick, as in a replay.
        joining.load(saves[tick % 50 === 0 ? 0 : saves.length - 1] ?? straight.save());
        joining.advance(tick);
        saves.push(straight.save());
        joining.load(straight.save());
      }
      const playing = tick < 25 ? [straight, guessing] : seats;
      for (const seat of playing) seat.advance(5000 * seed + tick);
      const [expected, ...others] = playing.map((seat) => seat.outcome());
      for (const outcome of others) assert.deepEqual(outcome, expected, `tick ${tick}`);
    }
    // Back at the start, nothing is left over, and what was used up works again.
    const fresh = new Seat();
    const visible = ({ stage }: Seat) => stage.scene.meshes.filter((it) => it.isEnabled()).length;
    assert.equal(visible(guessing), visible(straight));
    joining.load(fresh.save());
    for (let tick = 0; tick < 90; tick++) for (const seat of [fresh, joining]) seat.advance(tick);
    assert.deepEqual([joining.outcome(), visible(joining)], [fresh.outcome(), visible(fresh)]);
    for (const { stage } of [...seats, fresh]) stage.scene.getEngine().dispose();
  });
}

/** The arena as a game, in which every seat's input throws the dice. */
function arenaGame() {
  const stage = newStage();
  const arena = new Arena(stage);
  const game = defineGame(
    stage.plugin.rules(stage.scene, {
      ...BASICS,
      createNode: arena.createNode,
      advance({ world, inputs, tick }) {
        arena.act(inputs.reduce((sum, input) => sum + (input?.dice ?? 0), tick));
        world.step();
      },
    }),
  );
  return { scene: stage.scene, plugin: stage.plugin, game };
}

test("a scene plays over a bad line, with a late join, and another shows the replay", async () => {
  const [played, viewed] = [arenaGame(), arenaGame()];
  const local = await localMatch(played.game, { players: 2, startWith: 1, ticks: 150 });
  const line = { latencyMs: 60, jitterMs: 30, loss: 0.1, frameRate: 20 };
  let file: Uint8Array = new Uint8Array();
  const first = local.join(0, { line, onReplay: (bytes) => (file = bytes) });
  for (let frame = 0; frame < 20; frame++) {
    await local.run(100);
    played.plugin.show(first);
  }
  const late = local.join(1, { line });
  while (late.status !== "finished") {
    await local.run(300);
    played.plugin.show(first);
  }
  await local.run();
  assert.deepEqual([late.agreedTick, late.checksum()], [150, first.checksum()]);
  assert.ok(first.stats.rollbacks > 0);

  const replay = await loadReplay(file, viewed.game);
  assert.equal(replay.verify().divergedAt, undefined);
  viewed.plugin.show(replay);
  played.plugin.show(late);
  assert.deepEqual(picture(viewed.scene), picture(played.scene));
  for (const { scene } of [played, viewed]) scene.getEngine().dispose();
});

test("a late joiner clones and joins as the rules do, and between updates one only reads", async () => {
  const build = () => {
    const stage = newStage();
    const [post, template] = [stage.floor(), stage.body(DYNAMIC, B.CreateBox("", {}, stage.scene))];
    const createNode = (name: string) => {
      const node = template.transformNode.clone(name, null) ?? assert.fail();
      node.physicsBody?.addConstraint(post, new B.DistanceConstraint(2, stage.scene));
      return node;
    };
    const game = stage.plugin.rules(stage.scene, {
      ...BASICS,
      createNode,
      advance({ world, tick }) {
        if (tick % 20 === 0) createNode("copy");
        world.step();
      },
    });
    return { stage, template, game };
  };
  const [played, { stage, template, game }] = [build(), build()];
  const { checksum, replay: file } = await syncTest(played.game, { ticks: 50 });
  const replay = await loadReplay(file, game);
  replay.seek(50);
  stage.plugin.show(replay);
  assert.deepEqual([replay.checksum(), stage.plugin.numBodies], [checksum, 4]);

  const local = await localMatch(game, { players: 1 });
  const match = local.join(0);
  await local.run(2000);
  const joiner = build().stage;
  joiner.plugin.show(match);
  stage.plugin.show(match);
  assert.deepEqual(picture(joiner.scene), picture(stage.scene));
  assert.ok(joiner.plugin.numBodies > 3 && stage.probe(40, 40).hasHit);
  near(template.getLinearVelocity(), v(...match.world.body(1).linearVelocity), 0);
  const edits = [
    () => template.applyImpulse(v(1), v()),
    () => template.transformNode.dispose(),
    () => template.shape && (template.shape.density = 1),
    () => stage.floor(),
  ];
  for (const edit of edits) assert.throws(edit, /only its rules may change bodies/);
  assert.ok(!template.transformNode.isDisposed() && !template.isDisposed);
  assert.throws(() => stage.plugin.show(undefined as never), /a match or a replay/);
});

test("the sync test passes sound rules, and names the mesh that chance has pushed", async () => {
  for (const isSound of [true, false]) {
    const { scene, plugin } = newStage();
    const createNode = (name: string) => {
      const mesh = B.CreateSphere(name, { segments: 4 }, scene);
      return new B.PhysicsAggregate(mesh, B.PhysicsShapeType.SPHERE, { mass: 1 }).transformNode;
    };
    const rules = plugin.rules(scene, {
      ...BASICS,
      createNode,
      advance({ world, tick }) {
        const speed = isSound || tick < 20 ? 5 : Math.random();
        if (tick % 10 === 0) createNode(`shot ${tick}`).physicsBody?.setLinearVelocity(v(speed));
        world.step();
      },
    });
    const testing = syncTest(defineGame(rules), { ticks: 40 });
    if (isSound) assert.equal((await testing).world.bodyIds().length, 4);
    else await assert.rejects(testing, /tick 20 .*body "shot 20"/s);
    scene.getEngine().dispose();
  }
});

test("the manual's example fires bullets, which go when they hit", async () => {
  const page = await readFile(join(web, "../docs/babylon.md"), "utf8");
  const example = page.slice(page.indexOf("## Matches"), page.indexOf("const match = await join"));
  const before = `
    import { CreateBox, NullEngine, PhysicsAggregate, PhysicsShapeType, Scene, Vector3 } from "@babylonjs/core";
    import { defineGame, loadEngine, syncTest } from "samestep/game";
    import { SamestepPlugin } from "samestep/babylon";
    const [scene, plugin] = [new Scene(new NullEngine()), new SamestepPlugin(await loadEngine())];
    scene.enablePhysics(new Vector3(0, -9.81, 0), plugin);
    new PhysicsAggregate(CreateBox("floor", { width: 99, depth: 99 }), PhysicsShapeType.BOX);`;
  const after = `
    const end = await syncTest(game, { ticks: 100, players: 1, input: () => ({ fire: true }) });
    plugin.show(end);
    console.log(end.state.shots, scene.meshes.filter((mesh) => mesh.isEnabled()).length);`;
  // A bullet falls for 32 ticks, so four are in the air.
  assert.match(await runExamples(`${example}\`\`\``, before, after), /^10 5$/m);
});

ours("rules that cannot work are refused, and say what to do", (stage) => {
  const { plugin, scene } = stage;
  const advance = () => void stage.body(DYNAMIC, B.CreateBox("stray", {}, scene));
  const crate = stage.body(DYNAMIC, v());
  assert.throws(() => plugin.show({ world: plugin.world, state: {} }), /plugin\.rules/);
  assert.throws(() => plugin.rules(scene, BASICS as never), /advance is undefined/);
  assert.throws(() => newStage().plugin.rules(scene, { ...BASICS, advance }), /enablePhysics/);
  const game = plugin.rules(scene, { ...BASICS, advance });
  assert.throws(() => plugin.rules(scene, { ...BASICS, advance }), /its rules already/);
  assert.throws(() => plugin.step(), /only `advance` may step/);
  assert.throws(() => plugin.world.checkpoint(), /keeps the history itself/);
  stage.run(0.2);
  near(at(crate), v(), 0);

  const world = engine.loadWorld(game.world?.({ engine, setup }) as Uint8Array);
  const given = { engine, world, setup, level: undefined };
  const tick = { ...given, state: game.start(given), tick: 1, inputs: [], emit: () => {} };
  assert.throws(() => game.advance(tick), /"stray"; give them createNode/);
});
