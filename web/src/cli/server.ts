// A relay behind a WebSocket server. The first message is a ticket, and each later one a packet.
// The limits are those of the native listener.

import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type WebSocket, WebSocketServer } from "ws";
import { GamePeer, GameRelay } from "../../wasm/samestep.js";
import { type Flags, LOG_LEVELS } from "./flags.js";

const MAX_PACKET = 1200;
/** Connections that have yet to show a ticket. One more displaces the oldest. */
const MAX_PENDING = 64;
const TICKET_TIMEOUT_MS = 5000;
/** Bytes that may wait for a slow reader. Further packets are dropped, as UDP would drop them. */
const MAX_BUFFERED = 128 * 1024;
/** Between updates. It adds to every player's round trip. */
const NAP_MS = 1;
/** How long the last packets get to leave. */
const LINGER_MS = 1000;

export interface Result {
  tick: number;
  checksum?: string;
  desync?: { tick: number; players: number[] };
  desyncs: number;
  isAbandoned: boolean;
  hasFailed: boolean;
}

export class RelayServer {
  readonly invites: string[];
  readonly #tickets: Uint8Array[];
  readonly #pending = new Map<Socket, NodeJS.Timeout>();
  readonly #seated = new Map<number, WebSocket>();

  private constructor(
    private readonly relay: GameRelay,
    private readonly http: Server,
    private readonly flags: Flags,
  ) {
    const { address, family, port } = http.address() as AddressInfo;
    const bound = `${family === "IPv6" ? `[${address}]` : address}:${port}`;
    this.invites = Array.from({ length: relay.seats() }, (_, seat) =>
      relay.invite(seat, randomBytes(32), flags.url ?? `ws://${bound}`),
    );
    this.#tickets = this.invites.map(
      (invite) => (GamePeer.read_invite(invite) as { ticket: Uint8Array }).ticket,
    );
    // One message for each turn of the event loop, so that no flood keeps the relay from its clock.
    const options = { server: http, maxPayload: MAX_PACKET, allowSynchronousEvents: false };
    new WebSocketServer(options)
      .on("connection", (socket, request) => this.#greet(socket, request.socket))
      .on("error", (error) => this.log("WARN", error.message));
    http.on("connection", (stream) => this.#awaitTicket(stream));
    this.log("INFO", `listening for WebSockets address=${bound}`);
  }

  static async listen(flags: Flags): Promise<RelayServer> {
    const relay = GameRelay.create(flags.options, flags.rounds);
    const http = createServer((_, response) => response.writeHead(426).end());
    await once(http.listen(flags.port, flags.host), "listening");
    return new RelayServer(relay, http, flags);
  }

  log(level: string, text: string): void {
    if (LOG_LEVELS.indexOf(level.toLowerCase()) > LOG_LEVELS.indexOf(this.flags.log)) return;
    console.error(`${new Date().toISOString()} ${level.padStart(5)} ${text}`);
  }

  /** Ends the match at one tick for everyone. */
  finish(): void {
    this.relay.finish();
  }

  /** Serves the match to its end. */
  async run(): Promise<Result> {
    do {
      await sleep(NAP_MS);
      this.#update();
    } while (!this.relay.is_closed());
    this.http.close();
    for (const stream of this.#pending.keys()) stream.destroy();
    for (const socket of this.#seated.values()) hangUp(socket);
    return this.relay.result() as Result;
  }

  #update(): void {
    this.relay.update(performance.now());
    for (let next: unknown; (next = this.relay.poll_packet());) {
      const { seat, packet } = next as { seat: number; packet: Uint8Array };
      const socket = this.#seated.get(seat);
      if (socket && socket.bufferedAmount < MAX_BUFFERED) socket.send(packet);
    }
    for (let next: unknown; (next = this.relay.poll_log());) {
      const { level, text } = next as { level: string; text: string };
      this.log(level, text);
    }
  }

  #awaitTicket(stream: Socket): void {
    const [oldest] = this.#pending.keys();
    if (oldest && this.#pending.size >= MAX_PENDING) this.#forget(oldest.destroy());
    const deadline = setTimeout(() => stream.destroy(), TICKET_TIMEOUT_MS);
    this.#pending.set(stream, deadline);
    stream.on("close", () => this.#forget(stream));
  }

  #forget(stream: Socket): void {
    clearTimeout(this.#pending.get(stream));
    this.#pending.delete(stream);
  }

  #greet(socket: WebSocket, stream: Socket): void {
    socket.on("error", () => socket.terminate());
    socket.once("message", (ticket: Buffer) => {
      const seat = this.#tickets.findIndex(
        (ours) => ours.length === ticket.length && timingSafeEqual(ours, ticket),
      );
      if (seat < 0) hangUp(socket, GameRelay.stranger_packet());
      else this.#seat(seat, socket, stream);
    });
  }

  #seat(seat: number, socket: WebSocket, stream: Socket): void {
    this.#forget(stream);
    const replaced = this.#seated.get(seat);
    if (replaced) hangUp(replaced, GameRelay.replaced_packet());
    this.#seated.set(seat, socket);
    this.relay.connect(seat);
    socket.on("message", (packet: Buffer) => this.relay.receive(performance.now(), seat, packet));
  }
}

function hangUp(socket: WebSocket, lastPacket?: Uint8Array): void {
  socket.removeAllListeners("message");
  if (lastPacket) socket.send(lastPacket);
  socket.close();
  setTimeout(() => socket.terminate(), LINGER_MS).unref();
}
