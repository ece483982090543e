import * as wasm from "../../../wasm/samestep.js";
import { Body } from "../../body.js";
import type { BodyId, SettingsDef } from "../../types/definitions.js";
import { type Checkpoint, World } from "../../world.js";
import { nativeWorld, type WorldView } from "../../world-view.js";
import type { Simulation } from "../simulation.js";
import type { Mark } from "./history.js";

/** The plugin's world. Its checkpoints take Babylon's bodies, shapes and constraints along. */
export class SceneWorld extends World {
  /** The world that it stands for instead of its own, such as a match's. */
  standIn: WorldView | undefined;
  readonly #simulation: Simulation;
  readonly #marks = new WeakMap<Checkpoint, Mark>();

  constructor(simulation: Simulation, settings: SettingsDef) {
    super(wasm.World.create(settings));
    this.#simulation = simulation;
  }

  /** Every call on the world, or on one of its bodies, begins here. */
  override resolve(): WorldView {
    this.#simulation.refreshShapes();
    return this.standIn && this.standIn !== this ? this.standIn.resolve() : this;
  }

  /** A body for the plugin's own use. */
  handleOf(id: BodyId): Body {
    return new Body(() => nativeWorld(this), id);
  }

  override step(): void {
    if (this.standIn) this.#simulation.stepInRules();
    else super.step();
  }

  override body(id: BodyId): Body {
    const [body, instance] = [super.body(id), this.#simulation.instances.get(id)];
    instance?.sync.watch();
    return body;
  }

  override removeBody(id: BodyId): void {
    const instance = this.#simulation.instances.get(id);
    if (instance) this.#simulation.remove(instance);
    else super.removeBody(id);
  }

  override checksum(): string {
    if (this.standIn) throw new Error("the scene is in a match; call the match's checksum");
    return super.checksum();
  }

  override checkpoint(): Checkpoint {
    this.#refuseInMatch();
    const mark = this.#simulation.mark();
    const checkpoint = super.checkpoint();
    this.#marks.set(checkpoint, mark);
    return checkpoint;
  }

  override restore(checkpoint: Checkpoint): void {
    this.#refuseInMatch();
    if (this.#simulation.inTick) throw new Error("the world is in a tick; restore it between two");
    super.restore(checkpoint);
    const mark = this.#marks.get(checkpoint);
    if (mark) this.#simulation.rewind(mark);
  }

  override forgetBefore(checkpoint: Checkpoint): void {
    this.#refuseInMatch();
    super.forgetBefore(checkpoint);
    const mark = this.#marks.get(checkpoint);
    if (mark) this.#simulation.history.forgetBefore(mark);
  }

  override forgetHistory(): void {
    this.#refuseInMatch();
    super.forgetHistory();
    this.#simulation.history.forgetBefore();
  }

  #refuseInMatch(): void {
    if (this.standIn) throw new Error("the scene is in a match, which keeps the history itself");
  }
}
