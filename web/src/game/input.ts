// An input as it travels: a bit for each boolean, then the numbers in order, little-endian. Zeros
// at the end are left out, so no bytes mean "nothing pressed", which is what the relay fills in.

import { invalid, isPlain, whole } from "./check.js";
import type { Rng } from "./random.js";

/** An `axis` runs from −1 to 1 in 255 steps, and is clamped. An `f32` must be finite. */
export type InputType = "boolean" | "axis" | "i8" | "u8" | "i16" | "u16" | "i32" | "u32" | "f32";

/** The type of each field of an input. */
export type InputSchema = Readonly<Record<string, InputType>>;

/** An input's values. */
export type InputOf<Schema extends InputSchema> = {
  -readonly [Key in keyof Schema]: Schema[Key] extends "boolean" ? boolean : number;
};

/**
 * What a page gives as an input: any of the fields. TypeScript lets a callback return fields too
 * many, so `Given` is inferred as those that it returns, and a misspelt one has no valid value.
 */
export type GivenInput<Schema extends InputSchema, Given extends string> = Partial<
  InputOf<Schema>
> &
  Unknown<Schema, Given>;

type Unknown<Schema, Given extends string> = {
  [Key in Given]?: Key extends keyof Schema ? unknown : never;
};

/** A match's 64, less one for the length. */
const MAX_BYTES = 63;
const AXIS_STEPS = 127;

interface NumberType {
  bytes: number;
  write(view: DataView, at: number, value: unknown, what: string): void;
  /** A modified client can send any bytes, and each must mean a value of the type. */
  read(view: DataView, at: number): number;
  pick(rng: Rng): number;
}

function integer(kind: "Int" | "Uint", bits: 8 | 16 | 32): NumberType {
  const least = kind === "Int" ? -(2 ** (bits - 1)) : 0;
  const most = least + 2 ** bits - 1;
  return {
    bytes: bits / 8,
    write: (view, at, value, what) =>
      view[`set${kind}${bits}`](at, whole(what, value, least, most), true),
    read: (view, at) => view[`get${kind}${bits}`](at, true),
    // Half are small, since such a field is often a choice among a few.
    pick: (rng) =>
      rng.chance(1, 2) ? rng.range(0, 4) : least + Math.floor(rng.rangeFloat(0, 1) * 2 ** bits),
  };
}

function finite(what: string, value: unknown): number {
  if (typeof value === "number" && Number.isFinite(Math.fround(value))) return value;
  throw invalid(what, value, "a finite number");
}

const clamp = (value: number): number => Math.max(-1, Math.min(1, value));

const NUMBERS: Record<Exclude<InputType, "boolean">, NumberType> = {
  axis: {
    bytes: 1,
    write(view, at, value, what) {
      const share = clamp(finite(what, value));
      view.setInt8(at, Math.sign(share) * Math.round(Math.abs(share) * AXIS_STEPS));
    },
    read: (view, at) => clamp(view.getInt8(at) / AXIS_STEPS),
    pick: (rng) => rng.rangeFloat(-1.5, 1.5),
  },
  i8: integer("Int", 8),
  u8: integer("Uint", 8),
  i16: integer("Int", 16),
  u16: integer("Uint", 16),
  i32: integer("Int", 32),
  u32: integer("Uint", 32),
  f32: {
    bytes: 4,
    write: (view, at, value, what) => view.setFloat32(at, finite(what, value), true),
    read(view, at) {
      const value = view.getFloat32(at, true);
      return Number.isFinite(value) ? value : 0;
    },
    pick: (rng) => rng.rangeFloat(-Math.PI, Math.PI),
  },
};

/** @internal */
export class InputCodec<Schema extends InputSchema> {
  readonly #flags: string[] = [];
  readonly #numbers: { key: string; type: NumberType; at: number }[] = [];
  readonly #flagBytes: number;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;

  constructor(private readonly schema: Schema) {
    if (!isPlain(schema)) throw invalid("the game's input", schema, "an object of types");
    this.#flags = Object.keys(schema).filter((key) => schema[key] === "boolean");
    let at = (this.#flagBytes = Math.ceil(this.#flags.length / 8));
    for (const [key, name] of Object.entries<InputType>(schema)) {
      if (name === "boolean") continue;
      if (!Object.hasOwn(NUMBERS, name)) {
        const names = ["boolean", ...Object.keys(NUMBERS)].join(", ");
        throw invalid(`the type of input.${key}`, name, `one of ${names}`);
      }
      this.#numbers.push({ key, type: NUMBERS[name], at });
      at += NUMBERS[name].bytes;
    }
    if (at > MAX_BYTES) throw invalid("the input's size in bytes", at, `at most ${MAX_BYTES}`);
    this.#bytes = new Uint8Array(at);
    this.#view = new DataView(this.#bytes.buffer);
  }

  /** A missing field is false or 0. The booleans that are true in `pressed` stay so. */
  encode(input: Partial<InputOf<Schema>>, pressed?: Uint8Array): Uint8Array {
    this.#checkKeys(input);
    const bytes = this.#bytes.fill(0);
    if (pressed) bytes.set(pressed.subarray(0, this.#flagBytes));
    this.#flags.forEach((key, index) => {
      const value: unknown = input[key] ?? false;
      if (typeof value !== "boolean") throw invalid(`input.${key}`, value, "true or false");
      if (value) bytes[index >> 3] = this.#view.getUint8(index >> 3) | (1 << (index & 7));
    });
    for (const { key, type, at } of this.#numbers) {
      type.write(this.#view, at, input[key] ?? 0, `input.${key}`);
    }
    return bytes.slice(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
  }

  decode(bytes: Uint8Array): InputOf<Schema> {
    this.#bytes.fill(0).set(bytes.subarray(0, this.#bytes.length));
    const input: Record<string, boolean | number> = {};
    this.#flags.forEach((key, index) => {
      input[key] = ((this.#view.getUint8(index >> 3) >> (index & 7)) & 1) === 1;
    });
    for (const { key, type, at } of this.#numbers) input[key] = type.read(this.#view, at);
    return input as InputOf<Schema>;
  }

  /** A player who holds a random input for a few ticks at a time. */
  bot(rng: Rng): (tick: number) => InputOf<Schema> {
    const TICKS_HELD = 12;
    return (tick) => {
      const held = rng.stream(Math.floor(tick / TICKS_HELD));
      return Object.fromEntries<boolean | number>([
        ...this.#flags.map((key) => [key, held.chance(1, 2)] as const),
        ...this.#numbers.map(({ key, type }) => [key, type.pick(held)] as const),
      ]) as InputOf<Schema>;
    };
  }

  #checkKeys(input: unknown): void {
    if (!isPlain(input)) throw invalid("the input", input, "an object");
    const unknown = Object.keys(input).find((key) => !Object.hasOwn(this.schema, key));
    if (unknown === undefined) return;
    throw invalid("a field of the input", unknown, `one of ${Object.keys(this.schema).join(", ")}`);
  }
}
