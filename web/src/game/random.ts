import { GameNumbers } from "../../wasm/samestep.js";
import { invalid, whole } from "./check.js";
import { requireGames } from "./engine.js";

const [LEAST, MOST] = [-(2 ** 31), 2 ** 31 - 1];

/**
 * Random numbers to keep in a game's state. A seed gives the same values everywhere, in every
 * release, and in Rust. They are not fit for secrets.
 */
export class Rng {
  /** @internal */
  readonly seed: bigint;
  /** @internal */
  draws = 0;

  /** Takes a whole number, of which the low 64 bits count. */
  constructor(seed: number | bigint) {
    if (typeof seed !== "bigint" && !Number.isInteger(seed)) {
      throw invalid("the seed", seed, "a whole number");
    }
    this.seed = BigInt.asUintN(64, BigInt(seed));
  }

  /** An independent generator. Give each system its own, so that a new draw disturbs no other. */
  stream(number: number): Rng {
    requireGames();
    return new Rng(GameNumbers.stream(this.seed, number));
  }

  /** A whole number from `low` to below `end`. An empty range gives `low`. */
  range(low: number, end: number): number {
    return this.#draw("range", whole("low", low, LEAST, MOST), whole("end", end, LEAST, MOST));
  }

  /** A number from `low` to just below `end`, with 24 random bits. An empty range gives `low`. */
  rangeFloat(low: number, end: number): number {
    for (const [what, value] of Object.entries({ low, end })) {
      if (!Number.isFinite(value)) throw invalid(what, value, "a finite number");
    }
    return this.#draw("range_float", low, end);
  }

  /** True `numerator` times in `denominator`. */
  chance(numerator: number, denominator: number): boolean {
    whole("the numerator", numerator, 0, MOST);
    return this.range(0, whole("the denominator", denominator, 1, MOST)) < numerator;
  }

  /** One of the items, or `undefined` if there are none. */
  choose<Item>(items: readonly Item[]): Item | undefined {
    if (!Number.isInteger(items.length)) throw invalid("the list of items", items, "an array");
    return items[this.range(0, items.length)];
  }

  /** Puts the items in a random order, in place. */
  shuffle(items: unknown[]): void {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.range(0, last + 1);
      [items[last], items[other]] = [items[other], items[last]];
    }
  }

  #draw(method: "range" | "range_float", low: number, end: number): number {
    requireGames();
    const [value = low, draws = 0] = GameNumbers[method](this.seed, this.draws, low, end);
    this.draws = draws;
    return value;
  }
}
