import * as wasm from "../wasm/samestep.js";
import { Handle, nativeOf } from "./handle.js";
import type { ShapeDef } from "./types/definitions.js";
import type { Triangles } from "./types/reports.js";

/** How closely {@link Engine.decompose} follows a mesh. Lengths are shares of its longest side. */
export interface DecompositionOptions {
  /** The most hulls to make, from 1 to 256. The default is 32. */
  maxPieces?: number;
  /** The deepest hollow that a hull may fill, from 0.0001 to 1. The default is 0.01. */
  tolerance?: number;
  /** The thickness given to a surface that encloses nothing, from 0.001 to 1; 0.01 by default. */
  shellThickness?: number;
}

/** The convex pieces of a mesh. */
export interface Decomposition {
  /** At least one hull, all in the mesh's frame. Give a body a collider for each. */
  pieces: Shape[];
  /** An estimate of the mesh's own, in m³, for its mass. The pieces also fill shallow hollows. */
  volume: number;
  /** Whether some of the mesh encloses nothing, and was given a thickness. */
  hasShells: boolean;
}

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
