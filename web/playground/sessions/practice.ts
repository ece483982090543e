import type { BodyView } from "../../src/index.js";
import { WorldView } from "../../src/world-view.js";
import * as wasm from "../../wasm/samestep.js";
import type { Game, Standing } from "../games.js";
import { Roster } from "./roster.js";
import type { Score, Session } from "./session.js";

/** A game against bots. */
export class PracticeSession implements Session {
  readonly kind = "practice";
  readonly world: WorldView;
  readonly #practice: wasm.Practice;
  readonly #roster: Roster;

  constructor(
    readonly game: Game,
    bots: number,
    private readonly heading: () => number,
    seed = Date.now(),
  ) {
    this.#practice = wasm.Practice.create(game.name, bots + 1, seed);
    this.world = new WorldView(this.#practice.world());
    this.#roster = new Roster(game, 0, "Bot");
    this.#read();
  }

  get own(): BodyView | undefined {
    return this.#roster.own(this.world);
  }

  get followed(): BodyView | undefined {
    return this.#roster.followed(this.world);
  }

  get tick(): number {
    return this.#practice.tick();
  }

  get ended(): boolean {
    return this.#roster.isOver;
  }

  step(): void {
    this.#practice.advance(...this.game.stick(this.heading()));
    this.#read();
  }

  checksum(): string {
    return this.#practice.checksum();
  }

  status(): string {
    return this.#roster.commentary() + (this.ended ? " Play starts another game." : "");
  }

  scores(): Score[] {
    return this.#roster.scores();
  }

  dispose(): void {
    this.world.dispose();
    this.#practice.free();
  }

  #read(): void {
    this.#roster.update(this.world, this.tick, this.#practice.standing() as Standing);
  }
}
