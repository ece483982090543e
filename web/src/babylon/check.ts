// Errors for the values that the plugin keeps or works on before the engine sees them.

export function invalid(what: string, value: unknown, requirement: string): Error {
  const shown = typeof value === "string" ? JSON.stringify(value) : String(value);
  return new Error(`${what} is ${shown}; it must be ${requirement}`);
}

export function inRange(what: string, value: number, min: number, max: number): number {
  if (typeof value === "number" && value >= min && value <= max) return value;
  throw invalid(what, value, `a number from ${min} to ${max}`);
}

export function notNegative(what: string, value: number): number {
  if (Number.isFinite(value) && value >= 0) return value;
  throw invalid(what, value, "a finite number, 0 or more");
}

/** For a vector or a quaternion. */
export function finite<T extends { asArray(): number[] }>(what: string, value: T): T {
  if (value.asArray().every(Number.isFinite)) return value;
  throw new Error(`${what} is [${value.asArray().join(", ")}]; it must be finite`);
}

/** For one of Babylon's enums, which count from 0 to `last`. */
export function choice<T extends number>(what: string, value: T, last: T): T {
  if (Number.isInteger(value) && value >= 0 && value <= last) return value;
  throw invalid(what, value, `one of its enum's values, from 0 to ${last}`);
}

/** The fields that have a value. HavokPlugin takes `null` for a value that was left out. */
export function withoutNulls<T extends object>(fields: T): T {
  let hasNull = false;
  for (const key in fields) hasNull ||= fields[key] === null;
  if (!hasNull) return fields;
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)) as T;
}
