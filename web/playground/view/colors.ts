import type { BodyView } from "../../src/index.js";

export const BACKGROUND = "#12161f";
export const ASLEEP = "#5b9be6";
export const CONTACT = "#ff3b5c";
export const MARKER = "#ffffff";
export const TYRE = "#1b1d22";
export const SPOKE = "#d5d9e2";
const FIXED = "#4f5b75";
const KINEMATIC = "#b48cf2";
const SENSOR = "#3ddc97";

/** A body of this name is drawn as glass, and a camera that follows passes through it. */
export const SEE_THROUGH = "tunnel";

const PLAYERS = [
  "#ff9447",
  "#4fc3f7",
  "#7ddf82",
  "#f472b6",
  "#ffd84d",
  "#b48cf2",
  "#f2f2f2",
  "#ef5350",
];
/** Warm, so that the cold tint of sleep stands out. */
const DYNAMIC = ["#ff9447", "#ffb661", "#f7d38a", "#f2785c", "#f4e6c8"];
/** The bodies of the built-in scenes and levels, by their names less the number. */
const NAMED = new Map([
  ["pin", "#fbf7ee"],
  ["lane", "#c99a62"],
  ["crate", "#a98457"],
  ["player", "#ff9447"],
  ["cone", "#ff6a3d"],
  ["fence", "#c9d6f5"],
  ["cliff", "#b5626a"],
  ...["stairs", "ramp", "bump", "tunnel"].map((name) => [name, "#93a1bf"] as const),
  ...["deck", "tower"].map((name) => [name, "#74829f"] as const),
]);

export function playerColor(player: number): string {
  return PLAYERS[player % PLAYERS.length] ?? FIXED;
}

/** Its colour says whose it is, so sleep must not tint it like another's. */
export function isPlayer({ name }: BodyView, isOnPitch: boolean): boolean {
  return (isOnPitch ? /^car\d+$/ : /^ball\d+$/).test(name);
}

export function colliderColor({ id, kind, name }: BodyView, sensor: boolean): string {
  if (sensor) return SENSOR;
  const [, stem = "", number] = /^([a-z]+)(\d{0,9})$/.exec(name) ?? [];
  if (stem === "ball") return playerColor(Number(number));
  const byKind = { fixed: FIXED, kinematic: KINEMATIC, dynamic: DYNAMIC[id % DYNAMIC.length] };
  return NAMED.get(stem) ?? byKind[kind] ?? FIXED;
}
