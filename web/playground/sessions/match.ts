import { WorldView } from "../../src/world-view.js";
import * as wasm from "../../wasm/samestep.js";
import { stick } from "../keyboard.js";
import type { Score, Session } from "./session.js";

/** If no frame has come for this long, as in a hidden tab, arriving packets drive the match. */
const LONGEST_FRAME_MS = 25;

interface Progress {
  confirmedTick: number;
  agreedTick: number;
  rollbacks: number;
  inputDelay: number;
  roundTripMs: number;
}

/** A seat in a real match of sumo, over a WebSocket to its relay. */
export class MatchSession implements Session {
  readonly kind = "match";
  readonly world: WorldView;
  readonly #match: wasm.Match;
  readonly #socket: WebSocket;
  readonly #listening = new AbortController();
  #phase = "connecting";
  #failure: Error | undefined;
  #updatedAt = 0;
  #isEndShown = false;

  constructor(invite: string) {
    this.#match = wasm.Match.create(invite);
    const url = this.#match.url();
    if (url === undefined) {
      throw new Error(
        "the invite has no address for browsers; start the relay without --no-websocket",
      );
    }
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.world = new WorldView(this.#match.world());

    const { signal } = this.#listening;
    this.#socket.addEventListener("open", () => this.#send(this.#match.ticket()), { signal });
    this.#socket.addEventListener("message", ({ data }) => this.#receive(data), { signal });
    addEventListener("pagehide", () => this.#leave(), { signal });
  }

  get ended(): boolean {
    return this.#isEndShown;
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
    return this.#match.checksum();
  }

  status(): string {
    const { agreedTick, rollbacks, inputDelay, roundTripMs } = this.#progress;
    switch (this.#phase) {
      case "connecting":
        return `Connecting to ${this.#socket.url}`;
      case "waiting":
        return "Waiting for the match to start";
      case "loading":
        return "Joining a match in progress";
      case "finished":
        return `The match is over. It was in sync up to tick ${agreedTick}`;
      default:
        return `In sync. Round trip ${roundTripMs} ms, input delay ${inputDelay} ticks, ${rollbacks} rollbacks`;
    }
  }

  scores(): Score[] {
    const seat = this.#match.seat();
    return Array.from(this.#match.scores(), (points, player) => ({
      name: player === seat ? "You" : `Player ${player}`,
      points,
    }));
  }

  dispose(): void {
    this.#leave();
    this.world.dispose();
    this.#match.free();
  }

  get #progress(): Progress {
    return this.#match.progress() as Progress;
  }

  #receive(data: unknown): void {
    if (!(data instanceof ArrayBuffer)) return;
    this.#match.receive(performance.now(), new Uint8Array(data));
    if (performance.now() - this.#updatedAt > LONGEST_FRAME_MS) this.#update();
  }

  #update(): void {
    this.#updatedAt = performance.now();
    try {
      this.#phase = this.#match.update(this.#updatedAt, ...stick());
    } catch (error) {
      this.#failure = error as Error;
      this.#phase = "finished";
    }
    if (this.#phase === "finished") this.#hangUp();
    else this.#flush();
  }

  #leave(): void {
    if (this.#phase === "finished") return;
    this.#match.leave();
    this.#hangUp();
  }

  #hangUp(): void {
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
