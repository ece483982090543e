import { invalid, isPlain } from "../check.js";
import { Rng } from "../random.js";
import { Major, MAX_DEPTH, SHORT_TEXT, Simple, Tag, TYPED_ARRAYS } from "./format.js";

const PLAIN =
  "plain data: a number, string, boolean, bigint, null, array, object of no class, " +
  "Map, Set, typed array of numbers, or Rng";
const utf8 = new TextEncoder();

/** @param what The value's name, with which an error's path begins. */
export function encode(value: unknown, what: string): Uint8Array {
  const writer = new Writer(what);
  writer.value(value);
  return writer.bytes.subarray(0, writer.length);
}

class Writer {
  bytes = new Uint8Array(512);
  length = 0;
  #view = new DataView(this.bytes.buffer);
  readonly #seen = new Map<object, number>();
  readonly #path: (string | number)[] = [];

  constructor(private readonly what: string) {}

  value(value: unknown): void {
    if (typeof value === "number") this.#number(value);
    else if (typeof value === "string") this.#text(value);
    else if (typeof value === "boolean") this.#simple(value ? Simple.True : Simple.False);
    else if (value === null) this.#simple(Simple.Null);
    else if (value === undefined) this.#simple(Simple.Undefined);
    else if (typeof value === "bigint") this.#head(Major.Tag, Tag.BigInt).#text(value.toString());
    else if (typeof value === "object") this.#reference(value);
    else throw invalid(this.#place(), value, PLAIN);
  }

  #reference(object: object): void {
    const number = this.#seen.get(object);
    if (number !== undefined) {
      this.#head(Major.Tag, Tag.Again).#number(number);
    } else if (this.#path.length < MAX_DEPTH) {
      this.#seen.set(object, this.#seen.size);
      this.#object(object);
    } else {
      throw new Error(`${this.what} is nested more than ${MAX_DEPTH} deep; use an array`);
    }
  }

  #object(object: object): void {
    if (Array.isArray(object)) {
      this.#array(object);
    } else if (isPlain(object)) {
      if (Object.getPrototypeOf(object) === null) this.#head(Major.Tag, Tag.Bare);
      this.#fields(object);
    } else if (object instanceof Rng) {
      this.#head(Major.Tag, Tag.Rng).#fields({ seed: object.seed, draws: object.draws });
    } else if (object.constructor === Map) {
      const map = object as Map<unknown, unknown>;
      this.#head(Major.Tag, Tag.Map).#head(Major.Map, map.size);
      for (const [key, value] of map) this.#child(key, key).#child(key, value);
    } else if (object.constructor === Set) {
      this.#head(Major.Tag, Tag.Set).#array([...(object as Set<unknown>)]);
    } else if (object instanceof Uint8Array) {
      this.#head(Major.Bytes, object.length).#append(object);
    } else {
      const kind = TYPED_ARRAYS.findIndex((type) => object instanceof type);
      if (kind < 0) throw invalid(this.#place(), object, PLAIN);
      this.#head(Major.Tag, Tag.TypedArray + kind).#array(object as Float64Array);
    }
  }

  #array(items: ArrayLike<unknown>): void {
    this.#head(Major.Array, items.length);
    for (let index = 0; index < items.length; index++) this.#child(index, items[index]);
  }

  #fields(object: Record<string, unknown>): void {
    const keys = Object.keys(object);
    this.#head(Major.Map, keys.length);
    for (const key of keys) {
      this.#text(key);
      this.#child(key, object[key]);
    }
  }

  #child(key: unknown, value: unknown): this {
    this.#path.push(typeof key === "string" || typeof key === "number" ? key : "…");
    this.value(value);
    this.#path.pop();
    return this;
  }

  #place(): string {
    const steps = this.#path.map((key) => (typeof key === "string" ? `.${key}` : `[${key}]`));
    return this.what + steps.join("");
  }

  #number(number: number): void {
    if (Number.isSafeInteger(number) && !Object.is(number, -0)) {
      if (number >= 0) this.#head(Major.Natural, number);
      else this.#head(Major.Negative, -1 - number);
      return;
    }
    this.#simple(Simple.Float);
    const at = this.#take(8);
    if (Number.isNaN(number)) this.#view.setBigUint64(at, 0x7ff8_0000_0000_0000n);
    else this.#view.setFloat64(at, number);
  }

  #text(text: string): void {
    if (text.length <= SHORT_TEXT && this.#ascii(text)) return;
    const bytes = utf8.encode(text);
    this.#head(Major.Text, bytes.length).#append(bytes);
  }

  /** For a key, a loop is many times quicker than the encoder. It writes nothing but ASCII. */
  #ascii(text: string): boolean {
    const at = this.#take(1 + text.length);
    let bits = 0;
    for (let index = 0; index < text.length; index++) {
      bits |= this.bytes[at + 1 + index] = text.charCodeAt(index);
    }
    this.bytes[at] = (Major.Text << 5) | text.length;
    if (bits > 127) this.length = at;
    return bits <= 127;
  }

  #simple(simple: number): void {
    const at = this.#take(1);
    this.bytes[at] = (Major.Simple << 5) | simple;
  }

  /** An item's first byte, and its argument in as few more as hold it. */
  #head(major: number, argument: number): this {
    const size = argument < 0x100 ? 0 : argument < 0x1_0000 ? 1 : argument < 0x1_0000_0000 ? 2 : 3;
    const width = argument < 24 ? 0 : 1 << size;
    const at = this.#take(1 + width);
    this.bytes[at] = (major << 5) | (width === 0 ? argument : 24 + size);
    for (let index = width, rest = argument; index > 0; index--, rest = Math.floor(rest / 256)) {
      this.bytes[at + index] = rest & 255;
    }
    return this;
  }

  #append(bytes: Uint8Array): void {
    const at = this.#take(bytes.length);
    this.bytes.set(bytes, at);
  }

  /** Makes room, which may replace the buffer, and gives its place. */
  #take(count: number): number {
    this.length += count;
    if (this.length > this.bytes.length) {
      const larger = new Uint8Array(2 * this.length);
      larger.set(this.bytes);
      [this.bytes, this.#view] = [larger, new DataView(larger.buffer)];
    }
    return this.length - count;
  }
}
