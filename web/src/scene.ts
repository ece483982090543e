import * as wasm from "../wasm/samestep.js";
import { Handle, nativeOf } from "./handle.js";
import type { SettingsDef } from "./types/definitions.js";
import { World } from "./world.js";

/** The scenes that need no file. They are those of the `samestep` program. */
export type SceneName =
  "bowling" | "pyramids" | "pyramid" | "pile" | "arena" | "chains" | "characters" | "cars";

/** How to build a scene. */
export interface SceneOptions {
  settings?: SettingsDef;
}

/** The throw in `bowling`. */
export interface BowlingOptions extends SceneOptions {
  /** In kg. The default is 2. */
  mass?: number;
  /** The default is 0.6. */
  restitution?: number;
  /** The default is 0.4. */
  friction?: number;
  /** In m/s. The default is 12. */
  speed?: number;
  /** Metres to the right of the head pin, up to 0.6 either way. The default is 0.01. */
  offset?: number;
}

/** How to load a glTF file. */
export interface GltfOptions extends SceneOptions {
  /** The buffers that a `.gltf` file names, by their relative paths. A `.glb` needs none. */
  files?: Readonly<Record<string, Uint8Array | ArrayBuffer>>;
  /** Makes every mesh without a collider a fixed one, so that a level needs no physics data. */
  staticMeshes?: boolean;
}

/** A world, with the animations or script that drive it. */
export class Scene extends Handle {
  /** From glTF, the `userData` of each body and collider is its node's index. */
  readonly world: World;
  /** What the file holds that was left out or approximated. */
  readonly warnings: readonly string[];

  /** @internal */
  constructor(native: wasm.Scene) {
    super(native);
    this.world = new World(native.world());
    this.warnings = native.warnings();
  }

  /** Drives what is animated, and steps the world. It also works after a restore. */
  step(): void {
    nativeOf(this, wasm.Scene, "scene").step();
  }

  /** Runs up to 216,000 steps, and gives them as a replay file. */
  record(ticks: number): Uint8Array {
    return nativeOf(this, wasm.Scene, "scene").record(ticks);
  }

  /** Frees it and its world. */
  override dispose(): void {
    this.world.dispose();
    super.dispose();
  }
}
