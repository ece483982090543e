import type * as wasm from "../wasm/samestep.js";
import type { BodyId } from "./types/definitions.js";
import type { ControlsDef, WheelState } from "./types/vehicles.js";

/** A vehicle of a world that cannot be changed, such as a replay's. */
export type VehicleView = Omit<Vehicle, `set${string}` | "reset">;

/** A live view of a body with wheels. Everything throws while it does not exist, or has none. */
export class Vehicle {
  /** Its body's. */
  readonly id: BodyId;
  readonly #world: () => wasm.World;

  /** @internal */
  constructor(world: () => wasm.World, id: BodyId) {
    world().vehicle_speed(id);
    this.#world = world;
    this.id = id;
  }

  /** How fast it moves the way that its first wheel faces when straight, in m/s. */
  get speed(): number {
    return this.#world().vehicle_speed(this.id);
  }

  /** What each wheel did in the last step. {@link Body.wheels} has their definitions. */
  get wheels(): WheelState[] {
    return this.#world().wheel_states(this.id) as WheelState[];
  }

  /** Sets the controls of all wheels, until they are set again. Each heeds those it is built for. */
  setControls(controls: ControlsDef): void {
    this.#world().set_controls(this.id, controls);
  }

  /** Sets those of one wheel, as for a tank, or a differential of your own. */
  setWheelControls(wheel: number, controls: ControlsDef): void {
    this.#world().set_wheel_controls(this.id, wheel, controls);
  }

  /** Stops and straightens all wheels, and lets go of the controls, as for a respawn. */
  reset(): void {
    this.#world().reset_vehicle(this.id);
  }
}
