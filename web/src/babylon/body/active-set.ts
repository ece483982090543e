// The bodies that a frame has work for. Most of a level is static or asleep, and is passed over.

import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";

import { bodyIndex } from "../../poses.js";
import type { World } from "../../world.js";
import { awakeIds, readPoses } from "../bare.js";
import type { BodyInstance } from "./instance.js";

export class ActiveSet {
  /** By index, so that the calls to the engine have one order, whatever has been rolled back. */
  members: BodyInstance[] = [];
  readonly #byIndex: (BodyInstance | undefined)[] = [];
  /** By index: settled bodies that leave their nodes alone. Only Babylon's two switches stir them. */
  readonly #inert: (PhysicsBody | undefined)[] = [];

  /** Every body, by index. */
  get all(): BodyInstance[] {
    return this.#byIndex.filter((instance) => instance !== undefined);
  }

  /** All but those that nothing can have changed since the last mark, by index. */
  get stirred(): BodyInstance[] {
    return this.#byIndex.filter((it, at): it is BodyInstance => !!it && !isInert(this.#inert[at]));
  }

  add(instance: BodyInstance): void {
    this.#put(bodyIndex(instance.native.id), instance);
  }

  remove(instance: BodyInstance): void {
    this.#put(bodyIndex(instance.native.id), undefined);
  }

  /** Has the next selection look at a body again. */
  stir(instance: BodyInstance): void {
    const index = bodyIndex(instance.native.id);
    if (index < this.#inert.length) this.#inert[index] = undefined;
  }

  /** Call it whenever the game has run, because Babylon does not say when a prestep is set. */
  select(): void {
    const [byIndex, inert] = [this.#byIndex, this.#inert];
    this.members = [];
    for (let index = 0; index < inert.length; index++) {
      if (isInert(inert[index])) continue;
      const instance = byIndex[index];
      if (!instance) continue;
      const isActive = instance.eventMask !== 0 || !instance.sync.isIdle;
      if (isActive) this.members.push(instance);
      const mayRest = !isActive && instance.body.disableSync && instance.isStanceNoted;
      inert[index] = mayRest ? instance.body : undefined;
    }
  }

  /** Takes in the bodies that have woken, and gives a row of poses for each member. */
  readPoses(world: World): Float64Array {
    let hasGrown = false;
    for (const id of awakeIds(world)) {
      const sync = this.#byIndex[bodyIndex(id)]?.sync;
      if (!sync?.isSettled) continue;
      sync.unsettle();
      hasGrown = true;
    }
    if (hasGrown) this.select();
    return posesOf(world, this.members);
  }

  clear(): void {
    this.members.length = this.#byIndex.length = this.#inert.length = 0;
  }

  #put(index: number, instance: BodyInstance | undefined): void {
    while (this.#byIndex.length <= index) {
      this.#byIndex.push(undefined);
      this.#inert.push(undefined);
    }
    [this.#byIndex[index], this.#inert[index]] = [instance, undefined];
  }
}

function isInert(body: PhysicsBody | undefined): boolean {
  return body !== undefined && body.disableSync && body.disablePreStep;
}

export function posesOf(world: World, instances: BodyInstance[]): Float64Array {
  return readPoses(world, new Float64Array(instances.map(({ native }) => native.id)));
}
