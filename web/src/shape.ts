import * as wasm from "../wasm/samestep.js";
import { Handle, nativeOf } from "./handle.js";
import type { ShapeDef } from "./types/definitions.js";
import type { Triangles } from "./types/reports.js";

/** Built geometry, for any number of colliders and worlds. They keep it after it is disposed. */
export class Shape extends Handle {
  get #native(): wasm.Shape {
    return nativeOf(this, wasm.Shape, "shape");
  }

  /** Its parameters. A hull keeps only its corners, and a mesh is welded. */
  get geometry(): ShapeDef {
    return this.#native.geometry() as ShapeDef;
  }

  /** In m³. */
  get volume(): number {
    return this.#native.volume();
  }

  /** Its surface, to draw. */
  triangles(): Triangles {
    return this.#native.triangles() as Triangles;
  }

  /** @internal The bindings call this when they find a shape in a definition. */
  share(): wasm.Shape {
    return this.#native.share();
  }
}
