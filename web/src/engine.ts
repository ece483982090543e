import * as wasm from "../wasm/samestep.js";
import { Clock, type ClockDef } from "./clock.js";
import { QuatMath, Vec3Math } from "./math.js";
import { Replay } from "./replay.js";
import {
  type BowlingOptions,
  type GltfOptions,
  Scene,
  type SceneName,
  type SceneOptions,
} from "./scene.js";
import { type Decomposition, type DecompositionOptions, Shape } from "./shape.js";
import type { SettingsDef, ShapeDef } from "./types/definitions.js";
import { World } from "./world.js";

/** The loaded engine, from {@link loadEngine}. It makes everything else. */
export class Engine {
  /** Equal inputs give equal bits under one version. It rises whenever a result changes. */
  readonly simulationVersion: number = wasm.simulation_version();
  /** Arithmetic on vectors that gives the same bits everywhere, and the same as in Rust. */
  readonly vec3: Vec3Math = new Vec3Math();
  /** Likewise on rotations, which `Math.sin` and its kin would not. */
  readonly quat: QuatMath = new QuatMath();

  /** An empty world at tick 0. */
  createWorld(settings?: SettingsDef): World {
    return new World(wasm.World.create(settings));
  }

  /** The world that was saved, here or by a native program. */
  loadWorld(save: Uint8Array | ArrayBuffer): World {
    return new World(wasm.World.load(save));
  }

  /** A built-in scene. */
  createScene(name: "bowling", options?: BowlingOptions): Scene;
  createScene(name: SceneName, options?: SceneOptions): Scene;
  createScene(name: SceneName, options?: SceneOptions): Scene {
    return new Scene(wasm.Scene.built_in(name, options));
  }

  /** The physics in a `.glb` or `.gltf` file. */
  loadGltf(file: Uint8Array | ArrayBuffer, options?: GltfOptions): Scene {
    return new Scene(wasm.Scene.gltf(file, options));
  }

  /** A `.replay` file of a scene or of `sumo`, at its first tick. */
  loadReplay(file: Uint8Array | ArrayBuffer): Replay {
    return new Replay(wasm.Replay.load(file));
  }

  /** Builds a shape once, which saves time and memory when many colliders share a hull or mesh. */
  createShape(def: ShapeDef): Shape {
    return new Shape(wasm.Shape.create(def));
  }

  /**
   * Cuts a mesh into hulls, the same on every machine, so that a dynamic body can be concave. The
   * mesh needs no cleaning. It may take a second, so do it when loading, and share the pieces.
   *
   * @param vertices x, y, z, x, …
   * @param indices Three a triangle, for up to 2²⁰ triangles.
   */
  decompose(
    vertices: ArrayLike<number>,
    indices: ArrayLike<number>,
    options?: DecompositionOptions,
  ): Decomposition {
    const found = wasm.Shape.decompose(vertices, indices, options) as Omit<
      Decomposition,
      "pieces"
    > & { pieces: wasm.Shape[] };
    return { ...found, pieces: found.pieces.map((piece) => new Shape(piece)) };
  }

  /** A fixed-step clock. */
  createClock(def?: ClockDef): Clock {
    return new Clock(wasm.Clock.create(def));
  }
}
