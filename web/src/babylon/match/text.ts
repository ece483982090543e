// Plain data and Babylon's vectors as JSON, without loss. JSON alone would turn -0 into 0, and
// Infinity into null.

import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import { isQuaternion, isVector, Pose } from "../pose.js";

/** A value that JSON lacks is an object with one of these keys, which no other data has. */
const READERS: Record<string, ((value: never) => unknown) | undefined> = {
  "#": (digits: string) => Number(digits),
  "#v": (numbers: number[]) => Vector3.FromArray(numbers),
  "#q": (numbers: number[]) => Quaternion.FromArray(numbers),
  "#p": (numbers: number[]) => new Pose().read(numbers, 0),
  "#f": (numbers: number[]) => Float32Array.from(numbers),
  "#u": (numbers: number[]) => Uint32Array.from(numbers),
  "#m": (entries: [unknown, unknown][]) => new Map(entries),
};

function tagged(_key: string, value: unknown): unknown {
  if (Object.is(value, -0)) return { "#": "-0" };
  if (typeof value === "number") return Number.isFinite(value) ? value : { "#": String(value) };
  if (isVector(value)) return { "#v": value.asArray() };
  if (isQuaternion(value)) return { "#q": value.asArray() };
  if (value instanceof Float32Array) return { "#f": [...value] };
  if (value instanceof Uint32Array) return { "#u": [...value] };
  if (value instanceof Map) return { "#m": [...value] };
  if (!(value instanceof Pose)) return value;
  return { "#p": [...value.position.asArray(), ...value.rotation.asArray()] };
}

function untagged(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const [key = "", content] = Object.entries(value)[0] ?? [];
  const read = key.startsWith("#") ? READERS[key] : undefined;
  return read ? read(content as never) : value;
}

export function toText(value: unknown): string {
  return JSON.stringify(value, tagged);
}

export function fromText(text: string): unknown {
  return JSON.parse(text, untagged);
}
