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
import { ANIMATED, at, DYNAMIC, near, newStage, ours, v } from "./stage.js";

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

test("the last bits of Babylon's own trigonometry reach neither the world nor the state", async () => {
  const { scene, plugin } = newStage();
  const { SPHERE, CYLINDER, CAPSULE, BOX } = B.PhysicsShapeType;
  const createNode = (name: string) => {
    const kind = Number(name) % 4;
    const mesh =
      kind === 0
        ? B.CreateSphere(name, { segments: 3, diameter: 0.7 }, scene)
        : B.CreateCylinder(name, { tessellation: 5 + kind, diameter: 0.3 }, scene);
    mesh.rotation.set(Math.PI / 2, (Number(name) * Math.PI) / 4, 0);
    const type = [SPHERE, CYLINDER, CAPSULE, BOX][kind] ?? BOX;
    return new B.PhysicsAggregate(mesh, type, { mass: 1 }).transformNode;
  };
  const rules = plugin.rules(scene, {
    ...BASICS,
    createNode,
    advance({ world, tick }) {
      createNode(String(tick));
      world.step();
    },
  });
  assert.equal((await syncTest(defineGame(rules), { ticks: 12, depth: 2 })).tick, 12);
  scene.getEngine().dispose();
});

/** A hero who is carried by a platform, walks off it, crouches, and pushes crates. */
function heroGame() {
  const stage = newStage();
  const { scene, plugin } = stage;
  stage.floor();
  const platform = stage.body(ANIMATED, v(0, 0.1), stage.box(v(3, 0.2, 3)));
  platform.setLinearVelocity(v(0, 0, 1));
  for (const z of [0, 1.1, 2.2]) stage.body(DYNAMIC, v(3.5, 0.5, z));
  const hero = new B.PhysicsCharacterController(v(0, 1.2), { capsuleRadius: 0.4 }, scene);
  hero.characterMass = 70;
  const game = plugin.rules(scene, {
    ...BASICS,
    advance({ world, inputs, tick }) {
      const sway = inputs.reduce((sum, input) => sum + ((input?.dice ?? 0) % 3), 0) / 50;
      if (tick === 80) hero.setShapeOptions({ capsuleHeight: 1.2, capsuleRadius: 0.4 });
      const { averageSurfaceVelocity: carried } = hero.checkSupport(1 / 60, v(0, -1));
      hero.moveWithCollisions(
        v(tick > 40 ? 3 : 0, -1, sway)
          .add(carried)
          .scale(1 / 60),
      );
      world.step();
    },
  });
  return { stage, hero, game: defineGame(game) };
}

test("a character controller rolls back, and a late joiner gets it", async () => {
  const [played, viewed] = [heroGame(), heroGame()];
  const { replay: file, checksum } = await syncTest(played.game, { ticks: 130, depth: 3 });
  const end = played.hero.getPosition().clone();
  assert.ok(end.x > 3 && end.z > 0.3 && end.y < 0.8, end.toString());

  // From a state that it has never seen, with the hero on the platform.
  const replay = await loadReplay(file, played.game);
  replay.seek(30);
  viewed.stage.plugin.show(replay);
  near(viewed.hero.getPosition(), played.hero.getPosition(), 0);
  const local = await localMatch(viewed.game, { startWith: 1, ticks: 130 });
  const line = { latencyMs: 50, jitterMs: 20 };
  const first = local.join(0, { line });
  await local.run(1500);
  const late = local.join(1, { line });
  await local.run();
  assert.deepEqual([late.agreedTick, late.checksum()], [130, first.checksum()]);
  const again = await loadReplay(file, viewed.game);
  again.seek(130);
  assert.equal(again.checksum(), checksum);
  near(viewed.hero.getPosition(), end, 0);
  for (const { stage } of [played, viewed]) stage.scene.getEngine().dispose();
});

test("sleeping bodies cost a match nothing, and follow a rollback to before they slept", () => {
  const stage = newStage();
  stage.floor();
  const [pushed, idle] = [stage.body(DYNAMIC, v(0, 0.5)), stage.body(DYNAMIC, v(9, 0.5))];
  const game = stage.plugin.rules(stage.scene, {
    ...BASICS,
    advance({ world, inputs }) {
      if (inputs[0]?.dice === 1) pushed.setLinearVelocity(v(2));
      if (inputs[0]?.dice === 2) [idle.disablePreStep, at(idle).z] = [false, 5];
      world.step();
    },
  });
  const world = engine.loadWorld(game.world?.({ engine, setup }) as Uint8Array);
  const given = { engine, world, setup, level: undefined, emit: () => {} };
  let state = game.start(given);
  const run = (dice: number, ticks: number) => {
    for (let tick = 0; tick < ticks; tick++) {
      state = structuredClone(state);
      game.advance({ ...given, state, tick, inputs: [{ dice: tick === 0 ? dice : 0 }] });
      stage.plugin.show({ world, state });
    }
  };
  run(0, 90);
  let reads = 0;
  const { position } = idle.transformNode;
  Object.defineProperty(idle.transformNode, "position", { get: () => (reads++, position) });
  const [checkpoint, before] = [world.checkpoint(), state];
  run(1, 120);
  assert.ok(at(pushed).x > 0.2 && world.body(1).isAsleep);
  world.restore(checkpoint);
  state = before;
  run(0, 1);
  near(at(pushed), v(0, 0.5), 0.01);
  assert.equal(reads, 0);
  run(2, 1);
  near(world.body(2).position[2], 5, 1e-6);
  stage.scene.getEngine().dispose();
});

test("the manual's example fires bullets, which go when they hit", async () => {
  const page = await readFile(join(web, "../docs/babylon.md"), "utf8");
  const example = /^```js\n\/\/ range\.js.*?^```/ms.exec(page)?.[0] ?? "";
  const after = `
    import { NullEngine, Scene } from "@babylonjs/core";
    import { loadEngine, syncTest } from "samestep/game";
    import { SamestepPlugin } from "samestep/babylon";
    const [scene, plugin] = [new Scene(new NullEngine()), new SamestepPlugin(await loadEngine())];
    scene.enablePhysics(new Vector3(0, -9.81, 0), plugin);
    const options = { ticks: 35, players: 1, input: () => ({ fire: true }) };
    const end = await syncTest(buildRange(scene, plugin), options);
    plugin.show(end);
    console.log(end.state.shots, scene.meshes.filter((mesh) => mesh.isEnabled()).length);`;
  // The first bullet hits at tick 32, so two are in the air, beside the floor and the targets.
  assert.match(await runExamples(example, "", after), /^3 5$/m);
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
