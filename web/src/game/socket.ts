// A WebSocket to a relay, which opens itself anew when it closes.

import { importInNode } from "../load.js";

/** Bytes that may wait to be sent. Further packets are dropped, as a network might drop them. */
const MAX_BUFFERED = 128 * 1024;
const RETRY_MS = 250;

export interface Address {
  url: string;
  /** The first message, which holds the seat's secret. */
  ticket: Uint8Array;
  Socket: typeof WebSocket;
}

/** Node 20 has none of its own. */
export async function findWebSocket(): Promise<typeof WebSocket> {
  if ("WebSocket" in globalThis) return WebSocket;
  return (await importInNode<{ WebSocket: typeof WebSocket }>("ws")).WebSocket;
}

export class RelaySocket {
  #socket: WebSocket;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly address: Address,
    private readonly onPacket: (packet: Uint8Array) => void,
    private readonly onClose: () => void,
  ) {
    this.#socket = this.#open();
  }

  /** A packet that cannot go now is dropped. The peer repeats what matters. */
  send(packet: Uint8Array): void {
    const socket = this.#socket;
    if (socket.readyState === socket.OPEN && socket.bufferedAmount < MAX_BUFFERED) {
      socket.send(packet);
    }
  }

  close(): void {
    clearTimeout(this.#retry);
    ignore(this.#socket);
    this.#socket.close();
  }

  #open(): WebSocket {
    const socket = new this.address.Socket(this.address.url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.send(this.address.ticket);
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") this.onPacket(new Uint8Array(data as ArrayBuffer));
    };
    // Some versions of Node report a failure to connect only as an error.
    socket.onerror = socket.onclose = () => {
      ignore(socket);
      this.#retry = setTimeout(() => (this.#socket = this.#open()), RETRY_MS);
      this.onClose();
    };
    return socket;
  }
}

/** It still listens, since under Node an error that nobody hears ends the program. */
function ignore(socket: WebSocket): void {
  socket.onmessage = socket.onerror = socket.onclose = () => undefined;
}
