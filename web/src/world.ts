import * as wasm from "../wasm/samestep.js";
import type { Body } from "./body.js";
import { Handle, nativeOf } from "./handle.js";
import type { BodyDef, BodyId, JointDef, JointId, SettingsDef } from "./types/definitions.js";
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

  /** Changes the settings that are given. Any change wakes every dynamic body. */
  setSettings(settings: SettingsDef): void {
    nativeWorld(this).set_settings(settings);
  }

  /** Adds a body, awake. */
  addBody(def: BodyDef): BodyId {
    return nativeWorld(this).add_body(def) as BodyId;
  }

  /** Removes a body and its joints, and wakes whatever it touched. */
  removeBody(id: BodyId): void {
    nativeWorld(this).remove_body(id);
  }

  /** A body, to read and change. */
  override body(id: BodyId): Body {
    return super.body(id) as Body;
  }

  /** Adds a joint, and wakes its bodies. */
  addJoint(def: JointDef): JointId {
    return nativeWorld(this).add_joint(def) as JointId;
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
