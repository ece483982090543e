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
import { type GivenInput, InputCodec, type InputSchema } from "./input.js";
import { Rng } from "./random.js";
import type { RawMoment } from "./replay.js";
import { Runner, type Surround } from "./runner.js";

export interface SyncTestOptions<State, Schema extends InputSchema, Given extends string = never> {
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
  input?: (seat: number, moment: Moment<State>) => GivenInput<Schema, Given> | undefined;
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

/** What the seats did in one tick. */
type Turn = { input: Uint8Array | undefined; commands: Uint8Array[] }[];

/**
 * Builds a game's start twice, and after every tick rolls back and simulates again, as if on another
 * machine. It rejects with a `DesyncError` that names the first tick that differs, and what does.
 */
export async function syncTest<
  State,
  Schema extends InputSchema,
  Event,
  Level,
  Given extends string = never,
>(
  game: Game<State, Schema, Event, Level>,
  options: SyncTestOptions<State, Schema, Given> = {},
): Promise<SyncTestResult<State>> {
  checkGame(game);
  const { setup, ticks, depth } = readOptions(options);
  const trial = { engine: await loadGames(), game, setup, depth };
  const [elsewhere, turns, turnAfter] = [
    new Elsewhere(),
    [] as Turn[],
    playersOf(game.input, setup, options),
  ];
  const outcome = await play(
    trial,
    elsewhere,
    ticks,
    (before) => (turns[before.tick] = turnAfter(before)),
  );
  if (!("differences" in outcome)) return outcome;

  const { tick, differences } = outcome;
  const cause = await findCause(elsewhere.suspects(tick), async (varied) => {
    const again = await play(
      trial,
      new Elsewhere(varied),
      turns.length,
      (before) => turns[before.tick] ?? [],
    );
    if ("differences" in again) return true;
    again.world.dispose();
    return false;
  });
  const fault =
    tick === 0
      ? "the start differs when it is built again"
      : `tick ${tick} differs when it is simulated again`;
  throw new DesyncError({ message: `${fault}; ${cause}`, tick, differences });
}

/**
 * A tick may call `Math.sin` for a mesh and `Math.random` for a spark, and fail for neither. So the
 * test is played again with no suspect varied, and then with each.
 */
async function findCause(
  suspects: string[][],
  failsWith: (varied: string[]) => Promise<boolean>,
): Promise<string> {
  const outside = "look for something that is kept outside the state and the world";
  // Rules that throw only the second time keep something too.
  const fails = (varied: string[]) => failsWith(varied).catch(() => true);
  if (suspects.length === 0 || (await fails([]))) return outside;
  for (const names of suspects) if (await fails(names)) return `it called ${names.join(", ")}`;
  return `${outside}, or at its calls of ${suspects.flat().join(", ")}`;
}

function playersOf<State, Schema extends InputSchema>(
  schema: Schema,
  { seats, seed }: Setup,
  { input, commands }: SyncTestOptions<State, Schema>,
): (before: Moment<State>) => Turn {
  const codec = new InputCodec(schema);
  const bots = seats.map((_, seat) => codec.bot(new Rng(seed).stream(seat)));
  return (before) =>
    bots.map((bot, seat) => {
      try {
        const list = commands?.(seat, before) ?? [];
        if (!Array.isArray(list)) throw invalid("what options.commands gave", list, "an array");
        const encoded = list.map((command) => encode(command, "the command"));
        const values = input ? input(seat, before) : bot(before.tick);
        return { input: values && codec.encode(values), commands: encoded };
      } catch (cause) {
        throw new RulesError("input", before.tick + 1, cause);
      }
    });
}

interface Trial<State, Schema extends InputSchema, Event, Level> {
  engine: Engine;
  game: Game<State, Schema, Event, Level>;
  setup: Setup;
  depth: number;
}

async function play<State, Schema extends InputSchema, Event, Level>(
  { engine, game, setup, depth }: Trial<State, Schema, Event, Level>,
  elsewhere: Elsewhere,
  ticks: number,
  turnAfter: (before: Moment<State>) => Turn,
): Promise<SyncTestResult<State> | Mismatch> {
  const surround: Surround = (tick, rules) => elsewhere.run(tick, rules);
  const [, first] = await Runner.build(engine, game, { setup }, surround);
  const [runner, start] = await Runner.build(engine, game, { setup }, surround);
  const differences = first.diff(start) as Difference[];
  first.free();
  const test = wasm.GameTest.create(start, setup.players, depth);
  const world = new WorldView(test.world());
  const moment = (): Moment<State> => {
    const { tick, state } = test.moment() as RawMoment;
    return { tick, state: decode(state) as State, world };
  };
  let [mismatch, hasPassed] = [
    differences.length > 0 ? { tick: 0, differences } : undefined,
    false,
  ];
  try {
    for (let tick = 0; tick < ticks && !mismatch; tick++) {
      elsewhere.forget(tick - depth - 1);
      const inputs = turnAfter(moment()).map(({ input, commands }, seat) => {
        for (const command of commands) test.add_command(seat, command);
        return input;
      });
      mismatch = runner.guard(() => test.advance(inputs) as Mismatch | undefined);
    }
    if (mismatch) return mismatch;
    const end = { ...moment(), checksum: test.checksum() };
    hasPassed = true;
    return { ...end, replay: test.finish() as Uint8Array<ArrayBuffer> };
  } finally {
    if (!hasPassed) {
      world.dispose();
      test.free();
    }
  }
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
