import type { BodyView } from "../../src/index.js";
import { WorldView } from "../../src/world-view.js";
import * as wasm from "../../wasm/samestep.js";
import { stickInView } from "../keyboard.js";
import { ballOf } from "./roster.js";
import type { Score, Session } from "./session.js";

/** Sumo against bots. */
export class PracticeSession implements Session {
  readonly kind = "sumo";
  readonly world: WorldView;
  readonly #game: wasm.Practice;

  constructor(
    bots: number,
    private readonly heading: () => number,
  ) {
    this.#game = wasm.Practice.create(bots + 1, Date.now());
    this.world = new WorldView(this.#game.world());
  }

  get own(): BodyView | undefined {
    return ballOf(this.world, 0);
  }

  step(): void {
    this.#game.advance(...stickInView(this.heading()));
  }

  checksum(): string {
    return this.#game.checksum();
  }

  scores(): Score[] {
    return Array.from(this.#game.scores(), (points, player) => ({
      name: player === 0 ? "You" : `Bot ${player}`,
      points,
    }));
  }

  dispose(): void {
    this.world.dispose();
    this.#game.free();
  }
}
