// Between the match layer's peer and the page: builds starts, reads inputs, and passes on news.

import * as wasm from "../../wasm/samestep.js";
import type { Engine } from "../engine.js";
import { Handle, nativeOf } from "../handle.js";
import { WorldView } from "../world-view.js";
import { decode } from "./data/decode.js";
import type { Game, Setup } from "./definition.js";
import { type Desync, DesyncError, RulesError } from "./errors.js";
import type { InputSchema } from "./input.js";
import { Listeners } from "./listeners.js";
import type { BodyNotice, EventNotice, Match, Peer, SeatOptions, Status } from "./match.js";
import { Runner } from "./runner.js";

/** For `checkFields`. */
export const SEAT_FIELDS = {
  input: "function",
  seatData: "string",
  onStatus: "function",
  onEvent: "function",
  onBody: "function",
  onDesync: "function",
  onReplay: "function",
} as const;

/** More keys or ids than one peer gives out. */
const KEYS = 2 ** 32;

type Failure = Desync | { message: string; isTimeout: boolean };

/** What an update led to. */
interface News {
  status: Status;
  failure?: Failure;
  tookInput: boolean;
  wantedStart?: Setup;
  events: EventNotice<Uint8Array>[];
  bodies: BodyNotice[];
  desyncs: Desync[];
}

/** All that stays the same when a page joins again. */
export interface Seating<State, Schema extends InputSchema, Event, Level> {
  engine: Engine;
  game: Game<State, Schema, Event, Level>;
  options: SeatOptions<State, Schema, Event>;
  match: Match<State>;
}

export class GamePeer<State, Schema extends InputSchema, Event, Level>
  extends Handle
  implements Peer<State>
{
  readonly world: WorldView;
  status: Status = "connecting";
  /** Why it has finished, if it is for no good reason. */
  failure: Error | undefined;
  hasTimedOut = false;
  /** Settles once the start that is being built has been handed over. */
  building: Promise<void> | undefined;
  #runner: Runner<State, Schema, Event, Level> | undefined;
  #wanted: Setup | undefined;
  #state: State | undefined;
  /** The input that the peer has not taken yet. */
  #untaken: Uint8Array | undefined;

  constructor(
    private readonly seating: Seating<State, Schema, Event, Level>,
    private readonly listeners = new Listeners(seating.options, seating.match),
    readonly firstKey = 0,
  ) {
    const { seatData, onBody, onReplay } = seating.options;
    super(wasm.GamePeer.create(seatData, onBody !== undefined));
    this.world = new WorldView(this.native.world());
    if (onReplay) this.native.record();
  }

  get native(): wasm.GamePeer {
    return nativeOf(this, wasm.GamePeer, "match");
  }

  get setup(): Setup | undefined {
    return this.#runner?.setup;
  }

  get state(): State | undefined {
    return this.#runner && (this.#state ??= decode(this.native.state() as Uint8Array) as State);
  }

  get isFinished(): boolean {
    return this.status === "finished";
  }

  /** Comes before an update. */
  readInput(): void {
    const [runner, { options, match }] = [this.#runner, this.seating];
    if (!runner || !options.input || match.seat >= runner.setup.players) return;
    try {
      const pressed = this.status === "playing" ? this.#untaken : undefined;
      this.#untaken = runner.inputs.encode(options.input(match), pressed);
      this.native.set_input(this.#untaken);
    } catch (cause) {
      this.leave(new RulesError("input", match.tick, cause));
    }
  }

  /** Comes after an update. The listeners hear of it in {@link announce}. */
  readNews(): void {
    const news = this.native.news() as News;
    [this.status, this.#wanted, this.#state] = [news.status, news.wantedStart, undefined];
    if (news.tookInput) this.#untaken = undefined;
    if (news.failure) this.#fail(news.failure);
    if (this.#wanted) this.building ??= this.#build(this.#wanted);
    this.#queue(news);
  }

  leave(failure?: Error): void {
    if (this.isFinished) return;
    this.native.leave(failure instanceof RulesError);
    this.failure = failure;
    this.readNews();
  }

  announce(): void {
    this.listeners.call(this.status);
  }

  /** Gives the peer that takes this one's place. Its bodies are new ones. */
  successor(): GamePeer<State, Schema, Event, Level> {
    this.listeners.dropBodies();
    this.dispose();
    return new GamePeer(this.seating, this.listeners, this.firstKey + KEYS);
  }

  override dispose(): void {
    this.world.dispose();
    super.dispose();
  }

  #fail(failure: Failure): void {
    this.hasTimedOut = "isTimeout" in failure && failure.isTimeout;
    const error = "tick" in failure ? new DesyncError(failure) : new Error(failure.message);
    this.failure ??= this.#runner?.explain(error) ?? error;
  }

  async #build(setup: Setup): Promise<void> {
    const { engine, game } = this.seating;
    try {
      const [runner, start] = await Runner.build(engine, game, { setup });
      if (this.#wanted?.round === setup.round) {
        this.native.give_start(start);
        [this.#runner, this.#state] = [runner, undefined];
      } else {
        start.free();
      }
    } catch (error) {
      this.leave(error as Error);
    } finally {
      this.building = undefined;
    }
  }

  #queue({ bodies, events, desyncs }: News): void {
    const { listeners, firstKey } = this;
    for (const { key, change } of bodies)
      listeners.queue("onBody", { key: firstKey + key, change });
    for (const { id, event, ...rest } of events) {
      listeners.queue("onEvent", { ...rest, id: firstKey + id, event: decode(event) as Event });
    }
    for (const desync of desyncs) listeners.queue("onDesync", new DesyncError(desync));
    if (this.seating.options.onReplay && (this.isFinished || this.status === "rematch")) {
      const file = this.native.record() as Uint8Array<ArrayBuffer>;
      if (file.length > 0) listeners.queue("onReplay", file);
    }
  }
}
