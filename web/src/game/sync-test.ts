import * as wasm from "../../wasm/samestep.js";
import type { Engine } from "../engine.js";
import { WorldView } from "../world-view.js";
import { checkFields, invalid, whole } from "./check.js";
import { decode } from "./data/decode.js";
import { encode } from "./data/encode.js";
import { checkGame, type Game, type Moment, type Setup } from "./definition.js";
import { Elsewhere } from "./elsewhere.js";
import { loadGames } from "./engine.js";
import { type Difference, DesyncError, RulesError } from "./errors.js";
import type { InputOf, InputSchema } from "./input.js";
import { Rng } from "./random.js";
import type { RawMoment } from "./replay.js";
import { Runner, type Surround } from "./runner.js";

export interface SyncTestOptions<State, Schema extends InputSchema> {
  /** The default is 600. */
  ticks?: number;
  /** The ticks that each rollback covers. The default is 8. */
  depth?: number;
  /** The default is 2. */
  players?: number;
  /** For the game and the bots. The default is 1. */
  seed?: number;
  settings?: string;
  seatData?: string[];
  /** A seat's input for the tick after `moment`, or none if it is empty. The default is random. */
  input?: (seat: number, moment: Moment<State>) => Partial<InputOf<Schema>> | undefined;
  /** Its commands for that tick. */
  commands?: (seat: number, moment: Moment<State>) => readonly unknown[] | undefined;
}

/** The last tick of a sync test that passed. */
export interface SyncTestResult<State> extends Moment<State> {
  readonly checksum: string;
  /** All that was played, as a `.replay` file. */
  readonly replay: Uint8Array<ArrayBuffer>;
}

interface Mismatch {
  tick: number;
  differences: Difference[];
}

/**
 * Builds a game's start twice, and after every tick rolls back and simulates again, as if on another
 * machine. It rejects with a `DesyncError` that names the first tick that differs, and what does.
 */
export async function syncTest<State, Schema extends InputSchema, Event, Level>(
  game: Game<State, Schema, Event, Level>,
  options: SyncTestOptions<State, Schema> = {},
): Promise<SyncTestResult<State>> {
  checkGame(game);
  const { setup, ticks, depth } = readOptions(options);
  const elsewhere = new Elsewhere();
  const [runner, start] = await buildTwice(await loadGames(), game, setup, elsewhere);
  const test = wasm.GameTest.create(start, setup.players, depth);
  const world = new WorldView(test.world());
  const moment = (): Moment<State> => {
    const { tick, state } = test.moment() as RawMoment;
    return { tick, state: decode(state) as State, world };
  };
  const bots = setup.seats.map((_, seat) => runner.inputs.bot(new Rng(setup.seed).stream(seat)));
  const { input = (seat: number, { tick }: Moment<State>) => bots[seat]?.(tick), commands } =
    options;
  const prepare = (seat: number, before: Moment<State>): Uint8Array | undefined => {
    try {
      const list = commands?.(seat, before) ?? [];
      if (!Array.isArray(list)) throw invalid("what options.commands gave", list, "an array");
      for (const command of list) {
        test.add_command(seat, encode(command, "the command"));
      }
      const values = input(seat, before);
      return values && runner.inputs.encode(values);
    } catch (cause) {
      throw new RulesError("input", before.tick + 1, cause);
    }
  };

  try {
    for (let count = 0; count < ticks; count++) {
      const before = moment();
      const inputs = setup.seats.map((_, seat) => prepare(seat, before));
      const mismatch = runner.guard(() => test.advance(inputs) as Mismatch | undefined);
      if (mismatch) throw failure(mismatch, elsewhere);
      elsewhere.forget(before.tick - depth);
    }
  } catch (error) {
    world.dispose();
    test.free();
    throw error;
  }
  return {
    ...moment(),
    checksum: test.checksum(),
    replay: test.finish() as Uint8Array<ArrayBuffer>,
  };
}

function readOptions<State, Schema extends InputSchema>(
  options: SyncTestOptions<State, Schema>,
): { setup: Setup; ticks: number; depth: number } {
  checkFields("options", options, {
    ticks: "number",
    depth: "number",
    players: "number",
    seed: "number",
    settings: "string",
    seatData: "object",
    input: "function",
    commands: "function",
  });
  const { ticks = 600, depth = 8, players = 2, seed = 1, settings = "", seatData } = options;
  whole("options.players", players, 1, 64);
  whole("options.seed", seed, 0, Number.MAX_SAFE_INTEGER);
  const seats = Array.from({ length: players }, (_, seat) => seatData?.[seat] ?? "");
  return {
    setup: { players, seed, settings, seats, round: 0 },
    ticks: whole("options.ticks", ticks, 0, 2 ** 31 - 1),
    depth: whole("options.depth", depth, 1, 600),
  };
}

async function buildTwice<State, Schema extends InputSchema, Event, Level>(
  engine: Engine,
  game: Game<State, Schema, Event, Level>,
  setup: Setup,
  elsewhere: Elsewhere,
): Promise<[Runner<State, Schema, Event, Level>, wasm.GameStart]> {
  const surround: Surround = (tick, rules) => elsewhere.run(tick, rules);
  const [, first] = await Runner.build(engine, game, { setup }, surround);
  const [runner, second] = await Runner.build(engine, game, { setup }, surround);
  const differences = first.diff(second) as Difference[];
  first.free();
  if (differences.length === 0) return [runner, second];
  second.free();
  throw failure({ tick: 0, differences }, elsewhere);
}

function failure({ tick, differences }: Mismatch, elsewhere: Elsewhere): DesyncError {
  const called = elsewhere.called(tick);
  const fault =
    tick === 0
      ? "the start differs when it is built again"
      : `tick ${tick} differs when it is simulated again`;
  const cause =
    called.length > 0
      ? `it called ${called.join(", ")}`
      : "look for something that is kept outside the state and the world";
  return new DesyncError({ message: `${fault}; ${cause}`, tick, differences });
}
