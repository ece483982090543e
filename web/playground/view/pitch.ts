// Football's pitch is a closed box of unnamed blocks. This opens it to the eye, and paints its goals.
import type { BodyId, BodyView, WorldView } from "../../src/index.js";
import { playerColor } from "./colors.js";

const GRASS = "#3f7d4e";
const BALL = "#fbf7ee";

interface Look {
  color?: string;
  isGlass: boolean;
}

/** Whether a world is football's, in a game or in a replay. */
export function isPitch(world: WorldView): boolean {
  const [first, ...others] = world.bodyIds();
  const nameOf = (id: BodyId) => world.body(id).name;
  if (first === undefined || nameOf(first) !== "ground") return false;
  return (
    others.every((id) => /^(|ball|car\d+)$/.test(nameOf(id))) &&
    others.some((id) => nameOf(id) === "ball")
  );
}

/** How a body of such a world looks. */
export function pitchLook({ name, position: [x, , z] }: BodyView): Look {
  if (name === "ground") return { color: GRASS, isGlass: false };
  if (name.startsWith("car"))
    return { color: playerColor(Number(name.slice(3)) % 2), isGlass: false };
  if (name === "ball") return { color: BALL, isGlass: false };
  // The back of a goal has the colour of the team that defends it.
  if (x === 0 && z !== 0) return { color: playerColor(z > 0 ? 0 : 1), isGlass: false };
  return { isGlass: z === 0 };
}
