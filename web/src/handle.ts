/** @internal */
export interface Native {
  free(): void;
}

let nativeIn: (handle: unknown) => Native | undefined;

/** @internal The engine's side of a handle, which is checked since plain JavaScript may call. */
export function nativeOf<T extends Native>(
  handle: unknown,
  type: { prototype: T },
  noun: string,
): T {
  const native = nativeIn(handle);
  if (native && Object.getPrototypeOf(native) === type.prototype) return native as T;
  throw new Error(
    handle instanceof Handle && !native
      ? `the ${noun} was disposed; make a new one`
      : `the ${noun} is ${String(handle)}; it must be one that the engine made`,
  );
}

/** Something that lives in the engine's memory. */
export abstract class Handle {
  #held: Native | undefined;

  static {
    nativeIn = (handle) => (handle instanceof Handle && #held in handle ? handle.#held : undefined);
  }

  /** @internal */
  constructor(native: Native) {
    this.#held = native;
  }

  /** Frees its memory now. Otherwise the garbage collector does, at some later time. */
  dispose(): void {
    this.#held?.free();
    this.#held = undefined;
  }
}
