// What the page must know of each demo game. The rules are in crates/samestep-demos.
import { stick, stickInView } from "./keyboard.js";

export interface Standing {
  /** For each player, their own or their team's. */
  points: number[];
  phase?: "countdown" | "playing" | "goal" | "over";
  ticksLeft?: number;
}

export interface Game {
  readonly name: "sumo" | "football";
  /** What the players' bodies are named, before their number. */
  readonly body: string;
  /** Seats take turns to join these. Without any, each plays alone. */
  readonly teams?: readonly string[];
  /** The controls, given the camera's heading. */
  stick(heading: number): [x: number, z: number];
  /** Whether the camera keeps behind the user. */
  readonly isChased: boolean;
  /** The name of a body that the user must find again when it is out of sight. */
  readonly quarry?: string;
}

export const GAMES: Record<Game["name"], Game> = {
  sumo: { name: "sumo", body: "ball", stick: stickInView, isChased: false },
  football: {
    name: "football",
    body: "car",
    teams: ["Orange", "Blue"],
    stick,
    isChased: true,
    quarry: "ball",
  },
};
