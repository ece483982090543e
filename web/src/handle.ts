/** @internal */
export interface Native {
  free(): void;
}

const natives = new WeakMap<object, Native>();

/** @internal The engine's side of a handle, which is checked since plain JavaScript may call. */
export function nativeOf<T extends Native>(
  handle: unknown,
  type: { prototype: T },
  noun: string,
): T {
  const native = natives.get(handle as object);
  if (native && Object.getPrototypeOf(native) === type.prototype) return native as T;
  throw new Error(
    handle instanceof Handle && !native
      ? `the ${noun} was disposed; make a new one`
      : `the ${noun} is ${String(handle)}; it must be one that the engine made`,
  );
}

/** Something that lives in the engine's memory. */
export abstract class Handle {
  /** @internal */
  constructor(native: Native) {
    natives.set(this, native);
  }

  /** Frees its memory now. Otherwise the garbage collector does, at some later time. */
  dispose(): void {
    natives.get(this)?.free();
    natives.delete(this);
  }
}
