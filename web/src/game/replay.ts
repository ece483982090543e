import * as wasm from "../../wasm/samestep.js";
import { nativeOf } from "../handle.js";
import { Replay } from "../replay.js";
import { isPlain } from "./check.js";
import { decode } from "./data/decode.js";
import { checkGame, type Game, type Moment, type Setup } from "./definition.js";
import { loadGames } from "./engine.js";
import type { InputSchema } from "./input.js";
import { type Origin, Runner } from "./runner.js";

/** @internal A tick as the match layer gives it. */
export interface RawMoment {
  tick: number;
  state: Uint8Array;
  events: Uint8Array[];
}

/** Opens a replay of a game at its first tick, from a `.replay` file or its JSON form. */
export async function loadReplay<State, Schema extends InputSchema, Event, Level>(
  file: Uint8Array | ArrayBuffer,
  game: Game<State, Schema, Event, Level>,
): Promise<GameReplay<State, Event>> {
  checkGame(game);
  const engine = await loadGames();
  const read = wasm.GameFile.read(file);
  try {
    if (read.game() !== game.name) {
      const names = [read.game(), game.name].map((name) => JSON.stringify(name));
      throw new Error(`the replay holds the game ${names.join(", not ")}`);
    }
    const origin = decode(read.level());
    if (!isPlain(origin) || !isPlain(origin.setup)) throw new Error("the replay has no setup");
    const [runner, start] = await Runner.build(engine, game, origin as unknown as Origin<Level>);
    return new GameReplay(read.play(start), runner);
  } finally {
    read.free();
  }
}

type AnyRunner = Pick<Runner<unknown, InputSchema, unknown, unknown>, "setup" | "guard">;

/** A recording of your own game, opened at one of its ticks. */
export class GameReplay<State, Event> extends Replay implements Moment<State> {
  readonly setup: Setup;
  readonly #runner: AnyRunner;
  #moment: { tick: number; state: State; events: Event[] } | undefined;

  /** @internal */
  constructor(native: wasm.Replay, runner: AnyRunner) {
    super(native);
    this.setup = runner.setup;
    this.#runner = runner;
  }

  get tick(): number {
    return this.#present.tick;
  }

  get state(): Readonly<State> {
    return this.#present.state;
  }

  /** What the present tick emitted, if it was reached by playing. */
  get events(): readonly Event[] {
    return this.#present.events;
  }

  override seek(tick: number): void {
    this.#moment = undefined;
    this.#runner.guard(() => super.seek(tick));
  }

  override verify(): { divergedAt: number | undefined } {
    this.#moment = undefined;
    return this.#runner.guard(() => super.verify());
  }

  get #present(): { tick: number; state: State; events: Event[] } {
    if (this.#moment) return this.#moment;
    const { tick, state, events } = nativeOf(this, wasm.Replay, "replay").moment() as RawMoment;
    return (this.#moment = {
      tick,
      state: decode(state) as State,
      events: events.map(decode) as Event[],
    });
  }
}
