import assert from "node:assert/strict";
import { test } from "node:test";
import { decode } from "../../src/game/data/decode.js";
import { encode } from "../../src/game/data/encode.js";
import { loadEngine, Rng, trig } from "../../src/game/index.js";
import { InputCodec } from "../../src/game/input.js";

await loadEngine();

const hex = (value: unknown) => Buffer.from(encode(value, "state")).toString("hex");

function sample() {
  const rng = new Rng(2n ** 64n - 1n);
  rng.range(0, 6);
  const shared = { name: "é😀\ufeff".repeat(20) };
  const state = {
    numbers: [0, -0, 23, 24, -25, 2 ** 32, -(2 ** 53) + 1, 2 ** 53, 0.1, NaN, -Infinity, -5n],
    others: [true, false, null, undefined, "", "\ufeffé", "Ā", "é", "Ã©", "Aa", "BB", rng],
    typed: [new Uint8Array(900).fill(7), new Float32Array([0.1, NaN]), new Int16Array([-3])],
    map: new Map<unknown, unknown>([[shared, new Set([2, 1, shared])]]),
    odd: JSON.parse('{"z": 1, "__proto__": {"a": 2}, "b": 3}') as object,
    bare: Object.assign(Object.create(null) as object, { shared }),
    shared,
    self: [] as unknown[],
  };
  state.self.push(state);
  return state;
}

test("plain data comes back as it was, with its order and its shared objects", () => {
  const copy = decode(encode(sample(), "state")) as ReturnType<typeof sample>;
  assert.deepEqual(copy, sample());
  assert.deepEqual(Object.keys(copy.odd), ["z", "__proto__", "b"]);
  assert.ok(copy.map.has(copy.shared) && copy.self[0] === copy);
});

test("its bytes are those of RFC 8949's examples, with one NaN", () => {
  assert.equal(hex({ a: 1, b: [2, 3] }), "a26161016162820203");
  assert.equal(hex([1000, -1000, 1e12, 1.1]), "841903e83903e71b000000e8d4a51000fb3ff199999999999a");
  const other = new Float64Array(new BigUint64Array([0xfff8_0000_0000_0001n]).buffer);
  assert.equal(hex(other[0]), "fb7ff8000000000000");
});

test("what is not plain data is refused by its path", () => {
  class Vector3 {
    x = 0;
  }
  assert.throws(() => hex({ cars: [{ at: new Vector3() }] }), /state.cars\[0\].at is a Vector3;/);
  assert.throws(() => hex({ then: () => 0 }), /state.then is a function;/);
  assert.throws(() => hex(new Map([["a", new Date()]])), /state.a is a Date;/);
  const nested = (depth: number): unknown => (depth === 0 ? 0 : new Set([nested(depth - 1)]));
  assert.deepEqual(decode(encode(nested(100), "state")), nested(100));
  assert.throws(() => hex(nested(101)), /more than 100 deep/);
});

test("damaged bytes are read or refused, and a length is not taken on trust", () => {
  const [whole, rng] = [encode(sample(), "state"), new Rng(1)];
  let refused = 0;
  for (let count = 0; count < 3000; count++) {
    const bytes = whole.slice();
    bytes[rng.range(0, bytes.length)] = rng.range(0, 256);
    try {
      decode(bytes);
    } catch (error) {
      assert.ok(!(error instanceof RangeError), String(error));
      refused++;
    }
  }
  assert.ok(refused > 300);
  for (const text of ["9bffffffffffffffff", "d9ea779affffffff", "81".repeat(4000), "0000"]) {
    assert.throws(() => decode(Buffer.from(text, "hex")), /damaged/);
  }
});

test("an input keeps its values, and nothing pressed takes no bytes", () => {
  const codec = new InputCodec({ a: "axis", b: "boolean", c: "i16", d: "u32", e: "f32" });
  const input = { a: -1, b: true, c: -32768, d: 2 ** 32 - 1, e: 0.5 };
  assert.deepEqual(codec.decode(codec.encode({ ...input, a: -7 })), input);
  assert.equal(codec.encode({ a: -0.001, b: false }).length, 0);
  assert.deepEqual(codec.decode(new Uint8Array()), { a: 0, b: false, c: 0, d: 0, e: 0 });
  const forged = codec.decode(new Uint8Array(63).fill(0x80).fill(0xff, 2));
  assert.deepEqual([forged.a, forged.e], [-1, 0]);
  assert.equal(codec.decode(codec.encode({ a: 1 }, codec.encode(input))).b, true);

  assert.throws(() => codec.encode({ c: 0.5 }), /input.c is 0.5; it must be a whole number/);
  assert.throws(() => codec.encode({ a: NaN }), /input.a is NaN/);
  assert.throws(() => codec.encode({ f: 1 } as never), /a field of the input is "f"/);
  assert.throws(() => new InputCodec({ a: "float" } as never), /input.a is "float"/);
  const wide = Object.fromEntries(Array.from({ length: 16 }, (_, at) => [at, "f32" as const]));
  assert.throws(() => new InputCodec(wide), /is 64; it must be at most 63/);
});

test("random numbers are those of the Rust crate", () => {
  // The values of its test `the_sequence_is_frozen`. What JavaScript lacks is skipped.
  const [rng, cards] = [new Rng(42), [0, 1, 2, 3, 4, 5]];
  const skip = () => rng.range(0, 1);
  skip();
  assert.deepEqual([rng.range(1, 7), rng.range(-1000, 1000)], [4, 361]);
  skip();
  assert.equal(rng.rangeFloat(-1, 1), Math.fround(-0.772_819_4));
  skip();
  assert.equal([0, 1, 2, 3].map(() => rng.chance(1, 2)).join(), "false,false,true,false");
  rng.shuffle(cards);
  assert.deepEqual(cards, [5, 2, 3, 0, 1, 4]);
  assert.deepEqual(rng.stream(3), new Rng(42).stream(3));
  assert.notDeepEqual(rng.stream(3), rng.stream(4));
  assert.deepEqual([rng.choose<string>([]), rng.choose(["only"])], [undefined, "only"]);
  assert.throws(() => rng.range(0, 2.5), /end is 2.5/);
});

test("trigonometry is right to 32 bits", () => {
  for (const [name, call] of Object.entries(trig)) {
    const exact = Math[(name === "ln" ? "log" : name) as "pow"](0.75, 2.5);
    assert.ok(Math.abs(call(0.75, 2.5) / exact - 1) < 2 ** -23, name);
  }
  assert.throws(() => trig.sin("1" as never), /it must be a number/);
});
