// The bodies that a frame has work for. Most of a level is static or asleep, and is passed over.

import { bodyIndex, POSE_STRIDE } from "../../poses.js";
import type { BodyId } from "../../types/definitions.js";
import type { World } from "../../world.js";
import type { BodyInstance } from "./instance.js";

export class ActiveSet {
  /** In the order in which they were added, which fixes the order of the calls to the engine. */
  members: BodyInstance[] = [];
  readonly #instances: ReadonlyMap<BodyId, BodyInstance>;
  /** By their row in the poses. */
  readonly #byRow: (BodyInstance | undefined)[] = [];
  #poses: Float64Array = new Float64Array();
  #spare: Float64Array | undefined;

  constructor(instances: ReadonlyMap<BodyId, BodyInstance>) {
    this.#instances = instances;
  }

  add(instance: BodyInstance): void {
    this.#byRow[bodyIndex(instance.native.id)] = instance;
  }

  remove(instance: BodyInstance): void {
    this.#byRow[bodyIndex(instance.native.id)] = undefined;
  }

  /** Call it whenever the game has run, because Babylon does not say when a prestep is set. */
  select(): void {
    this.members = [];
    for (const instance of this.#instances.values()) {
      if (instance.eventMask !== 0 || !instance.sync.isIdle) this.members.push(instance);
    }
  }

  /** Reads the world's poses, and takes in each settled body whose row has changed. */
  readPoses(world: World): Float64Array {
    const [old, poses] = [this.#poses, world.exactPoses(1, this.#spare)];
    [this.#poses, this.#spare] = [poses, old];
    let hasGrown = false;
    for (let at = 0; at < poses.length; at++) {
      if (poses[at] === old[at]) continue;
      const sync = this.#byRow[Math.floor(at / POSE_STRIDE)]?.sync;
      if (sync?.isSettled) [sync.isSettled, hasGrown] = [false, true];
    }
    if (hasGrown) this.select();
    return poses;
  }
}
