import type { BodyDef, ColliderDef, ColliderId } from "./definitions.js";
import type { Vec3 } from "./math.js";
import type { Hit, QueryFilter } from "./reports.js";

/** What a character can climb and push. The defaults suit an adult. */
export interface Gait {
  /** The highest ledge that it steps onto, in metres. The default is 0.3. */
  stepHeight: number;
  /** The steepest ground that it stands on, in radians. The default is 45°. */
  maxSlope: number;
  /** The deepest drop that it follows without leaving the ground, in metres; 0.35 by default. */
  snapDistance: number;
  /** The most force with which it pushes what it walks into, in N. The default is 600. */
  pushForce: number;
  /** In m/s² against its own up. With 0 it flies. The default is the strength of the world's. */
  gravity?: number;
}

/** Any of a {@link Gait}. What is missing takes its default. */
export type GaitDef = Partial<Gait>;

/** Describes a character for {@link World.addCharacter}. Its mass is 80 kg by default. */
export interface CharacterDef extends Omit<BodyDef, "kind" | "colliders" | "wheels"> {
  /**
   * The first is what walks. It may be any convex solid, and is lifted so that the body's origin
   * is at its feet. Any others must be sensors.
   */
  colliders: readonly ColliderDef[];
}

/** Where a character or a wheel touches something, in world space. */
export interface Touch {
  collider: ColliderId;
  point: Vec3;
  /** The same point, not rounded to 32 bits. */
  exactPoint: Vec3;
  /** Out of the collider. */
  normal: Vec3;
  /** Of the collider's surface there, in m/s. */
  velocity: Vec3;
}

/** How a shape walks, and what it sees. */
export interface WalkOptions extends QueryFilter {
  /** Its gravity and push force play no part. */
  gait?: GaitDef;
}

/** Where a shape got to, from {@link WorldView.slideShape} or {@link WorldView.walkShape}. */
export interface Slide {
  /** From where it began to where it ends. */
  travel: Vec3;
  /** What it met, in order. Each hit's distance is how far it then was from its start. */
  hits: Hit[];
  /** What bears it at the end of a walk, with that ground's own normal. A slide has none. */
  ground?: Hit;
}
