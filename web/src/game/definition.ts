import type { Engine } from "../engine.js";
import type { WorldView } from "../world-view.js";
import type { World } from "../world.js";
import { checkFields, invalid, whole } from "./check.js";
import { InputCodec, type InputOf, type InputSchema } from "./input.js";

/** What a match's start is built from. Every peer gets the same, also one that joins late. */
export interface Setup {
  /** The number of seats for players. */
  readonly players: number;
  /** The relay's `--seed`. */
  readonly seed: number;
  /** The relay's `--settings`. */
  readonly settings: string;
  /** Each player's `seatData`, or `""`. A modified client can bring anything. */
  readonly seats: readonly string[];
  /** 0, and one more for each rematch. */
  readonly round: number;
}

/** What {@link Game.start} is given. */
export interface Start<Level = undefined> {
  readonly engine: Engine;
  /** It can be used only until the call returns, and again in the next. */
  readonly world: World;
  readonly setup: Setup;
  readonly level: Level;
}

interface Running<State, Event, Level> extends Start<Level> {
  /** Change it in place. Each tick gets a copy of what the tick before left. */
  readonly state: State;
  /** The tick that is being simulated, from 1. Unlike `world.tick`, it counts still ticks. */
  readonly tick: number;
  /** Reports plain data for a sound or an effect. A match announces it once, despite rollbacks. */
  readonly emit: (event: Event) => void;
}

/** What {@link Game.advance} is given. */
export interface Tick<
  State,
  Schema extends InputSchema,
  Event = unknown,
  Level = undefined,
> extends Running<State, Event, Level> {
  /** By seat. An empty seat has `undefined`. */
  readonly inputs: readonly (Readonly<InputOf<Schema>> | undefined)[];
}

/** What {@link Game.applyCommand} is given. */
export interface CommandTick<State, Event = unknown, Level = undefined> extends Running<
  State,
  Event,
  Level
> {
  /** The seat that sent it. The relay vouches for this. */
  readonly player: number;
  /** A modified client can send any plain data, so check it. */
  readonly command: unknown;
}

type Building = Pick<Start, "engine" | "setup">;

/**
 * A game's rules. They must depend on nothing but what they are given: keep all that changes in the
 * state or the world, and use `Rng` and `trig` in place of `Math.random` and `Math.sin`.
 */
export interface Game<State, Schema extends InputSchema, Event = unknown, Level = undefined> {
  /** Identifies the game in matches and replays. */
  readonly name: string;
  /** Raise it whenever a change to the rules changes a result. */
  readonly version: number;
  /** The fields of what one player does in one tick, and their types. */
  readonly input: Schema;
  /** A world or a save, of which the start is a copy. The default is an empty world. */
  readonly world?: (
    building: Building,
  ) => WorldView | Uint8Array | PromiseLike<WorldView | Uint8Array>;
  /** Plain data that never changes. It costs a tick nothing, and a peer with other data is refused. */
  readonly level?: (building: Building) => Level | PromiseLike<Level>;
  /** Fills the world, and gives the first state: an object of plain data. */
  readonly start: (start: Start<Level>) => State;
  /** Advances one tick. It calls `world.step()` once, or for a pause not at all. */
  readonly advance: (tick: Tick<State, Schema, Event, Level>) => void;
  /** Carries out one of a tick's commands, before `advance`. */
  readonly applyCommand?: (tick: CommandTick<State, Event, Level>) => void;
}

/** A game at one tick, to read. */
export interface Moment<State> {
  readonly tick: number;
  readonly state: Readonly<State>;
  readonly world: WorldView;
}

/** Checks a game, and infers its types. Give `start` before `advance`, so that the state's is known. */
export function defineGame<
  State extends object,
  const Schema extends InputSchema,
  Event = unknown,
  Level = undefined,
>(game: Game<State, Schema, Event, Level>): Game<State, Schema, Event, Level> {
  checkGame(game);
  return Object.freeze({ ...game });
}

/** @internal */
export function checkGame<State, Schema extends InputSchema, Event, Level>(
  game: Game<State, Schema, Event, Level>,
): void {
  checkFields("the game", game, {
    name: "string",
    version: "number",
    input: "object",
    world: "function",
    level: "function",
    start: "function",
    advance: "function",
    applyCommand: "function",
  });
  const { length } = new TextEncoder().encode(game.name);
  if (length === 0 || length > 256) throw invalid("the game's name", game.name, "1 to 256 bytes");
  whole("the game's version", game.version, 0, 2 ** 32 - 1);
  for (const key of ["start", "advance"] as const) {
    if (typeof game[key] !== "function")
      throw invalid(`the game's ${key}`, undefined, "a function");
  }
  new InputCodec(game.input);
}
