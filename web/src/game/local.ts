import * as wasm from "../../wasm/samestep.js";
import type { Engine } from "../engine.js";
import { Handle, nativeOf } from "../handle.js";
import { checkFields, invalid, whole } from "./check.js";
import { checkGame, type Game } from "./definition.js";
import { loadGames } from "./engine.js";
import { InputCodec, type InputSchema } from "./input.js";
import { type Driver, Match, type SeatOptions } from "./match.js";
import { Outcome } from "./outcome.js";
import { GamePeer, SEAT_FIELDS, type Seating } from "./peer.js";
import { Rng } from "./random.js";

/** The simulated time of one of the network's steps. */
const STEP_MS = 1000 / 240;
/** A match in which nobody has played for this long never will go on. */
const LONGEST_WAIT_MS = 60_000;

/** The rules of a match, as a relay's flags give them. */
export interface MatchOptions {
  /** 1 to 64. The default is 2. */
  players?: number;
  spectators?: number;
  /** The match starts once this many players are in. The default is all. */
  startWith?: number;
  /** The default is `rollback`. */
  mode?: "lockstep" | "rollback";
  /** The most ticks that a peer predicts. The default is 16. */
  window?: number;
  /** The least, in ticks. The default is 1. */
  inputDelay?: number;
  /** The match's length. Without one it lasts until {@link LocalMatch.finish}. */
  ticks?: number;
  /** For the game, the network and the bots. The default is 1. */
  seed?: number;
  settings?: string;
  /** By seat. It takes the place of what a peer brings. */
  seatData?: string[];
  onDesync?: "stop" | "drop" | "recover";
  /** Adds a last seat for a trusted peer, whose checksums decide. */
  referee?: boolean;
}

/** What a peer has to put up with. The network's figures hold one way, in both directions. */
export interface Line {
  latencyMs?: number;
  /** Each packet takes up to this much longer. */
  jitterMs?: number;
  /** The share of packets that are lost, from 0 to 1. */
  loss?: number;
  /** The share that arrive twice. */
  duplicates?: number;
  /** Against the relay's clock, from 0.5 to 2. */
  clockSpeed?: number;
  /** From 1 to 240. The default is 60. */
  frameRate?: number;
}

/** A relay with no peers yet, on a simulated network and clock. The same seed gives the same match. */
export async function localMatch<State, Schema extends InputSchema, Event, Level>(
  game: Game<State, Schema, Event, Level>,
  options: MatchOptions = {},
): Promise<LocalMatch<State, Schema, Event, Level>> {
  checkGame(game);
  return new LocalMatch(await loadGames(), game, options);
}

class LocalSeat<State, Schema extends InputSchema, Event, Level> implements Driver<State> {
  readonly match: Match<State>;
  readonly peer: GamePeer<State, Schema, Event, Level>;
  readonly #end = new Outcome();

  constructor(seating: Omit<Seating<State, Schema, Event, Level>, "match">, seat: number) {
    this.match = new Match(seat, this);
    this.peer = new GamePeer({ ...seating, match: this.match });
    this.#end.hush();
  }

  get finished(): Promise<void> {
    return this.#end.promise;
  }

  /** Its frames come at its line's rate, so this only tells the listeners of the last. */
  frame(): void {
    if (this.peer.isFinished) this.#end.settle(this.peer.failure);
    this.peer.announce();
  }

  leave(): void {
    this.peer.leave();
    this.frame();
  }
}

/** A whole match in this program. It runs as fast as the game can be simulated. */
export class LocalMatch<State, Schema extends InputSchema, Event, Level> extends Handle {
  readonly #seats = new Map<number, LocalSeat<State, Schema, Event, Level>>();
  readonly #reported = new WeakSet<Error>();
  #options: MatchOptions;
  #isEnding = false;
  #dueMs = 0;

  /** @internal */
  constructor(
    private readonly engine: Engine,
    private readonly game: Game<State, Schema, Event, Level>,
    options: MatchOptions,
  ) {
    super(wasm.GameLocal.create(options));
    this.#options = options;
  }

  /** Seats a peer. Without an `input` it is a bot that presses things at random. */
  join<Given extends string = never>(
    seat: number,
    given: SeatOptions<State, Schema, Event, Given> & { line?: Line } = {},
  ): Match<State> {
    const { line, ...options }: SeatOptions<State, Schema, Event> & { line?: Line } = given;
    checkFields("options", options, { ...SEAT_FIELDS, line: "object" });
    whole("the seat", seat, 0, 255);
    const { engine, game } = this;
    const bot = new InputCodec(game.input).bot(new Rng(this.#options.seed ?? 1).stream(seat));
    options.input ??= ({ tick }) => bot(tick);
    const newcomer = new LocalSeat({ engine, game, options }, seat);
    this.#native.join(seat, newcomer.peer.native, line);
    // Its goodbye reaches nobody, as after a crash.
    this.#seats.get(seat)?.leave();
    this.#seats.set(seat, newcomer);
    return newcomer.match;
  }

  /** Changes a seat's line from now on. A loss of 1 is an outage: after 5 s, its peer fails. */
  setLine(seat: number, line: Line): void {
    this.#native.set_line(seat, line);
  }

  /** Has another round follow this one, with these options changed. */
  queueRematch(changes: MatchOptions = {}): void {
    const options = { ...this.#options, ...changes };
    this.#native.queue_rematch(options);
    this.#options = options;
  }

  /** Ends the round at one tick for everyone. {@link run} then takes them there. */
  finish(): void {
    this.#native.finish();
    this.#isEnding = true;
  }

  /**
   * Lets simulated time pass, or else plays until every peer has finished. It then rejects if one has
   * failed meanwhile.
   */
  async run(milliseconds?: number): Promise<void> {
    if (milliseconds === undefined) {
      await this.#runOut();
    } else if (Number.isFinite(milliseconds) && milliseconds >= 0) {
      for (this.#dueMs += milliseconds; this.#dueMs >= STEP_MS;) {
        this.#dueMs -= STEP_MS;
        await this.#step();
      }
    } else {
      throw invalid("the time", milliseconds, "a finite number of milliseconds, 0 or more");
    }
    const failures = [...this.#seats.values()].flatMap(({ peer }) => peer.failure ?? []);
    const news = failures.filter((failure) => !this.#reported.has(failure));
    for (const failure of news) this.#reported.add(failure);
    if (news[0]) throw news[0];
  }

  /** Frees it and its peers. */
  override dispose(): void {
    for (const { match } of this.#seats.values()) match.dispose();
    super.dispose();
  }

  get #native(): wasm.GameLocal {
    return nativeOf(this, wasm.GameLocal, "local match");
  }

  get #active(): LocalSeat<State, Schema, Event, Level>[] {
    return [...this.#seats.values()].filter(({ peer }) => !peer.isFinished);
  }

  async #runOut(): Promise<void> {
    if (this.#options.ticks === undefined && !this.#isEnding) {
      throw new Error("the match has no end; give it ticks, call finish, or give run a time");
    }
    for (let waited = 0; this.#active.length > 0; waited += STEP_MS) {
      if (this.#active.some(({ peer }) => peer.status === "playing")) waited = 0;
      if (waited > LONGEST_WAIT_MS) {
        const failure = [...this.#seats.values()].find(({ peer }) => peer.failure)?.peer.failure;
        throw failure ?? new Error("the match does not start; join more seats, or lower startWith");
      }
      await this.#step();
    }
  }

  /** Simulated time stands still while a start is built. */
  async #step(): Promise<void> {
    const seats = this.#active;
    for (const { peer } of seats) peer.readInput();
    const updated = this.#native.step();
    for (const { peer, match } of seats) {
      if (updated.includes(match.seat) && !peer.isFinished) peer.readNews();
    }
    for (const seat of seats) {
      await seat.peer.building;
      seat.frame();
    }
  }
}
