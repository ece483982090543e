// Runs a game's rules for the match layer, which keeps the state as bytes.
//
// Every tick decodes its state afresh, and not only the first after a rollback. So whatever the
// encoding loses, and whatever the page does to a state that it was shown, is the same on all peers.

import * as wasm from "../../wasm/samestep.js";
import type { Engine } from "../engine.js";
import type { WorldEvent } from "../types/reports.js";
import { nativeWorld, WorldView } from "../world-view.js";
import { World } from "../world.js";
import { invalid, isPlain } from "./check.js";
import { decode } from "./data/decode.js";
import { encode } from "./data/encode.js";
import type { Game, Setup, Start } from "./definition.js";
import { RulesError } from "./errors.js";
import { InputCodec, type InputSchema } from "./input.js";

/** All that a start is built from. It is the match layer's level: hashed, and kept in a replay. */
export interface Origin<Level> {
  setup: Setup;
  input: [string, string][];
  level: Level;
}

/** Calls the rules for a tick. The sync test changes their surroundings meanwhile. */
export type Surround = <Result>(tick: number, call: () => Result) => Result;

interface Command {
  player: number;
  bytes: Uint8Array;
}

/** The world of the rules, which the match layer takes back after each call. */
class LentWorld extends World {
  isLent = false;
  /** The world's tick when it was last lent. */
  lentAt = 0;

  override resolve(): this {
    if (this.isLent) return this;
    throw new Error("the rules' world can be used only while they run; draw from match.world");
  }

  /** Those of an earlier tick do not survive a rollback. */
  override events(): WorldEvent[] {
    if (this.tick !== this.lentAt) return super.events();
    throw new Error(
      "world.events() must follow this tick's world.step(); keep older news in the state",
    );
  }

  override restore = refuseHistory;
  override forgetBefore = refuseHistory;
  override forgetHistory = refuseHistory;
}

function refuseHistory(): never {
  throw new Error("the rules must leave the world's history to the match");
}

export class Runner<State, Schema extends InputSchema, Event, Level> {
  readonly inputs: InputCodec<Schema>;
  readonly #start: Start<Level> & { world: LentWorld };
  /** The function of the game that was called last. */
  #part = "start";
  #failure: RulesError | undefined;

  private constructor(
    private readonly game: Game<State, Schema, Event, Level>,
    { engine, world, setup, level }: Start<Level> & { world: LentWorld },
    private readonly surround: Surround,
  ) {
    this.inputs = new InputCodec(game.input);
    this.#start = { engine, world, setup, level };
  }

  /** Builds a start. A replay brings its own level. */
  static async build<State, Schema extends InputSchema, Event, Level>(
    engine: Engine,
    game: Game<State, Schema, Event, Level>,
    from: Pick<Origin<Level>, "setup"> | Origin<Level>,
    surround: Surround = (_tick, call) => call(),
  ): Promise<[Runner<State, Schema, Event, Level>, wasm.GameStart]> {
    const { setup } = from;
    const bytes = await building("level", async () => {
      const level = "level" in from ? from.level : await game.level?.({ engine, setup });
      return encode({ setup, input: Object.entries(game.input), level }, "the game");
    });
    const native = await building("world", async () =>
      game.world ? copyOf(await game.world({ engine, setup })) : wasm.World.create(undefined),
    );
    const start = { engine, world: new LentWorld(native), ...(decode(bytes) as Origin<Level>) };
    const runner = new Runner(game, start, surround);
    const state = runner.#lend(0, () => encodeState(game.start(runner.#start)));
    return [runner, wasm.GameStart.create(game.name, game.version, runner, native, state, bytes)];
  }

  get setup(): Setup {
    return this.#start.setup;
  }

  /** A hash (FNV-1a) of the input's fields, by which a relay can say that they are what differs. */
  get inputLayout(): number {
    const bytes = encode(Object.entries(this.game.input), "the game's input");
    return bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
  }

  /** The match layer calls this for each tick. It gives the new state, and then the events. */
  run(
    tick: number,
    before: Uint8Array,
    inputs: (Uint8Array | undefined)[],
    commands: Command[],
  ): Uint8Array[] {
    const events: Uint8Array[] = [];
    const emit = (event: Event): void => void events.push(encode(event, "the event"));
    return this.#lend(tick, () => {
      const state = decode(before) as State;
      const running = { ...this.#start, state, tick, emit };
      for (const { player, command } of readCommands(commands)) {
        this.#part = "applyCommand";
        this.#check(state, 0, () => this.game.applyCommand?.({ ...running, player, command }));
      }
      this.#part = "advance";
      const decoded = inputs.map((input) => input && this.inputs.decode(input));
      this.#check(state, 1, () => this.game.advance({ ...running, inputs: decoded }));
      return [encodeState(state), ...events];
    });
  }

  /** The match layer knows only that the rules failed. This gives what they threw, if they did. */
  explain<Other>(error: Other): RulesError | Other {
    const failure = this.#failure;
    this.#failure = undefined;
    return failure ?? error;
  }

  /** Runs a call of the match layer, and throws what the rules did. */
  guard<Result>(call: () => Result): Result {
    try {
      return call();
    } catch (error) {
      throw this.explain(error);
    }
  }

  #lend<Result>(tick: number, call: () => Result): Result {
    this.#start.world.isLent = true;
    try {
      this.#start.world.lentAt = this.#start.world.tick;
      return this.surround(tick, call);
    } catch (cause) {
      throw (this.#failure = new RulesError(this.#part, tick, cause));
    } finally {
      this.#start.world.isLent = false;
    }
  }

  #check(state: State, steps: 0 | 1, call: () => unknown): void {
    const before = this.#start.world.tick;
    const result = call();
    if (result instanceof Promise) throw new Error("it gave a promise; a tick cannot wait");
    if (
      result !== state &&
      isPlain(result) &&
      Object.keys(result).some((key) => key in (state as object))
    ) {
      throw new Error("it gave a new state; change the state in place");
    }
    const taken = this.#start.world.tick - before;
    if (taken > steps) throw invalid("the number of its steps", taken, `at most ${steps}`);
  }
}

async function building<Part>(part: string, build: () => Promise<Part>): Promise<Part> {
  try {
    return await build();
  } catch (cause) {
    throw new RulesError(part, 0, cause);
  }
}

function copyOf(source: WorldView | Uint8Array): wasm.World {
  return wasm.World.load(source instanceof WorldView ? nativeWorld(source).save() : source);
}

function encodeState(state: unknown): Uint8Array {
  if (!isPlain(state)) throw invalid("the state", state, "an object of no class, such as {}");
  return encode(state, "state");
}

/** What is not plain data comes from a modified client, and is ignored by every peer alike. */
function readCommands(commands: Command[]): { player: number; command: unknown }[] {
  return commands.flatMap(({ player, bytes }) => {
    try {
      return [{ player, command: decode(bytes) }];
    } catch {
      return [];
    }
  });
}
