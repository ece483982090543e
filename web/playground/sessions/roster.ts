import type { BodyView, WorldView } from "../../src/index.js";
import type { Game, Standing } from "../games.js";
import { bodyNamed, type Score } from "./session.js";

const TICK_RATE = 60;
const names = new Intl.ListFormat("en-GB");

interface Seat {
  points: number;
  hasPlayed: boolean;
  missingSince: number;
}

/** Who is in a game and how they stand, as told by their bodies, or before the start by the relay. */
export class Roster {
  #seats: Seat[] = [];
  #standing: Standing = { points: [] };
  #waiting: number[] = [];
  #tick = 0;

  /**
   * @param seat The user's. Those who watch have the seats after the players'.
   * @param others What the other players are called, before their number.
   */
  constructor(
    private readonly game: Game,
    private readonly seat: number,
    private readonly others = "Player",
  ) {}

  get isWatching(): boolean {
    return this.seat >= this.#seats.length;
  }

  get isOver(): boolean {
    return this.#standing.phase === "over";
  }

  /** The user's body, while it is in play. */
  own(world: WorldView): BodyView | undefined {
    return bodyNamed(world, `${this.game.body}${this.seat}`);
  }

  /** What the camera keeps to: the user, or the ball for one who has not played. */
  followed(world: WorldView): BodyView | undefined {
    if (!this.game.isChased) return undefined;
    return this.#seats[this.seat]?.hasPlayed ? this.own(world) : bodyNamed(world, "ball");
  }

  update(world: WorldView, tick: number, standing: Standing, waiting: number[] = []): void {
    [this.#tick, this.#standing, this.#waiting] = [tick, standing, waiting];
    this.#seats = standing.points.map((points, player) => {
      const { hasPlayed = false, missingSince = Infinity } = this.#seats[player] ?? {};
      const hasBody = world.find(`${this.game.body}${player}`) !== undefined;
      return {
        points,
        hasPlayed: hasPlayed || hasBody || (points !== 0 && !this.game.teams),
        missingSince: hasBody ? Infinity : Math.min(missingSince, tick),
      };
    });
  }

  /** A row for each team, or else for each player. */
  scores(): Score[] {
    const labels = this.#seats.map((seat, player) => this.#name(player) + this.#note(seat, player));
    const { teams } = this.game;
    const points = (row: number) => (this.#seats[row]?.points ?? 0).toFixed(teams ? 0 : 1);
    const members = (team: number) => labels.filter((_, player) => player % 2 === team).join(", ");
    const rows = teams?.map((name, team) => `${name}: ${members(team) || "nobody"}`) ?? labels;
    return rows.map((name, row) => ({ name, points: points(row) }));
  }

  /** Who waits for the start, as a sentence. */
  lobby(): string {
    const here = this.#waiting.map((player) => this.#name(player));
    return here.length > 0 ? `Here so far: ${names.format(here)}.` : "";
  }

  /** What is going on, if it is more than play. It changes at most once a second. */
  commentary(): string {
    const { phase, ticksLeft = 0 } = this.#standing;
    if (phase === "countdown") return `Kick-off in ${Math.ceil(ticksLeft / TICK_RATE)}.`;
    if (phase === "goal") return "Goal!";
    return this.isOver ? this.result() : "";
  }

  /** Who has the most points, as a sentence. */
  result(): string {
    if (!this.#seats.some(({ hasPlayed }) => hasPlayed)) return "Nobody played.";
    const { teams } = this.game;
    const points =
      teams?.map((_, team) => this.#seats[team]?.points ?? 0) ??
      this.#seats.map((seat) => (seat.hasPlayed ? seat.points : -Infinity));
    const best = Math.max(...points);
    const winners = points.flatMap((it, row) =>
      it === best ? (teams?.[row] ?? this.#name(row)) : [],
    );
    return `${names.format(winners)} ${winners.length === 1 ? "won" : "tied"}.`;
  }

  #name(player: number): string {
    return player === this.seat ? "You" : `${this.others} ${player}`;
  }

  #note({ hasPlayed, missingSince }: Seat, player: number): string {
    if (this.#waiting.length > 0) return this.#waiting.includes(player) ? "" : " (not here)";
    // A body that has fallen off or turned over is missing too, but for one tick only.
    if (this.#tick <= missingSince) return "";
    return hasPlayed ? " (left)" : " (not here)";
  }
}
