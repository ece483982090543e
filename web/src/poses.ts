import type { BodyId } from "./types/definitions.js";

/** The numbers in a row of {@link WorldView.poses}: position, rotation, and a {@link PoseState}. */
export const POSE_STRIDE = 8;

/** The last number in a row of {@link WorldView.poses}. */
export const PoseState = {
  Empty: 0,
  Fixed: 1,
  Awake: 2,
  Asleep: 3,
  OutOfBounds: 4,
  Disabled: 5,
} as const;

/** An id is its slot's generation times this, plus the slot's index. */
const SLOTS = 2 ** 20;

/** A body's row in {@link WorldView.poses}. A later body may get the row of a removed one. */
export function bodyIndex(id: BodyId): number {
  return id % SLOTS;
}
