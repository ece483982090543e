import * as wasm from "../wasm/samestep.js";
import { Clock, type ClockDef } from "./clock.js";
import { Replay } from "./replay.js";
import {
  type BowlingOptions,
  type GltfOptions,
  Scene,
  type SceneName,
  type SceneOptions,
} from "./scene.js";
import { Shape } from "./shape.js";
import type { SettingsDef, ShapeDef } from "./types/definitions.js";
import { World } from "./world.js";

/** The loaded engine, from {@link loadEngine}. It makes everything else. */
export class Engine {
  /** Equal inputs give equal bits under one version. It rises whenever a result changes. */
  readonly simulationVersion: number = wasm.simulation_version();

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

  /** A fixed-step clock. */
  createClock(def?: ClockDef): Clock {
    return new Clock(wasm.Clock.create(def));
  }
}
