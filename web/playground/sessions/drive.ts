import type { Body, Engine, Vehicle, World } from "../../src/index.js";
import { FULL_TILT, isHeld, stick, takePress } from "../keyboard.js";
import { box } from "../levels/parts.js";
import { buildTrack, START } from "../levels/track.js";
import type { Session } from "./session.js";

/** In m/s. Above this, the pedal that opposes the motion is the brake. */
const CRAWL = 0.5;
/** In m/s. A key is all or nothing, so at this speed it steers half as far, and less when faster. */
const HALF_STEERING_SPEED = 11;
/** In metres. Below this the car has left the terrain. */
const ABYSS = -20;

/** In metres. The wheels stand out from the shell, so that they can be seen from behind. */
const HALF_TRACK = 1.05;
const TYRE_WIDTH = 0.3;

/** The default car, with a cabin and a wider track, driven by the keys or a thumb. */
export class DriveSession implements Session {
  readonly kind = "drive";
  readonly world: World;
  readonly followed: Body;
  readonly #car: Vehicle;

  constructor(engine: Engine) {
    this.world = engine.createWorld();
    buildTrack(this.world);
    const cabin = box([1.5, 0.5, 1.9], [0, 1.4, 0.35]);
    const id = this.world.addCar({ name: "player", position: START, colliders: [cabin] });
    this.followed = this.world.body(id);
    this.followed.wheels = this.followed.wheels.map(({ position: [x, y, z], ...wheel }) => ({
      ...wheel,
      position: [Math.sign(x) * HALF_TRACK, y, z],
      width: TYRE_WIDTH,
    }));
    this.#car = this.world.vehicle(id);
  }

  step(): void {
    if (takePress("KeyR") || this.followed.position[1] < ABYSS) this.#respawn();
    const [[x, z], { speed }] = [stick(), this.#car];
    const [pedal, haste] = [-z / FULL_TILT, speed / HALF_STEERING_SPEED];
    const isBraking = Math.sign(pedal) * speed < -CRAWL || (pedal === 0 && Math.abs(speed) < CRAWL);
    this.#car.setControls({
      throttle: isBraking ? 0 : pedal,
      brake: Number(isBraking),
      steering: x / FULL_TILT / (1 + haste * haste),
      handBrake: Number(isHeld("Space")),
    });
    this.world.step();
  }

  checksum(): string {
    return this.world.checksum();
  }

  figures(): string {
    const { speed, wheels } = this.#car;
    const down = wheels.filter((wheel) => wheel.contact).length;
    return `${Math.round(3.6 * speed)} km/h, ${down} of ${wheels.length} wheels on the ground`;
  }

  dispose(): void {
    this.world.dispose();
  }

  #respawn(): void {
    this.followed.pose = { position: START, rotation: [0, 0, 0, 1] };
    this.followed.linearVelocity = this.followed.angularVelocity = [0, 0, 0];
    // Wheels that are fitted anew do not spin.
    const { wheels } = this.followed;
    this.followed.wheels = [];
    this.followed.wheels = wheels;
  }
}
