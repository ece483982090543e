import type { BodyView, WorldView } from "../../src/index.js";
import type { Score } from "./session.js";

/** A sumo player's ball, while it is in play. */
export function ballOf(world: WorldView, player: number): BodyView | undefined {
  const id = world.find(`ball${player}`);
  return id === undefined ? undefined : world.body(id);
}

/** Who is in a match of sumo, as told by the balls on the ring. */
export class Roster {
  #players: { points: number; hasPlayed: boolean; missingSince: number }[] = [];
  #tick = 0;

  /** @param seat The user's. Those who watch have the seats after the players'. */
  constructor(private readonly seat: number) {}

  get isWatching(): boolean {
    return this.seat >= this.#players.length;
  }

  update(world: WorldView, scores: Float32Array): void {
    this.#tick = world.tick;
    this.#players = Array.from(scores, (points, player) => {
      const { hasPlayed = false, missingSince = Infinity } = this.#players[player] ?? {};
      const hasBall = ballOf(world, player) !== undefined;
      return {
        points,
        hasPlayed: hasPlayed || hasBall || points !== 0,
        missingSince: hasBall ? Infinity : Math.min(missingSince, world.tick),
      };
    });
  }

  scores(): Score[] {
    return this.#players.map(({ points, hasPlayed, missingSince }, player) => {
      // A ball that falls off is missing too, but for one tick only.
      const isGone = this.#tick > missingSince;
      const note = !isGone ? "" : hasPlayed ? " (left)" : " (not here)";
      return { name: this.#name(player) + note, points };
    });
  }

  /** Who has the most points, as a sentence. */
  result(): string {
    const points = this.#players.map((player) => (player.hasPlayed ? player.points : -Infinity));
    const best = Math.max(...points);
    if (best === -Infinity) return "Nobody played.";
    const names = points.flatMap((score, player) => (score === best ? this.#name(player) : []));
    return `${names.join(" and ")} ${names.length === 1 ? "won" : "tied"}.`;
  }

  #name(player: number): string {
    return player === this.seat ? "You" : `Player ${player}`;
  }
}
