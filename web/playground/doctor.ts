import { Handle, nativeOf } from "../src/handle.js";
import { nativeWorld, type WorldView } from "../src/world-view.js";
import * as wasm from "../wasm/samestep.js";

/** One fault of one body. */
export interface Finding {
  kind: string;
  name: string;
  tick: number;
  cause: string;
  remedy: string;
}

/** Watches a run, and says what looks wrong, why, and what to do about it. */
export class Doctor extends Handle {
  constructor() {
    super(wasm.Doctor.create());
  }

  /** Looks at the world. Call it before the first step and after every step. */
  observe(world: WorldView): void {
    nativeOf(this, wasm.Doctor, "doctor").observe(nativeWorld(world));
  }

  findings(): Finding[] {
    return nativeOf(this, wasm.Doctor, "doctor").findings() as Finding[];
  }
}
