import * as wasm from "../../wasm/samestep.js";
import { checkFields } from "./check.js";
import { checkGame, type Game } from "./definition.js";
import { loadGames } from "./engine.js";
import type { InputSchema } from "./input.js";
import { type Driver, Match, type SeatOptions } from "./match.js";
import { Outcome } from "./outcome.js";
import { GamePeer, SEAT_FIELDS, type Seating } from "./peer.js";
import { type Address, findWebSocket, RelaySocket } from "./socket.js";

/** The time between updates while no frames come. Packets drive them where timers are throttled. */
const IDLE_INTERVAL_MS = 16;
/** A page that draws is left to its frames, unless one is this late. */
const LATE_FRAME_MS = 50;
/** After this long without a frame, it does not draw. */
const NO_FRAMES_MS = 1000;
/** A gap between updates that can explain a timeout: the tab was frozen, or the machine slept. */
const FREEZE_MS = 3000;

/**
 * Takes the seat of an invite from `samestep relay` or `samestep serve`. It resolves once the relay
 * has answered, which may be long before the other players come.
 */
export async function join<
  State,
  Schema extends InputSchema,
  Event,
  Level,
  Given extends string = never,
>(
  invite: string,
  game: Game<State, Schema, Event, Level>,
  options: SeatOptions<State, Schema, Event, Given> = {},
): Promise<Match<State>> {
  checkGame(game);
  checkFields("options", options, SEAT_FIELDS);
  const [engine, Socket] = await Promise.all([loadGames(), findWebSocket()]);
  const { seat, url, ticket } = wasm.GamePeer.read_invite(invite) as Partial<Address> & {
    seat: number;
  };
  if (!url || !ticket) {
    throw new Error("the invite has no WebSocket; start the relay without --no-websocket");
  }
  const connection = new Connection({ engine, game, options }, seat, { url, ticket, Socket });
  await connection.answered.promise;
  return connection.match;
}

/** Drives a match by a socket and the clock, and joins it again after a timeout. */
class Connection<State, Schema extends InputSchema, Event, Level> implements Driver<State> {
  readonly match: Match<State>;
  readonly answered = new Outcome();
  peer: GamePeer<State, Schema, Event, Level>;
  readonly #end = new Outcome();
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #listening = new AbortController();
  #socket: RelaySocket;
  #isAnswered = false;
  #mayRejoin = false;
  /** The timeout that it is joining again after. */
  #timeout: Error | undefined;
  #updatedAt = performance.now();
  #drawnAt = -Infinity;
  /** Time that the peer is not told of. */
  #skipped = 0;

  constructor(
    seating: Omit<Seating<State, Schema, Event, Level>, "match">,
    seat: number,
    private readonly address: Address,
  ) {
    this.match = new Match(seat, this);
    this.peer = new GamePeer({ ...seating, match: this.match });
    this.#socket = this.#connect();
    this.#timer = setInterval(() => this.#keepUp(), IDLE_INTERVAL_MS);
    if ("onpagehide" in globalThis) {
      addEventListener("pagehide", () => this.leave(), { signal: this.#listening.signal });
    }
  }

  get finished(): Promise<void> {
    return this.#end.promise;
  }

  frame(): void {
    this.#drawnAt = performance.now();
    this.#update();
  }

  leave(): void {
    this.peer.leave();
    this.#conclude();
  }

  #connect(): RelaySocket {
    const onPacket = (packet: Uint8Array): void => {
      this.peer.native.receive(this.#now(), packet);
      this.#keepUp();
    };
    return new RelaySocket(this.address, onPacket, () => this.#onClose());
  }

  /** The last packets may hold a refusal, or the end of the match, so the peer reads them first. */
  #onClose(): void {
    this.#update();
    if (this.#isAnswered) return;
    const remedy = "check that it is running, and that the invite is from this run of it";
    this.peer.leave(new Error(`no relay answered at ${this.address.url}; ${remedy}`));
    this.#conclude();
  }

  #keepUp(): void {
    const now = performance.now();
    const patience = now - this.#drawnAt < NO_FRAMES_MS ? LATE_FRAME_MS : 0.75 * IDLE_INTERVAL_MS;
    if (now - this.#updatedAt > patience) this.#update();
  }

  /** A start may take any time to build. The relay waits, and so it must not seem silent. */
  #now(): number {
    const gap = performance.now() - this.#updatedAt;
    if (gap > FREEZE_MS) {
      if (this.peer.building) this.#skipped += gap;
      else this.#mayRejoin = true;
      this.#updatedAt += gap;
    }
    return performance.now() - this.#skipped;
  }

  #update(): void {
    const { peer } = this;
    if (!peer.isFinished) peer.readInput();
    if (!peer.isFinished) {
      peer.native.update(this.#now());
      this.#updatedAt = performance.now();
      peer.readNews();
    }
    this.#conclude();
  }

  #conclude(): void {
    if (this.#listening.signal.aborted) return;
    for (let packet; (packet = this.peer.native.poll_packet());) this.#socket.send(packet);
    const { status, hasTimedOut } = this.peer;
    if (status === "playing") [this.#mayRejoin, this.#timeout] = [true, undefined];
    if (status === "finished" && hasTimedOut && this.#mayRejoin) this.#rejoin();
    else if (status === "finished") this.#hangUp();
    else if (status !== "connecting") this.#answer();
    this.peer.announce();
  }

  #answer(failure?: Error): void {
    this.#isAnswered = true;
    this.answered.settle(failure);
  }

  #rejoin(): void {
    [this.#mayRejoin, this.#timeout] = [false, this.peer.failure];
    this.#socket.close();
    this.peer = this.peer.successor();
    this.#socket = this.#connect();
  }

  #hangUp(): void {
    clearInterval(this.#timer);
    this.#listening.abort();
    this.#socket.close();
    let { failure } = this.peer;
    if (failure?.name === "Error" && this.#timeout) {
      const message = `${this.#timeout.message}; joining again failed too: ${failure.message}`;
      failure = new Error(message, { cause: failure });
    }
    if (!this.#isAnswered) this.#end.hush();
    this.#answer(failure);
    this.#end.settle(failure);
  }
}
