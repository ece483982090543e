// Plain JavaScript may call, so arguments are checked, with errors in the engine's own form.

export function invalid(what: string, value: unknown, requirement: string): Error {
  return new Error(`${what} is ${describe(value)}; it must be ${requirement}`);
}

function describe(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "function") return "a function";
  if (value === null) return "null";
  if (typeof value !== "object") return (value as number | boolean | bigint | symbol).toString();
  if (Array.isArray(value)) return "an array";
  const name = (value as { constructor?: { name?: string } }).constructor?.name;
  return isPlain(value) || !name ? "an object" : `a ${name}`;
}

/** Whether it is of no class. One from another frame or context has another `Object.prototype`. */
export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function whole(what: string, value: unknown, least: number, most: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) {
    return value;
  }
  throw invalid(what, value, `a whole number from ${least} to ${most}`);
}

/** Refuses a misspelt field, and one of the wrong type. Any may be missing. */
export function checkFields(
  what: string,
  object: unknown,
  types: Record<string, "function" | "number" | "string" | "object" | "boolean">,
): void {
  if (typeof object !== "object" || object === null) throw invalid(what, object, "an object");
  for (const [key, value] of Object.entries(object)) {
    const type = Object.hasOwn(types, key) ? types[key] : undefined;
    if (!type) throw invalid(`a field of ${what}`, key, `one of ${Object.keys(types).join(", ")}`);
    if (value !== undefined && typeof value !== type) {
      throw invalid(`${what}.${key}`, value, `of type ${type}`);
    }
  }
}
