// The engine's events and contacts, as Babylon's collision and trigger events.

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Observable } from "@babylonjs/core/Misc/observable.js";
import {
  type IBasePhysicsCollisionEvent,
  type IPhysicsCollisionEvent,
  PhysicsEventType as Type,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { BodyId, ColliderId } from "../types/definitions.js";
import type { Contact, WorldEvent } from "../types/reports.js";
import type { World } from "../world.js";
import { nativeWorld } from "../world-view.js";
import type { BodyInstance } from "./body/instance.js";
import type { History, Rewindable } from "./rollback/history.js";
import { overlapEvents, type Overlaps, overlapsOf } from "./trigger-pairs.js";

/** The bits of a body's event mask, which are Havok's. */
export const EventBit = { Started: 1, Continued: 2, Finished: 4, All: 7 } as const;

/** The numbers in a row of the engine's touches. */
const TOUCH_STRIDE = 12;

/** Two shapes that meet. The triangles of a moving mesh count as one shape. */
interface Pair {
  key: string;
  a: BodyInstance;
  b: BodyInstance;
  hasManyColliders: boolean;
}

/** The normal points from the pair's first body to its second. */
type Touch = Pick<Contact, "exactPoint" | "normal" | "separation" | "impulse">;

export interface Report {
  type: Type;
  pair: Pair;
  touch?: Touch;
}

/** What must be known of the last step to tell the next one's events. */
export interface Memory {
  /** How many colliders touch, for the pairs that have many. */
  counts: Map<string, number>;
  overlaps: Overlaps;
}

export class Collisions implements Rewindable {
  memory: Memory = { counts: new Map(), overlaps: new Map() };
  readonly onCollision = new Observable<IPhysicsCollisionEvent>();
  readonly onCollisionEnded = new Observable<IBasePhysicsCollisionEvent>();
  readonly onTrigger = new Observable<IBasePhysicsCollisionEvent>();
  readonly #instances: ReadonlyMap<BodyId, BodyInstance>;
  readonly #history: History;

  constructor(instances: ReadonlyMap<BodyId, BodyInstance>, history: History) {
    this.#instances = instances;
    this.#history = history;
  }

  memento(): () => void {
    const memory = { ...this.memory, counts: new Map(this.memory.counts) };
    return () => (this.memory = memory);
  }

  /** After a step: the triggers that have met or parted. */
  triggerPairEvents(world: World, instances: BodyInstance[]): WorldEvent[] {
    const overlaps = overlapsOf(world, instances);
    const events = overlapEvents(this.memory.overlaps, overlaps);
    if (events.length === 0) return events;
    this.#history.touch(this);
    this.memory.overlaps = overlaps;
    return events;
  }

  /** What the last step has to tell, given the bodies whose event mask is not empty. */
  gather(world: World, events: WorldEvent[], listeners: BodyInstance[]): Report[] {
    const touches = this.#touches(world, listeners);
    const reports: Report[] = [];
    for (const event of events) {
      if ("sensor" in event) {
        const pair = this.#pair(event.visitor, event.sensor);
        const entered = event.type === "sensorEntered";
        if (!pair || !this.#isNews(pair, entered)) continue;
        reports.push({ type: entered ? Type.TRIGGER_ENTERED : Type.TRIGGER_EXITED, pair });
      } else if ("a" in event) {
        const pair = this.#pair(event.a, event.b);
        if (!pair || !this.#isNews(pair, event.type === "contactBegan")) continue;
        if (event.type === "contactBegan" && wants(pair, EventBit.Started)) {
          const touch = { ...event, separation: touches.get(pair.key)?.touch.separation ?? 0 };
          reports.push({ type: Type.COLLISION_STARTED, pair, touch });
        } else if (event.type === "contactEnded" && wants(pair, EventBit.Finished)) {
          reports.push({ type: Type.COLLISION_FINISHED, pair });
        }
        touches.delete(pair.key);
      }
    }
    for (const { pair, touch } of touches.values()) {
      if (!wants(pair, EventBit.Continued) || !(pair.a.sync.isAwake || pair.b.sync.isAwake))
        continue;
      reports.push({ type: Type.COLLISION_CONTINUED, pair, touch });
    }
    return reports;
  }

  /** Tells the plugin's observers, and then each body's. One that disposes a body silences only that body. */
  notify({ type, pair: { a, b }, touch }: Report): void {
    if (a.isRemoved || b.isRemoved) return;
    // As in Havok, the collider is the one that moves more freely.
    const [first, second] = b.setup.motionType > a.setup.motionType ? [b, a] : [a, b];
    const tell = <T>(observable: Observable<T>, event: () => T, own?: BodyInstance) => {
      if (observable.hasObservers() && !own?.isRemoved) {
        observable.notifyObservers(event());
      }
    };
    const base = (own: BodyInstance) => {
      const other = own === a ? b : a;
      return {
        type,
        collider: own.body,
        colliderIndex: own.index,
        collidedAgainst: other.body,
        collidedAgainstIndex: other.index,
      };
    };
    if (touch) {
      const full = (own: BodyInstance) => ({
        ...base(own),
        point: Vector3.FromArray(touch.exactPoint),
        normal: Vector3.FromArray(touch.normal).scaleInPlace(own === a ? 1 : -1),
        distance: touch.separation,
        impulse: touch.impulse,
      });
      tell(this.onCollision, () => full(first));
      for (const own of [first, second]) tell(own.onCollision, () => full(own), own);
    } else if (type === Type.COLLISION_FINISHED) {
      tell(this.onCollisionEnded, () => base(first));
      for (const own of [first, second]) tell(own.onCollisionEnded, () => base(own), own);
    } else {
      tell(this.onTrigger, () => base(first));
    }
  }

  /** For each pair, one point with the impulse of all its points. */
  #touches(world: World, listeners: BodyInstance[]) {
    const touches = new Map<string, { pair: Pair; touch: Touch }>();
    if (listeners.length === 0) return touches;
    // Whatever touches a body that is awake is awake too, or else it cannot be pushed.
    const active = listeners.filter(
      (instance) => instance.sync.isAwake || instance.kind !== "dynamic",
    );
    const rows = nativeWorld(world).touches(active.map((instance) => instance.native.id));
    for (let row = 0; row < rows.length; row += TOUCH_STRIDE) {
      const at = (offset: number) => rows[row + offset] ?? 0;
      const pair = this.#pair({ body: at(0), index: at(1) }, { body: at(2), index: at(3) });
      if (!pair) continue;
      const touch: Touch = {
        exactPoint: [at(4), at(5), at(6)],
        normal: [at(7), at(8), at(9)],
        separation: at(10),
        impulse: at(11) + (touches.get(pair.key)?.touch.impulse ?? 0),
      };
      touches.set(pair.key, { pair, touch });
    }
    return touches;
  }

  #pair(first: ColliderId, second: ColliderId): Pair | undefined {
    const [a, b] = [this.#instances.get(first.body), this.#instances.get(second.body)];
    const name = (instance: BodyInstance | undefined, { body, index }: ColliderId) =>
      instance?.leaves[index]?.isPiece ? `${body} mesh` : `${body} ${index}`;
    const key = `${name(a, first)}, ${name(b, second)}`;
    return a && b && { key, a, b, hasManyColliders: key.includes("mesh") };
  }

  /** Whether this is the first of a pair's colliders to touch, or the last to part. */
  #isNews({ key, hasManyColliders }: Pair, touches: boolean): boolean {
    if (!hasManyColliders) return true;
    this.#history.touch(this);
    const count = (this.memory.counts.get(key) ?? 0) + (touches ? 1 : -1);
    if (count > 0) this.memory.counts.set(key, count);
    else this.memory.counts.delete(key);
    return count === (touches ? 1 : 0);
  }

  /** Forgets a body that has been removed. */
  forget({ native: { id } }: BodyInstance): void {
    for (const key of this.memory.counts.keys()) {
      if (!key.startsWith(`${id} `) && !key.includes(`, ${id} `)) continue;
      this.#history.touch(this);
      this.memory.counts.delete(key);
    }
  }
}

function wants({ a, b }: Pair, bit: number): boolean {
  return ((a.eventMask | b.eventMask) & bit) !== 0;
}
