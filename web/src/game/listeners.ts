import { RulesError } from "./errors.js";
import type { InputSchema } from "./input.js";
import type { BodyNotice, Match, SeatOptions, Status } from "./match.js";

type Name = "onStatus" | "onEvent" | "onBody" | "onDesync" | "onReplay";

/** Calls a page's listeners once an update is over, so that they may call the match. */
export class Listeners<State, Schema extends InputSchema, Event> {
  #waiting: { name: Name; notice: unknown }[] = [];
  /** What the page has been told. */
  #status: Status = "connecting";
  readonly #bodies = new Set<number>();

  constructor(
    private readonly options: SeatOptions<State, Schema, Event>,
    private readonly match: Match<State>,
  ) {}

  queue<Of extends Name>(
    name: Of,
    notice: Parameters<NonNullable<SeatOptions<State, Schema, Event>[Of]>>[0],
  ): void {
    if (this.options[name]) this.#waiting.push({ name, notice });
  }

  /** The world has gone, with every body that the page knows or was about to hear of. */
  dropBodies(): void {
    this.#waiting = this.#waiting.filter(({ name }) => name !== "onBody");
    for (const key of this.#bodies) this.queue("onBody", { key, change: "gone" });
  }

  call(status: Status): void {
    if (status !== this.#status) this.queue("onStatus", (this.#status = status));
    if (this.#waiting.length === 0) return;
    const { tick } = this.match;
    for (let next; (next = this.#waiting.shift());) this.#tell(next.name, next.notice, tick);
  }

  /** As with the DOM's listeners, one that throws is reported as uncaught, and stops nothing. */
  #tell(name: Name, notice: unknown, tick: number): void {
    if (name === "onBody") {
      const { key, change } = notice as BodyNotice;
      this.#bodies[change === "appeared" ? "add" : "delete"](key);
    }
    try {
      this.options[name]?.(notice as never, this.match);
    } catch (cause) {
      queueMicrotask(() => {
        throw new RulesError(name, tick, cause);
      });
    }
  }
}
