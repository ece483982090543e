import * as wasm from "../wasm/samestep.js";
import type { Body } from "./body.js";
import type { Character } from "./character.js";
import { Handle, nativeOf } from "./handle.js";
import type { CharacterDef } from "./types/characters.js";
import type { BodyDef, BodyId, JointDef, JointId, SettingsDef } from "./types/definitions.js";
import type { Vec3Like } from "./types/math.js";
import type { Counters, QueryFilter } from "./types/reports.js";
import type { CarDef } from "./types/vehicles.js";
import type { Vehicle } from "./vehicle.js";
import { nativeWorld, WorldView } from "./world-view.js";

/** A moment that a world can return to. */
export class Checkpoint extends Handle {
  get tick(): number {
    return nativeCheckpoint(this).tick();
  }
}

function nativeCheckpoint(checkpoint: Checkpoint): wasm.Checkpoint {
  return nativeOf(checkpoint, wasm.Checkpoint, "checkpoint");
}

/**
 * Bodies and joints, and their history. Worlds that get the same calls in the same order hold the
 * same bits, on any machine. A call that throws changes nothing.
 */
export class World extends WorldView {
  /** Advances by one tick. */
  step(): void {
    nativeWorld(this).step();
  }

  /**
   * Switches selective resimulation on, which is the default, or off. While it is on, the ticks after a
   * restore copy what no correction has reached. No result depends on it.
   */
  setReuse(reuse: boolean): void {
    nativeWorld(this).set_reuse(reuse);
  }

  /** How many bodies the last step simulated, and how many it copied from an abandoned run. */
  get counters(): Counters {
    return nativeWorld(this).counters() as Counters;
  }

  /** Changes the settings that are given. Any change wakes every dynamic body. */
  setSettings(settings: SettingsDef): void {
    nativeWorld(this).set_settings(settings);
  }

  /** Adds a body, awake. */
  addBody(def: BodyDef): BodyId {
    return nativeWorld(this).add_body(def) as BodyId;
  }

  /**
   * Adds a body with the lowest free index from `first` to below `end`. Give each player a range, so
   * that a mispredicted spawn renumbers nobody else's bodies.
   */
  addBodyIn(first: number, end: number, def: BodyDef): BodyId {
    return nativeWorld(this).add_body_in(first, end, def) as BodyId;
  }

  /** Adds a dynamic body that walks, with its origin at its feet. */
  addCharacter(def: CharacterDef): BodyId {
    return nativeWorld(this).add_character(def) as BodyId;
  }

  /**
   * Adds a car that is ready to drive: 1,200 kg and 4.2 m long, facing −z. Its origin is on the
   * ground while its four wheels hang free, and the first two steer.
   */
  addCar(def?: CarDef): BodyId {
    return nativeWorld(this).add_car(def) as BodyId;
  }

  /** Removes a body and its joints, and wakes whatever it touched. */
  removeBody(id: BodyId): void {
    nativeWorld(this).remove_body(id);
  }

  /** A body, to read and change. */
  override body(id: BodyId): Body {
    return super.body(id) as Body;
  }

  /** A body that has a gait, to read and move. */
  override character(id: BodyId): Character {
    return super.character(id) as Character;
  }

  /** A body that has wheels, to read and drive. */
  override vehicle(id: BodyId): Vehicle {
    return super.vehicle(id) as Vehicle;
  }

  /**
   * Has two bodies pass through each other, or with `false` collide again. Sensors and queries still
   * see both. The pair is kept with `a`, which holds up to 4,096, so name a bullet before its shooter.
   */
  ignorePair(a: BodyId, b: BodyId, ignore = true): void {
    nativeWorld(this).ignore_pair(a, b, ignore);
  }

  /**
   * An explosion. It strikes each dynamic body at its nearest point, with an impulse in N·s that
   * fades to nothing at the radius. A negative one pulls. Gives the bodies struck, in id order.
   */
  applyRadialImpulse(
    center: Vec3Like,
    radius: number,
    impulse: number,
    filter?: QueryFilter,
  ): BodyId[] {
    return nativeWorld(this).apply_radial_impulse(center, radius, impulse, filter) as BodyId[];
  }

  /** Adds a joint, and wakes its bodies. */
  addJoint(def: JointDef): JointId {
    return nativeWorld(this).add_joint(def) as JointId;
  }

  /** As {@link addBodyIn}, for a joint. */
  addJointIn(first: number, end: number, def: JointDef): JointId {
    return nativeWorld(this).add_joint_in(first, end, def) as JointId;
  }

  /** Replaces a joint's definition, say to move a drive's target. A broken joint is mended. */
  setJoint(id: JointId, def: JointDef): void {
    nativeWorld(this).set_joint(id, def);
  }

  /** Removes a joint, and wakes its bodies. */
  removeJoint(id: JointId): void {
    nativeWorld(this).remove_joint(id);
  }

  /** 32 hex digits that cover all state. It hashes only what has changed since the last call. */
  checksum(): string {
    return nativeWorld(this).checksum();
  }

  /** Marks this moment. From now on history grows with what moves: see {@link forgetBefore}. */
  checkpoint(): Checkpoint {
    return new Checkpoint(nativeWorld(this).checkpoint());
  }

  /** Undoes every step and edit since a checkpoint. It stays valid, and later ones are abandoned. */
  restore(checkpoint: Checkpoint): void {
    nativeWorld(this).restore(nativeCheckpoint(checkpoint));
  }

  /** Frees the history before a checkpoint. Earlier checkpoints expire. */
  forgetBefore(checkpoint: Checkpoint): void {
    nativeWorld(this).forget_before(nativeCheckpoint(checkpoint));
  }

  /** Frees all history, and keeps none until the next checkpoint. */
  forgetHistory(): void {
    nativeWorld(this).forget_history();
  }

  /** About how much memory the history holds. */
  get historyBytes(): number {
    return nativeWorld(this).history_bytes();
  }

  /** Saves the world as it was at a checkpoint, without going back there. */
  saveAt(checkpoint: Checkpoint): Uint8Array {
    return nativeWorld(this).save_at(nativeCheckpoint(checkpoint));
  }
}
