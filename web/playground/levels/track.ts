// The level to drive: a flat yard with a jump, bumps, cones and crates, among walled hills.

import type { BodyDef, HeightFieldDef, Vec3, World } from "../../src/index.js";
import { block, crates, ease, ramp } from "./parts.js";

export const START: Vec3 = [0, 0, 30];
const SAMPLES = 81;
/** In metres, as are the others. */
const SPACING = 4;
/** From the centre to where the hills begin, and to where they have their full height. */
const YARD = 60;
const HILLS = 100;
const HILL_HEIGHT = 4;
/** From the centre to the walls. */
const EDGE = (SPACING * (SAMPLES - 1)) / 2;
const WALL_HEIGHT = 10;

/** Smooth, between −1 and 1, and with a period of 1. `Math.sin` would differ between browsers. */
function wave(phase: number): number {
  return 2 * ease(2 * Math.abs(phase - Math.round(phase))) - 1;
}

function terrain(): HeightFieldDef {
  const middle = (SAMPLES - 1) / 2;
  const heights = new Float32Array(SAMPLES * SAMPLES).map((_, at) => {
    const x = SPACING * ((at % SAMPLES) - middle);
    const z = SPACING * (Math.floor(at / SAMPLES) - middle);
    const radius = Math.sqrt(x * x + z * z);
    const hills = (HILL_HEIGHT * (1 + wave(x / 96) * wave(z / 80))) / 2;
    return hills * ease((radius - YARD) / (HILLS - YARD));
  });
  return {
    type: "heightField",
    heights,
    samplesX: SAMPLES,
    samplesZ: SAMPLES,
    spacingX: SPACING,
    spacingZ: SPACING,
  };
}

export function buildTrack(world: World): void {
  const row = (count: number, make: (index: number) => BodyDef) =>
    Array.from({ length: count }, (_, index) => make(index));
  const bodies: BodyDef[] = [
    { kind: "fixed", name: "terrain", colliders: [{ shape: terrain() }] },
    ...[-EDGE, EDGE].flatMap((side) => [
      block("fence", [side, 0, 0], [1, WALL_HEIGHT, 2 * EDGE]),
      block("fence", [0, 0, side], [2 * EDGE, WALL_HEIGHT, 1]),
    ]),
    ramp("ramp", [0, 0, 0], [6, 1.2, 8]),
    ...crates([0, 0, -36], 5, 0.9, 15),
    ...row(6, (index) => block("bump", [-12, 0, 10 - 4 * index], [6, 0.12, 0.5])),
    ...row(7, (index) => ({
      kind: "dynamic",
      name: "cone",
      position: [10, 0.45, 20 - 10 * index],
      mass: 4,
      colliders: [{ shape: { type: "cone", radius: 0.3, height: 0.9 }, rollingResistance: 0.05 }],
    })),
  ];
  for (const def of bodies) world.addBody(def);
}
