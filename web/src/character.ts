import type * as wasm from "../wasm/samestep.js";
import type { Shape } from "./shape.js";
import type { Touch } from "./types/characters.js";
import type { BodyId, ShapeDef } from "./types/definitions.js";
import type { Vec3, Vec3Like } from "./types/math.js";

type Reading = Parameters<wasm.World["character"]>[1];

/** A character of a world that cannot be changed, such as a replay's. */
export type CharacterView = Readonly<Omit<Character, "jump" | "setShape">>;

/**
 * A live view of a body that walks. It slides along walls, climbs steps, keeps to the ground and
 * rides platforms. Everything throws while the body does not exist, or has no gait.
 */
export class Character {
  /** Its body's. */
  readonly id: BodyId;
  readonly #world: () => wasm.World;

  /** @internal */
  constructor(world: () => wasm.World, id: BodyId) {
    this.#world = world;
    this.id = id;
    this.#read("up");
  }

  /**
   * The velocity at which it walks until it is given another, in m/s in world space and over its
   * ground. It takes effect at once, in the air too. Leave gravity out.
   */
  get wantedVelocity(): Vec3 {
    return this.#read("wantedVelocity") as Vec3;
  }
  set wantedVelocity(value: Vec3Like) {
    this.#world().set_wanted_velocity(this.id, value);
  }

  /** Its body's y, which it falls against. Setting it turns the body by the shortest way. */
  get up(): Vec3 {
    return this.#read("up") as Vec3;
  }
  set up(value: Vec3Like) {
    this.#world().set_up(this.id, value);
  }

  /** How fast it really walked in the last step, over its ground or through the air. */
  get walkedVelocity(): Vec3 {
    return this.#read("walkedVelocity") as Vec3;
  }

  /** How fast it moves in the world. Its body's `linearVelocity` leaves the walking out. */
  get velocity(): Vec3 {
    return this.#read("velocity") as Vec3;
  }

  /** What it stands on. There is nothing in the air, and on too steep a slope. */
  get ground(): Touch | undefined {
    return this.#read("ground") as Touch | undefined;
  }

  /** The walls, ceilings and bodies that it walked into in the last step, in order. */
  get hits(): Touch[] {
    return this.#read("hits") as Touch[];
  }

  /** Leaves the ground at a speed along up, in m/s. It works in the air too: see {@link ground}. */
  jump(speed: number): void {
    this.#world().jump(this.id, speed);
  }

  /** Changes shape with the feet in place. Gives `false`, and does not, if there is no room. */
  setShape(shape: Shape | ShapeDef): boolean {
    return this.#world().set_character_shape(this.id, shape);
  }

  #read(reading: Reading): unknown {
    return this.#world().character(this.id, reading);
  }
}
