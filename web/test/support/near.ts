import assert from "node:assert/strict";

type Numbers = number | ArrayLike<number>;

const list = (numbers: Numbers) => (typeof numbers === "number" ? [numbers] : Array.from(numbers));

/** Asserts that numbers are there, and each within a tolerance of the expected one. */
export function near(actual: Numbers | undefined, expected: Numbers, tolerance = 1e-5): void {
  const [found, wanted] = [list(actual ?? NaN), list(expected)];
  assert.ok(
    wanted.every((value, index) => Math.abs(value - (found[index] ?? NaN)) <= tolerance),
    `${found.join(", ")} is not within ${String(tolerance)} of ${wanted.join(", ")}`,
  );
}
