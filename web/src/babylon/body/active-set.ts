// The bodies that a frame has work for. Most of a level is static or asleep, and is passed over.
//
// A body is *stirred* while it must be looked at to tell whether it has work, and else *inert*.

import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";

import { bodyIndex } from "../../poses.js";
import type { World } from "../../world.js";
import { awakeIds, readPoses } from "../bare.js";
import type { History } from "../rollback/history.js";
import type { BodyInstance } from "./instance.js";

/** The fields of a `PhysicsBody` that a game can set without the plugin being told. */
const SWITCHES = ["disableSync", "_prestepType"] as const;

export class ActiveSet {
  /** By index, so that the calls to the engine have one order, whatever has been rolled back. */
  members: BodyInstance[] = [];
  /**
   * Whether a sleeping body may be inert, like a static one. A node that the game moves is then put
   * back only when its body wakes. A match sets it, since it would look in every repeated tick.
   */
  restsSleepers = false;
  readonly #history: History;
  readonly #byIndex: (BodyInstance | undefined)[] = [];
  readonly #isStirred: boolean[] = [];
  /** The indices of the stirred. They are sorted when they are read. */
  #stirred: number[] = [];
  #isSorted = true;
  readonly #watched = new WeakSet<PhysicsBody>();

  constructor(history: History) {
    this.#history = history;
  }

  /** Every body, by index. */
  get all(): BodyInstance[] {
    return this.#byIndex.filter((instance) => instance !== undefined);
  }

  /** All but those that nothing can have changed since the last mark, by index. */
  get stirred(): BodyInstance[] {
    return this.#sorted().flatMap((index) => this.#byIndex[index] ?? []);
  }

  add(instance: BodyInstance): void {
    const index = bodyIndex(instance.native.id);
    while (this.#byIndex.length <= index) {
      this.#byIndex.push(undefined);
      this.#isStirred.push(false);
    }
    this.#byIndex[index] = instance;
    this.stir(instance);
  }

  remove(instance: BodyInstance): void {
    this.#byIndex[bodyIndex(instance.native.id)] = undefined;
  }

  /** Has the next selection look at a body again. */
  stir(instance: BodyInstance): void {
    const index = bodyIndex(instance.native.id);
    if (this.#isStirred[index] !== false) return;
    this.#isStirred[index] = true;
    this.#isSorted &&= index > (this.#stirred.at(-1) ?? -1);
    this.#stirred.push(index);
  }

  /** For a world that may differ anywhere from the one that the nodes have followed. */
  stirSleepers(): void {
    for (const instance of this.all) if (!instance.body.disableSync) this.stir(instance);
  }

  /** Call it whenever the game has run, because Babylon does not say when a node is moved. */
  select(): void {
    this.members = [];
    this.#stirred = this.#sorted().filter((index) => {
      const instance = this.#byIndex[index];
      const isActive = instance && (instance.eventMask !== 0 || !instance.sync.isIdle);
      if (isActive) this.members.push(instance);
      return (this.#isStirred[index] = !!instance && (isActive || !this.#rest(instance)));
    });
  }

  /** Takes in the bodies that have woken. */
  takeWoken(world: World): void {
    let hasGrown = false;
    for (const id of awakeIds(world)) {
      const sync = this.#byIndex[bodyIndex(id)]?.sync;
      if (!sync?.isSettled) continue;
      sync.unsettle();
      hasGrown = true;
    }
    if (hasGrown) this.select();
  }

  /** Does that, and gives a row of poses for each member. */
  readPoses(world: World): Float64Array {
    this.takeWoken(world);
    return posesOf(world, this.members);
  }

  clear(): void {
    this.members.length = this.#byIndex.length = this.#isStirred.length = this.#stirred.length = 0;
  }

  #sorted(): number[] {
    if (!this.#isSorted) this.#stirred.sort((a, b) => a - b);
    this.#isSorted = true;
    return this.#stirred;
  }

  /** Readies an idle body to be inert, if it may be. */
  #rest(instance: BodyInstance): boolean {
    const { body } = instance;
    const mayRest = body.disableSync || (this.restsSleepers && this.#history.isRecording);
    if (!mayRest || !instance.isStanceNoted) return false;
    // Before this moment a sleeper may have been elsewhere.
    if (!body.disableSync) this.#history.record(() => this.stir(instance));
    if (!this.#watched.has(body)) this.#watch(body);
    return true;
  }

  #watch(body: PhysicsBody): void {
    this.#watched.add(body);
    for (const key of SWITCHES) {
      let value: unknown = Reflect.get(body, key);
      const set = (next: unknown) => {
        if (next === value) return;
        value = next;
        const instances = body._pluginData ? [body._pluginData] : body._pluginDataInstances;
        for (const instance of instances as BodyInstance[]) this.stir(instance);
      };
      Object.defineProperty(body, key, { get: () => value, set });
    }
  }
}

export function posesOf(world: World, instances: BodyInstance[], asDrawn = false): Float64Array {
  return readPoses(world, new Float64Array(instances.map(({ native }) => native.id)), asDrawn);
}
