/** One value that differs between two runs. */
export interface Difference {
  /** The body's name, or its id if it has none. It is missing for what belongs to no body. */
  body?: string;
  /** A field such as `linear_velocity`, or a path in the state such as `game.scores[1]`. */
  field: string;
  /** Both values as JSON text. */
  values: [string, string];
}

/** The game's own code threw, or broke a rule. What it threw is the `cause`. */
export class RulesError extends Error {
  override readonly name = "RulesError";
  /** The tick that was being simulated, or 0 for the start. */
  readonly tick: number;

  /** @internal */
  constructor(part: string, tick: number, cause: unknown) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    super(`${part} failed at tick ${tick}: ${reason}`, { cause });
    this.tick = tick;
  }
}

/** @internal */
export interface Desync {
  message: string;
  tick: number;
  differences: Difference[];
  players?: number[];
  recovered?: boolean;
  reports?: { seat: number; replay: Uint8Array<ArrayBuffer> }[];
}

/** Differences that a message spells out, the characters of each value, and those before a change. */
const [SHOWN, LONGEST, LEAD] = [8, 120, 40];

/** The same inputs gave different states: on two peers, or in two runs of a sync test. */
export class DesyncError extends Error {
  override readonly name = "DesyncError";
  /** The first tick that differs. */
  readonly tick: number;
  /** What differs at that very tick. */
  readonly differences: readonly Difference[];
  /** The players who differ from the referee or the majority, or all if there is neither. */
  readonly players: readonly number[];
  /** Whether this peer loaded the right state, and played on. */
  readonly recovered: boolean;
  /** Each side's state at that tick, as a file for `samestep replay diff`. */
  readonly reports: readonly { seat: number; replay: Uint8Array<ArrayBuffer> }[];

  /** @internal */
  constructor({ message, tick, differences, players, recovered, reports }: Desync) {
    const lines = differences.slice(0, SHOWN).map(describe);
    if (differences.length > SHOWN) lines.push(`and ${differences.length - SHOWN} more`);
    super([message, ...lines].join("\n  "));
    this.tick = tick;
    this.differences = differences;
    this.players = players ?? [];
    this.recovered = recovered ?? false;
    this.reports = reports ?? [];
  }
}

function describe({ body, field, values }: Difference): string {
  const [first, second] = values;
  let same = 0;
  while (same < first.length && first[same] === second[same]) same++;
  // Long values are shown from shortly before where they part.
  const start = same < LONGEST - LEAD ? 0 : same - LEAD;
  const brief = values.map((text) => {
    const end = start + LONGEST;
    return `${start > 0 ? "…" : ""}${text.slice(start, end)}${text.length > end ? "…" : ""}`;
  });
  const place = body === undefined ? field : `body ${JSON.stringify(body)}: ${field}`;
  return `${place}: ${brief.join(" vs ")}`;
}
