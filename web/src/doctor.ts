import * as wasm from "../wasm/samestep.js";
import { Handle, nativeOf } from "./handle.js";
import type { Finding } from "./types/reports.js";
import { nativeWorld, type WorldView } from "./world-view.js";

/** Watches a run, and says what looks wrong, why, and what to do about it. */
export class Doctor extends Handle {
  /** Looks at the world. Call it before the first step and after every step. */
  observe(world: WorldView): void {
    nativeOf(this, wasm.Doctor, "doctor").observe(nativeWorld(world));
  }

  /** What was found. A body has at most one finding of each kind. */
  findings(): Finding[] {
    return nativeOf(this, wasm.Doctor, "doctor").findings() as Finding[];
  }
}
