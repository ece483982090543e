// Plain JavaScript data as CBOR (RFC 8949), so that a desync names a path in it.
//
// The bytes are hashed, so equal data must give equal bytes in every browser and every release:
// there is one NaN, and keys keep their order, which a game can see. Libraries do not promise that.

export const Major = {
  Natural: 0,
  Negative: 1,
  Bytes: 2,
  Text: 3,
  Array: 4,
  Map: 5,
  Tag: 6,
  Simple: 7,
} as const;

export const Simple = { False: 20, True: 21, Null: 22, Undefined: 23, Float: 27 } as const;

/** The first two are registered. The rest are ours. */
export const Tag = {
  Set: 258,
  Map: 259,
  /** In decimal. */
  BigInt: 60_000,
  /** An object that was written before, by its number among all objects. */
  Again: 60_001,
  Rng: 60_002,
  /** An object without a prototype. */
  Bare: 60_003,
  /** Plus a place in {@link TYPED_ARRAYS}. They hold an array of numbers. */
  TypedArray: 60_016,
} as const;

/** A `Uint8Array` is written as bytes instead. */
export const TYPED_ARRAYS = [
  Int8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
] as const;

/** Objects within objects. With their tags they stay within the 256 levels that a diff reads. */
export const MAX_DEPTH = 100;

/** The longest text whose length fits in its first byte. */
export const SHORT_TEXT = 23;
