import type * as wasm from "../../wasm/samestep.js";
import type { BodyId } from "../types/definitions.js";
import type { Pose } from "../types/math.js";
import { WorldView } from "../world-view.js";
import { encode } from "./data/encode.js";
import type { Setup } from "./definition.js";
import type { DesyncError } from "./errors.js";
import type { GivenInput, InputSchema } from "./input.js";

/**
 * Where a peer is in its match. `loading` is a late join. `rematch` lasts for one update, with the
 * last tick still in place. `finished` follows a failure too.
 */
export type Status = "connecting" | "waiting" | "loading" | "playing" | "rematch" | "finished";

/** Each event comes once as `predicted`, and later once as `confirmed` or `cancelled`. */
export interface EventNotice<Event> {
  /** The same in both notices of an event. */
  id: number;
  tick: number;
  event: Event;
  stage: "predicted" | "confirmed" | "cancelled";
}

/** A body came or went. One that `neverWas` came of a wrong guess. */
export interface BodyNotice {
  /** Names the body whatever rollbacks do to its id, which {@link Match.bodyId} gives. */
  key: number;
  change: "appeared" | "gone" | "neverWas";
}

/** How a peer has fared in this round. */
export interface Stats {
  frames: number;
  /** Frames that had to wait for the relay. */
  stalledFrames: number;
  rollbacks: number;
  /** Ticks for which the relay had to stand in for this player. */
  filledInputs: number;
  bytesSent: number;
  bytesReceived: number;
  /** Desyncs after which it loaded the right state. */
  recoveries: number;
  /** In ticks. */
  inputDelay: number;
  roundTripMs: number;
}

type Listener<Notice, Of> = (notice: Notice, match: Of) => void;

/** What a page gives to its seat, and wants to hear of it. */
export interface SeatOptions<
  State,
  Schema extends InputSchema,
  Event,
  Given extends string = never,
> {
  /**
   * Reads the controls, in each update. A missing field is false or 0. A boolean that is true in
   * any update reaches the next tick.
   */
  input?: (match: Match<State>) => GivenInput<Schema, Given>;
  /** Up to 512 bytes, such as a loadout, for everyone's {@link Setup.seats}. */
  seatData?: string;
  onStatus?: Listener<Status, Match<State>>;
  onEvent?: Listener<EventNotice<Event>, Match<State>>;
  /** Begins with the start's bodies. Keep your meshes by key. */
  onBody?: Listener<BodyNotice, Match<State>>;
  /** A desync that the match survives, since its relay has `--on-desync recover` or `drop`. */
  onDesync?: Listener<DesyncError, Match<State>>;
  /** Records the match. It gets a `.replay` file whenever a round ends for this peer, however it does. */
  onReplay?: Listener<Uint8Array<ArrayBuffer>, Match<State>>;
}

/** @internal One peer's time in a match. A page that joins again gets another. */
export interface Peer<State> {
  readonly native: wasm.GamePeer;
  readonly world: WorldView;
  readonly status: Status;
  readonly setup: Setup | undefined;
  readonly state: State | undefined;
  /** Added to its keys and ids, so that they differ from those of the peers before it. */
  readonly firstKey: number;
  dispose(): void;
}

/** @internal What moves a match on: a socket, or a simulated network. */
export interface Driver<State> {
  readonly peer: Peer<State>;
  readonly finished: Promise<void>;
  frame(): void;
  leave(): void;
}

/** Stands for the world of whichever peer plays now. */
class PresentWorld extends WorldView {
  constructor(private readonly driver: Driver<unknown>) {
    super({ free: () => undefined });
  }

  override resolve(): WorldView {
    return this.driver.peer.world;
  }
}

/** A seat in a match. What it shows is the newest tick, which under rollback is a guess. */
export class Match<State> {
  /** A player's seat is the index of their input. Spectators come after them. */
  readonly seat: number;
  /** It is empty until the start is built. Its `poses` and `exactPoses` are those of {@link pose}. */
  readonly world: WorldView;
  readonly #driver: Driver<State>;

  /** @internal */
  constructor(seat: number, driver: Driver<State>) {
    this.seat = seat;
    this.world = new PresentWorld(driver);
    this.#driver = driver;
  }

  /** Resolves when the match has ended in agreement or was left. It rejects with any other end. */
  get finished(): Promise<void> {
    return this.#driver.finished;
  }

  get status(): Status {
    return this.#driver.peer.status;
  }

  /** The seats of the players who wait for the match. Once its start is set, there are none. */
  get waitingPlayers(): number[] {
    return this.#native.waiting_players() as number[];
  }

  /** There is none until enough players are in, and the start is built. */
  get setup(): Setup | undefined {
    return this.#driver.peer.setup;
  }

  /** Likewise. It is a copy, which the next update replaces. */
  get state(): Readonly<State> | undefined {
    return this.#driver.peer.state;
  }

  get tick(): number {
    return this.#native.tick();
  }

  /** The last tick that was simulated from final inputs. */
  get confirmedTick(): number {
    return this.#native.confirmed_tick();
  }

  /** The last tick at which everyone's checksums are known to be equal. */
  get agreedTick(): number {
    return this.#native.agreed_tick();
  }

  get stats(): Stats {
    return this.#native.stats() as Stats;
  }

  /** That of the confirmed tick. */
  checksum(): string {
    return this.#native.checksum();
  }

  /**
   * Brings the match up to this moment. Call it before drawing each frame. While no frames come, as
   * in a hidden tab or in Node, the match keeps up by itself.
   */
  update(): void {
    this.#driver.frame();
  }

  /** Where to draw a body: between the last two ticks, and gliding over any correction. */
  pose(body: BodyId): Pose | undefined {
    return this.#native.pose(body) as Pose | undefined;
  }

  /** The id that the body of a {@link BodyNotice} has now. Ask again after each update. */
  bodyId(key: number): BodyId | undefined {
    return this.#native.body_id(key - this.#driver.peer.firstKey) as BodyId | undefined;
  }

  /**
   * Sends up to 4 kB of plain data, which every peer's `applyCommand` gets once, at one tick.
   * One that is on its way when this peer leaves, or has to join again, may be applied by nobody.
   */
  sendCommand(command: unknown): void {
    if (this.status !== "playing") {
      throw new Error(`the match is ${this.status}; send commands while its status is playing`);
    }
    this.#native.send_command(encode(command, "the command"));
  }

  /** Frees the seat. The match can still be read, at its last confirmed tick. */
  leave(): void {
    this.#driver.leave();
  }

  /** Leaves, and frees its memory. */
  dispose(): void {
    this.leave();
    this.#driver.peer.dispose();
  }

  get #native(): wasm.GamePeer {
    return this.#driver.peer.native;
  }
}
