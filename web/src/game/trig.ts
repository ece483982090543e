import { GameNumbers } from "../../wasm/samestep.js";
import { requireGames } from "./engine.js";

function call(...parts: Parameters<typeof GameNumbers.trig>): number {
  requireGames();
  return GameNumbers.trig(...parts);
}

/**
 * In place of `Math.sin` and its kin, whose last bit differs between browsers. These work in 32 bits,
 * and give the same bits everywhere, and in Rust. Angles are in radians.
 */
export const trig = {
  sin: (angle: number): number => call("sin", angle, 0),
  cos: (angle: number): number => call("cos", angle, 0),
  tan: (angle: number): number => call("tan", angle, 0),
  asin: (x: number): number => call("asin", x, 0),
  acos: (x: number): number => call("acos", x, 0),
  atan: (x: number): number => call("atan", x, 0),
  atan2: (y: number, x: number): number => call("atan2", y, x),
  exp: (x: number): number => call("exp", x, 0),
  /** The natural logarithm. */
  ln: (x: number): number => call("ln", x, 0),
  pow: (base: number, exponent: number): number => call("pow", base, exponent),
} as const;
