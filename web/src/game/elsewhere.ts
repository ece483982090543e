// Makes a repeated tick seem to run on another machine, at another time.
//
// A repeat follows within a millisecond, in the same browser, so rules that read the clock or call
// `Math.sin` would pass. While they run, those functions are therefore replaced. Only rules whose
// result depends on them are found out, and the calls are noted as suspects.

/** Those whose last bit the language leaves to each browser. */
const INEXACT = (
  "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh " +
  "exp expm1 log log1p log2 log10 pow cbrt hypot"
).split(" ");
/** Over a year, and no whole number of any unit. */
const LATER_MS = 37_000_000_007;
/** The repeats of a tick take these in turn for their first draw, so that a rare branch is taken. */
const FIRST_DRAWS = [0, 1 - Number.EPSILON, undefined];

type Call = (...numbers: number[]) => number;

/** What is known of a tick: how often it has run, and what its first run got from each function. */
interface TickRecord {
  runs: number;
  results: Map<string, number[]>;
}

export class Elsewhere {
  readonly #ticks = new Map<number, TickRecord>();

  /** @param varied The functions to vary, if not all. The others repeat a tick's first results. */
  constructor(private readonly varied?: readonly string[]) {}

  /** The functions that a tick has called. The inexact ones count as one suspect, and come last. */
  suspects(tick: number): string[][] {
    const called = [...(this.#ticks.get(tick)?.results.keys() ?? [])];
    const inexact = called.filter((name) => INEXACT.some((key) => name === `Math.${key}`));
    const others = called.filter((name) => !inexact.includes(name)).map((name) => [name]);
    return inexact.length > 0 ? [...others, inexact] : others;
  }

  forget(tick: number): void {
    this.#ticks.delete(tick);
  }

  run<Result>(tick: number, rules: () => Result): Result {
    const record = this.#ticks.get(tick) ?? { runs: 0, results: new Map<string, number[]>() };
    this.#ticks.set(tick, record);
    const repeat = record.runs++;
    let firstDraw = FIRST_DRAWS[(repeat - 1) % FIRST_DRAWS.length];
    const draw = (real: number): number => {
      const drawn = firstDraw ?? real;
      firstDraw = undefined;
      return drawn;
    };
    const later = (time: number): number => time + repeat * LATER_MS;
    const alter = (owner: object, title: string, key: string, change: Call): (() => void) => {
      const name = `${title}.${key}`;
      const isVaried = this.varied?.includes(name) ?? true;
      let calls = 0;
      return replace(owner, key, (real: Call) => (...numbers: number[]) => {
        const [value, results] = [real.apply(owner, numbers), record.results.get(name) ?? []];
        record.results.set(name, results);
        if (isVaried) return repeat === 0 ? value : change(value);
        // A function of its arguments repeats itself, and may be called with others.
        return numbers.length > 0 ? value : (results[calls++] ??= value);
      });
    };
    const undo = [
      alter(Math, "Math", "random", draw),
      ...INEXACT.map((key) => alter(Math, "Math", key, nudge)),
      alter(performance, "performance", "now", later),
      alter(Date, "Date", "now", later),
      replace(globalThis, "Date", askingDateNow),
    ];
    try {
      return rules();
    } finally {
      for (const restore of undo) restore();
    }
  }
}

/** Changes the last bit, unless the value is a short one, as exact results are. */
function nudge(value: number): number {
  return Math.fround(value) === value ? value : value * (1 + Number.EPSILON);
}

function askingDateNow(real: DateConstructor): DateConstructor {
  return new Proxy(real, {
    construct: (_, parts: unknown[], type) =>
      Reflect.construct(real, parts.length > 0 ? parts : [real.now()], type) as object,
  });
}

/** Gives a function that undoes it. */
function replace<Real>(owner: object, key: string, wrap: (real: Real) => Real): () => void {
  const [real, isOwn] = [Reflect.get(owner, key) as Real, Object.hasOwn(owner, key)];
  Reflect.set(owner, key, wrap(real));
  return () => (isOwn ? Reflect.set(owner, key, real) : Reflect.deleteProperty(owner, key));
}
