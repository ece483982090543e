import type { BodyView } from "../../src/index.js";
import { WorldView } from "../../src/world-view.js";
import * as wasm from "../../wasm/samestep.js";
import type { Game, Standing } from "../games.js";
import { Roster } from "./roster.js";
import type { Score, Session } from "./session.js";

/** If no frame has come for this long, as in a hidden tab, arriving packets drive the match. */
const LONGEST_FRAME_MS = 25;

interface Progress {
  tick: number;
  checksum: string;
  waitingPlayers: number[];
  confirmedTick: number;
  agreedTick: number;
  rollbacks: number;
  inputDelay: number;
  roundTripMs: number;
}

/** An invite does not say its game, so the page may have taken it for the wrong one. */
function withAdvice(cause: Error): Error {
  if (!cause.message.includes("its game is")) return cause;
  return new Error(`${cause.message}, or choose the match's game here and join again`, { cause });
}

function say(...sentences: string[]): string {
  return sentences.filter(Boolean).join(" ");
}

/** A seat in a real match, over a WebSocket to its relay. */
export class MatchSession implements Session {
  readonly kind = "match";
  readonly world: WorldView;
  revision = 0;
  readonly #match: wasm.Match;
  readonly #socket: WebSocket;
  readonly #listening = new AbortController();
  #roster: Roster;
  #progress: Progress;
  #phase = "connecting";
  /** Of the round before a rematch. */
  #lastResult = "";
  #isAdmitted = false;
  /** Whether this round has begun for this peer. */
  #isRunning = false;
  #hasLeft = false;
  #failure: Error | undefined;
  #updatedAt = 0;
  #isEndShown = false;

  constructor(
    readonly game: Game,
    invite: string,
    private readonly heading: () => number,
  ) {
    this.#match = wasm.Match.create(game.name, invite);
    const url = this.#match.url();
    if (url === undefined) {
      throw new Error(
        "the invite has no address for browsers; start the relay without --no-websocket",
      );
    }
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.world = new WorldView(this.#match.world());
    this.#roster = new Roster(game, this.#match.seat());
    this.#progress = this.#match.progress() as Progress;
    this.#read();

    const { signal } = this.#listening;
    this.#socket.addEventListener("open", () => this.#send(this.#match.ticket()), { signal });
    this.#socket.addEventListener("message", ({ data }) => this.#receive(data), { signal });
    this.#socket.addEventListener("close", () => this.#onClose(), { signal });
    addEventListener("pagehide", () => this.#leave(), { signal });
  }

  get ended(): boolean {
    return this.#isEndShown;
  }

  get own(): BodyView | undefined {
    return this.#roster.own(this.world);
  }

  get followed(): BodyView | undefined {
    return this.#roster.followed(this.world);
  }

  step(): void {
    this.#update();
    this.#isEndShown = this.#phase === "finished";
    if (this.#failure) throw this.#failure;
  }

  /** Later ticks are guesses, so the page shows the last one that everyone will have. */
  get tick(): number {
    return this.#progress.confirmedTick;
  }

  checksum(): string {
    return this.#progress.checksum;
  }

  status(): string {
    if (this.#phase === "finished") return this.#ending();
    if (this.#isCutOff) return "The connection to the relay has closed";
    const role = this.#roster.isWatching ? "You are watching." : "";
    switch (this.#phase) {
      case "connecting":
        return `Connecting to ${this.#socket.url}`;
      case "waiting":
      case "rematch":
        return say(this.#lastResult, role, "Waiting for the match to start.", this.#roster.lobby());
      case "loading":
        return "Joining a match in progress";
      default:
        return say(this.#roster.commentary(), role, "In sync.");
    }
  }

  figures(): string {
    if (this.#phase !== "playing" || this.#isCutOff) return "";
    const { rollbacks, inputDelay, roundTripMs } = this.#progress;
    return ` Round trip ${roundTripMs} ms, input delay ${inputDelay}, rollbacks ${rollbacks}`;
  }

  scores(): Score[] {
    // Until the match runs, only a lobby that has someone in it says who is there.
    const isKnown = this.#isRunning || this.#progress.waitingPlayers.length > 0;
    return isKnown ? this.#roster.scores() : [];
  }

  dispose(): void {
    this.#leave();
    this.world.dispose();
    this.#match.free();
  }

  get #isCutOff(): boolean {
    return this.#socket.readyState >= WebSocket.CLOSING;
  }

  #ending(): string {
    if (this.#hasLeft) return "You left the match";
    if (this.#failure && !this.#isAdmitted) return "Could not join the match";
    const outcome = this.#failure ? "broke off." : `is over. ${this.#roster.result()}`;
    const { agreedTick } = this.#progress;
    return `The match ${outcome}${agreedTick > 0 ? ` It was in sync up to tick ${agreedTick}` : ""}`;
  }

  /** The last packets may hold a refusal, or the end of the match, so the peer reads them first. */
  #onClose(): void {
    this.#update();
    if (this.#phase !== "connecting") return;
    const remedy = "check that it is running, and that the invite is from this run";
    this.#fail(new Error(`no relay answered at ${this.#socket.url}; ${remedy}`));
  }

  #fail(error: Error): void {
    this.#failure = error;
    this.#hangUp();
  }

  #receive(data: unknown): void {
    if (!(data instanceof ArrayBuffer)) return;
    this.#match.receive(performance.now(), new Uint8Array(data));
    if (performance.now() - this.#updatedAt > LONGEST_FRAME_MS) this.#update();
  }

  #update(): void {
    if (this.#phase === "finished") return;
    this.#updatedAt = performance.now();
    const [phase, { checksum }] = [this.#phase, this.#progress];
    if (phase === "rematch") {
      this.#isRunning = false;
      this.#lastResult = this.#roster.result();
      this.#roster = new Roster(this.game, this.#match.seat());
    }
    try {
      this.#phase = this.#match.update(this.#updatedAt, ...this.game.stick(this.heading()));
    } catch (error) {
      this.#read();
      this.#fail(withAdvice(error as Error));
      return;
    }
    this.#isRunning ||= this.#phase === "playing";
    this.#isAdmitted ||= this.#phase === "loading" || this.#phase === "playing";
    this.#read();
    // The start is built from the relay's settings, and may have another pitch.
    const hasBegun = phase === "playing" || phase === "loading";
    if (!hasBegun && checksum !== this.#progress.checksum) this.revision++;
    if (this.#phase === "finished") this.#hangUp();
    else this.#flush();
  }

  #read(): void {
    const { tick, waitingPlayers } = (this.#progress = this.#match.progress() as Progress);
    this.#roster.update(this.world, tick, this.#match.standing() as Standing, waitingPlayers);
  }

  #leave(): void {
    if (this.#phase === "finished") return;
    this.#hasLeft = true;
    this.#match.leave();
    this.#hangUp();
  }

  #hangUp(): void {
    this.#phase = "finished";
    this.#flush();
    this.#listening.abort();
    this.#socket.close();
  }

  #flush(): void {
    for (let packet; (packet = this.#match.poll_packet());) this.#send(packet);
  }

  /** A packet that cannot go now is dropped, as a network might drop it. The peer repeats it. */
  #send(packet: Uint8Array): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(packet);
  }
}
