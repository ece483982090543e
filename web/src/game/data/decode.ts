import { Rng } from "../random.js";
import { Major, MAX_DEPTH, SHORT_TEXT, Simple, Tag, TYPED_ARRAYS } from "./format.js";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
/** Short texts by their hash. The same keys come in every tick, and making each anew is slow. */
const recent = new Array<string | undefined>(4096);
const ORDINARY = { writable: true, enumerable: true, configurable: true };

/** Reads what `encode` wrote. The bytes may be a stranger's, and it throws if they are not that. */
export function decode(bytes: Uint8Array): unknown {
  const reader = new Reader(bytes);
  const value = reader.value(0);
  if (reader.at < bytes.length) throw damaged();
  return value;
}

function damaged(): Error {
  return new Error("the data is damaged, or was not written by samestep/game");
}

class Reader {
  at = 0;
  readonly #view: DataView;
  readonly #seen: object[] = [];

  constructor(private readonly bytes: Uint8Array) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  value(depth: number): unknown {
    if (depth > MAX_DEPTH) throw damaged();
    const first = this.#view.getUint8(this.#take(1));
    if (first >> 5 === Major.Simple) return this.#simple(first & 31);
    const argument = this.#argument(first & 31);
    switch (first >> 5) {
      case Major.Natural:
        return argument;
      case Major.Negative:
        return -1 - argument;
      case Major.Bytes:
        return this.#note(new Uint8Array(this.bytes.subarray(this.#take(argument), this.at)));
      case Major.Text:
        return this.#text(argument);
      case Major.Array:
        return this.#array(argument, depth + 1);
      case Major.Map:
        return this.#fields(this.#note({}), argument, depth + 1);
      default:
        return this.#tagged(argument, depth + 1);
    }
  }

  #array(length: number, depth: number): unknown[] {
    const items = this.#note<unknown[]>([]);
    while (items.length < length) items.push(this.value(depth));
    return items;
  }

  #fields(object: Record<string, unknown>, count: number, depth: number): typeof object {
    for (let left = count; left > 0; left--) {
      const key = this.#text(this.#expect(Major.Text));
      const value = this.value(depth);
      if (key !== "__proto__") object[key] = value;
      else Object.defineProperty(object, key, { value, ...ORDINARY });
    }
    return object;
  }

  #tagged(tag: number, depth: number): unknown {
    switch (tag) {
      case Tag.Again:
        return this.#again(this.#expect(Major.Natural));
      case Tag.BigInt:
        return BigInt(this.#text(this.#expect(Major.Text)));
      case Tag.Rng:
        return this.#rng(this.#fields({}, this.#expect(Major.Map), depth));
      case Tag.Bare:
        return this.#fields(
          this.#note(Object.create(null) as Record<string, unknown>),
          this.#expect(Major.Map),
          depth,
        );
      case Tag.Map:
        return this.#map(this.#expect(Major.Map), depth);
      case Tag.Set:
        return this.#set(this.#expect(Major.Array), depth);
      default:
        return this.#typedArray(tag - Tag.TypedArray, this.#expect(Major.Array), depth);
    }
  }

  #again(number: number): object {
    const object = this.#seen[number];
    if (!object) throw damaged();
    return object;
  }

  #rng({ seed, draws }: Record<string, unknown>): Rng {
    if (typeof seed !== "bigint" || !Number.isSafeInteger(draws)) throw damaged();
    return this.#note(Object.assign(new Rng(seed), { draws }));
  }

  #map(size: number, depth: number): Map<unknown, unknown> {
    const map = this.#note(new Map<unknown, unknown>());
    for (let left = size; left > 0; left--) map.set(this.value(depth), this.value(depth));
    return map;
  }

  #set(size: number, depth: number): Set<unknown> {
    const set = this.#note(new Set());
    for (let left = size; left > 0; left--) set.add(this.value(depth));
    return set;
  }

  #typedArray(kind: number, length: number, depth: number): object {
    const Type = TYPED_ARRAYS[kind];
    if (!Type || length > this.bytes.length - this.at) throw damaged();
    const numbers = this.#note(new Type(length));
    for (let index = 0; index < length; index++) numbers[index] = this.value(depth) as number;
    return numbers;
  }

  #simple(simple: number): unknown {
    if (simple === Simple.Float) return this.#view.getFloat64(this.#take(8));
    if (simple === Simple.False || simple === Simple.True) return simple === Simple.True;
    if (simple === Simple.Null) return null;
    if (simple === Simple.Undefined) return undefined;
    throw damaged();
  }

  #text(length: number): string {
    const first = this.#take(length);
    if (length > SHORT_TEXT) return utf8.decode(this.bytes.subarray(first, this.at));
    let hash = 0;
    for (let at = first; at < this.at; at++) hash = (31 * hash + this.#view.getUint8(at)) & 4095;
    const known = recent[hash];
    if (known?.length === length && this.#spells(first, known)) return known;
    return (recent[hash] = utf8.decode(this.bytes.subarray(first, this.at)));
  }

  /** Whether the bytes from `first` on are this text, and ASCII. */
  #spells(first: number, text: string): boolean {
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code > 127 || code !== this.bytes[first + index]) return false;
    }
    return true;
  }

  /** The argument of an item that must be of this type. */
  #expect(major: number): number {
    const first = this.#view.getUint8(this.#take(1));
    if (first >> 5 !== major) throw damaged();
    return this.#argument(first & 31);
  }

  #argument(info: number): number {
    if (info < 24) return info;
    if (info > 27) throw damaged();
    let argument = 0;
    for (let at = this.#take(1 << (info - 24)); at < this.at; at++) {
      argument = 256 * argument + this.#view.getUint8(at);
    }
    return argument;
  }

  #note<Made extends object>(object: Made): Made {
    this.#seen.push(object);
    return object;
  }

  #take(count: number): number {
    if (count > this.bytes.length - this.at) throw damaged();
    this.at += count;
    return this.at - count;
  }
}
