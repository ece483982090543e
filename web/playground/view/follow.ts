import { type Camera, MathUtils, Quaternion, Vector3 } from "three";
import type { BodyId, Pose } from "../../src/index.js";
import type { Session } from "../sessions/session.js";
import { SEE_THROUGH } from "./colors.js";

const UP = new Vector3(0, 1, 0);
/** In metres above the body's origin. */
const FOCUS_HEIGHT = 1.2;
/** The rates per second at which the camera catches up with a climb, and swings behind a car. */
const RISE = 8;
const SWING = 3;
/** In metres. A body that moves this far in a frame was put back, so the camera does not ease. */
const JUMP = 15;
/** In metres. The camera stays this far short of a wall, and at least this far from its target. */
const CLEARANCE = 0.6;

/** Carries an orbiting camera along with a session's body. It keeps the world's time, so it pauses. */
export class Follower {
  #seconds = 0;
  #body: BodyId | undefined;

  constructor(
    private readonly camera: Camera,
    private readonly target: Vector3,
  ) {}

  /** Moves the camera and its target. */
  update({ world, followed }: Session, alpha: number, { position, rotation }: Pose): void {
    if (!followed) return;
    const now = (world.tick + alpha) / world.settings.tickRate;
    const elapsed = Math.max(now - this.#seconds, 0);
    this.#seconds = now;
    const isNew = followed.id !== this.#body;
    this.#body = followed.id;
    const goal = new Vector3(...position).addScaledVector(UP, FOCUS_HEIGHT);
    const offset = this.camera.position.clone().sub(this.target);
    if (goal.distanceTo(this.target) < JUMP) {
      goal.y = MathUtils.damp(this.target.y, goal.y, RISE, elapsed);
    }
    if (followed.wheels.length > 0) {
      const back = new Vector3(0, 0, 1).applyQuaternion(new Quaternion(...rotation));
      const lag = Math.atan2(
        offset.z * back.x - offset.x * back.z,
        offset.x * back.x + offset.z * back.z,
      );
      // The camera of a parked car stays where the user has put it.
      const speed = Math.min(Math.hypot(...followed.linearVelocity), 1);
      offset.applyAxisAngle(UP, isNew ? lag : MathUtils.damp(0, lag, SWING * speed, elapsed));
    }
    this.target.copy(goal);
    this.camera.position.addVectors(goal, offset);
  }

  /** Where to draw from: the camera's place, or nearer if the level would hide the body. */
  eye({ world, followed }: Session): Vector3 {
    const offset = this.camera.position.clone().sub(this.target);
    const ignore = [world.find(SEE_THROUGH) ?? []].flat();
    const options = { kinds: ["fixed"], ignore, maxDistance: offset.length() } as const;
    const wall = followed && world.castRay(this.target, offset, options);
    if (wall) offset.setLength(Math.max(wall.distance - CLEARANCE, CLEARANCE));
    return offset.add(this.target);
  }
}
