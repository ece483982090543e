import type { Body, Character, Engine, ShapeDef, Vec3, World } from "../../src/index.js";
import { FULL_TILT, isHeld, stick, takePress } from "../keyboard.js";
import { buildCourse, START } from "../levels/course.js";
import { box } from "../levels/parts.js";
import type { Session } from "./session.js";

const RADIUS = 0.3;
/** Heights in metres, and speeds in m/s. */
const STANDING = { height: 1.8, speed: 5 };
const CROUCHING = { height: 1.1, speed: 2 };
/** In m/s². With the earth's gravity, a jump looks as if it floats. */
const GRAVITY = 20;
const ACCELERATION = { ground: 45, air: 15 };
/** In m/s. It clears 1.2 m. */
const JUMP_SPEED = 7;
/** A jump still works this many ticks before landing, or after leaving a ledge. */
const JUMP_GRACE = 6;
/** The share of the way to its new facing that it turns in a tick. */
const TURN = 0.25;

type Posture = typeof STANDING;

function capsule({ height }: Posture): ShapeDef {
  return { type: "capsule", radius: RADIUS, height: height - 2 * RADIUS };
}

/** A sensor, which only shows the way that it faces. */
function visor({ height }: Posture) {
  return { ...box([0.4, 0.14, 0.3], [0, height - RADIUS, -0.2]), sensor: true };
}

/** A character on a course, steered by the keys as the camera sees it. */
export class WalkSession implements Session {
  readonly kind = "walk";
  readonly world: World;
  readonly followed: Body;
  revision = 0;
  readonly #character: Character;
  readonly #movePlatforms: () => void;
  #posture = STANDING;
  #lastOnGround = -Infinity;
  #lastJumpPress = -Infinity;

  /** @param heading The camera's angle about y, in radians. At 0 it looks along −z. */
  constructor(
    private readonly engine: Engine,
    private readonly heading: () => number,
  ) {
    this.world = engine.createWorld();
    this.#movePlatforms = buildCourse(engine, this.world);
    const id = this.world.addCharacter({
      name: "player",
      position: START,
      gait: { gravity: GRAVITY },
      colliders: [{ shape: capsule(STANDING) }, visor(STANDING)],
    });
    this.followed = this.world.body(id);
    this.#character = this.world.character(id);
  }

  step(): void {
    if (takePress("KeyR")) this.#respawn();
    this.#adopt(isHeld("KeyC") ? CROUCHING : STANDING);
    this.#walk();
    this.#jump();
    this.#movePlatforms();
    this.world.step();
  }

  checksum(): string {
    return this.world.checksum();
  }

  figures(): string {
    const { ground } = this.#character;
    const pose = this.#posture === CROUCHING ? "Crouching" : "Standing";
    const place = ground
      ? `${pose} on the ${this.world.body(ground.collider.body).name}`
      : "In the air";
    return `${place}, ${Math.abs(this.followed.position[1]).toFixed(1)} m up`;
  }

  dispose(): void {
    this.world.dispose();
  }

  #respawn(): void {
    this.followed.position = START;
    this.followed.linearVelocity = [0, 0, 0];
  }

  /** Under a low ceiling it cannot stand up, and tries again at the next tick. */
  #adopt(posture: Posture): void {
    if (posture === this.#posture || !this.#character.setShape(capsule(posture))) return;
    this.followed.setCollider(1, visor(posture));
    this.#posture = posture;
    this.revision++;
  }

  #walk(): void {
    const [{ vec3, quat }, character, [x, z]] = [this.engine, this.#character, stick()];
    const view = quat.fromEuler(this.heading(), 0, 0);
    const { speed } = this.#posture;
    const push: Vec3 = [(speed * x) / FULL_TILT, 0, (speed * z) / FULL_TILT];
    const goal = vec3.clampLength(quat.rotate(view, push), speed);
    const change = ACCELERATION[character.ground ? "ground" : "air"] / this.world.settings.tickRate;
    character.wantedVelocity = vec3.moveTowards(character.wantedVelocity, goal, change);
    if (x === 0 && z === 0) return;
    this.followed.rotation = quat.slerp(this.followed.rotation, quat.lookTo(goal), TURN);
  }

  #jump(): void {
    const { tick } = this.world;
    if (this.#character.ground) this.#lastOnGround = tick;
    if (takePress("Space")) this.#lastJumpPress = tick;
    if (tick - Math.min(this.#lastOnGround, this.#lastJumpPress) > JUMP_GRACE) return;
    this.#character.jump(JUMP_SPEED);
    this.#lastOnGround = this.#lastJumpPress = -Infinity;
  }
}
