import type { BodyView, WorldView } from "../../src/index.js";
import type { Game } from "../games.js";

/** Whatever the page is showing: a scene, a replay or a game. */
export interface Session {
  /** Chooses the panels and the camera. */
  readonly kind: "bowling" | "scene" | "replay" | "practice" | "match" | "walk" | "drive";
  /** What is played in practice or in a match. */
  readonly game?: Game;
  readonly world: WorldView;
  /** The body that the camera keeps to. */
  readonly followed?: BodyView | undefined;
  /** The body that is marked as the user's, among others like it. */
  readonly own?: BodyView | undefined;
  /** Changes whenever the colliders of a body do. */
  readonly revision?: number;
  readonly timeline?: Timeline;
  /** The tick that the checksum is of, if that is not the world's, which leaves out still ticks. */
  readonly tick?: number;
  /** No step can follow. */
  readonly ended?: boolean;
  readonly warnings?: readonly string[];
  /** Advances by one tick. A match keeps its own time, and runs whatever is due. */
  step(): void;
  checksum(): string;
  /** A line for the user. A screen reader speaks each change, so it must change seldom. */
  status?(): string;
  /** Follows the status, and may change at every tick. */
  figures?(): string;
  scores?(): Score[];
  dispose(): void;
}

export function tickOf(session: Session): number {
  return session.tick ?? session.world.tick;
}

export function bodyNamed(world: WorldView, name: string): BodyView | undefined {
  const id = world.find(name);
  return id === undefined ? undefined : world.body(id);
}

/** The ticks that can be gone to. */
export interface Timeline {
  readonly first: number;
  readonly last: number;
  /** Goes to a tick, or as near before it as it can without stepping. */
  approach(tick: number): void;
}

export interface Score {
  name: string;
  points: string;
}
