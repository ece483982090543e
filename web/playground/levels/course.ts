// The level to walk. Stairs and a ramp lead to a deck, a ferry to a second, and a lift to a tower.

import type { BodyDef, Engine, Vec3, World } from "../../src/index.js";
import { block, box, crates, ease, ramp } from "./parts.js";

export const START: Vec3 = [0, 0, 6];
const DECK_HEIGHT = 2;
const STAIRS = { count: 10, tread: 0.4 };
const PLATFORM: Vec3 = [2.9, 0.15, 2.9];

/** Platforms that go to and fro, by the middles of their tops, and their round trips in seconds. */
const SHUTTLES: { name: string; from: Vec3; to: Vec3; period: number }[] = [
  { name: "ferry", from: [0, DECK_HEIGHT, -9.5], to: [0, DECK_HEIGHT, -16.5], period: 9 },
  { name: "lift", from: [4.5, 0.05, -20], to: [4.5, 5, -20], period: 10 },
];
/** The share of a shuttle's way there or back for which it waits at each end. */
const WAIT = 0.15;

/** Fills a world, and gives what moves the platforms before each step. */
export function buildCourse(engine: Engine, world: World): () => void {
  const steps = Array.from({ length: STAIRS.count }, (_, step) => {
    const height = (DECK_HEIGHT * (step + 1)) / STAIRS.count;
    return box([3, height, STAIRS.tread], [0, height / 2, -STAIRS.tread * (step + 0.5)]);
  });
  const tunnel = [
    box([3, 0.3, 3], [0, 1.4, 0]),
    ...[-1.25, 1.25].map((x) => box([0.5, 1.25, 3], [x, 0.625, 0])),
  ];
  const bodies: BodyDef[] = [
    { kind: "fixed", name: "floor", colliders: [{ shape: { type: "plane" } }] },
    { kind: "fixed", name: "stairs", colliders: steps },
    block("deck", [0, 0, -6], [11, DECK_HEIGHT, 4]),
    ramp("ramp", [-4, 0, 2], [3, DECK_HEIGHT, 6]),
    ramp("cliff", [4, 0, -2.6], [3, DECK_HEIGHT, 1.4]),
    block("deck", [0, 0, -20], [6, DECK_HEIGHT, 4]),
    block("tower", [8, 0, -20], [4, 5, 4]),
    { kind: "fixed", name: "tunnel", position: [-8.5, 0, 0], colliders: tunnel },
    {
      kind: "kinematic",
      name: "turntable",
      position: [9, 0.1, -2],
      angularVelocity: [0, 0.8, 0],
      colliders: [
        { shape: { type: "cylinder", radius: 2.5, height: 0.2 } },
        box([4, 0.6, 0.5], [0, 0.4, 0]),
      ],
    },
    ...crates([4, 0, 1.5], 3, 0.6, 10),
    {
      kind: "dynamic",
      name: "ball1",
      position: [-2, 0.5, 3],
      mass: 8,
      colliders: [
        { shape: { type: "sphere", radius: 0.5 }, restitution: 0.4, rollingResistance: 0.03 },
      ],
    },
  ];
  for (const def of bodies) world.addBody(def);

  const shuttles = SHUTTLES.map((shuttle) => {
    const colliders = [box(PLATFORM, [0, -PLATFORM[1] / 2, 0])];
    const id = world.addBody({
      kind: "kinematic",
      name: shuttle.name,
      position: shuttle.from,
      colliders,
    });
    return { ...shuttle, body: world.body(id) };
  });
  const { tickRate } = world.settings;
  return () => {
    for (const { body, from, to, period } of shuttles) {
      const way = 1 - Math.abs(2 * (((world.tick + 1) / tickRate / period) % 1) - 1);
      body.driveTo({ position: engine.vec3.lerp(from, to, ease((way - WAIT) / (1 - 2 * WAIT))) });
    }
  };
}
