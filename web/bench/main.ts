// Times the npm package against Havok's and Rapier's. docs/performance.md describes the method.
import { parseArgs } from "node:util";
import { loadEngine, type Vec3 } from "../src/index.js";
import { havok } from "./havok.js";
import { rapier } from "./rapier.js";
import { samestep } from "./samestep.js";
import { type Case, cases, seeded, type Simulation } from "./scenes.js";

interface Timing {
  ms: number;
  /** The bodies' mean height, or the rays' mean length, in metres. */
  quality: number;
}
type Measure = (simulation: Simulation, scene: Case) => Timing;

const RAYS = 10_000;
const RAY_ROUNDS = 5;
const REACH = 100;

const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

const steps: Measure = (simulation, { ticks: [first, end] }) => {
  for (let tick = 0; tick < first; tick++) simulation.step();
  const start = performance.now();
  for (let tick = first; tick < end; tick++) simulation.step();
  return { ms: (performance.now() - start) / (end - first), quality: mean(simulation.heights()) };
};

/** Rays from above, slanting down into a scene that has made one step. */
const rays: Measure = (simulation) => {
  simulation.step();
  const random = seeded(7);
  const all = Array.from({ length: RAYS }, (): [Vec3, Vec3] => [
    [15 * random(), 60, 15 * random()],
    engine.vec3.normalized([0.5 * random(), -1, 0.5 * random()]) ?? [0, -1, 0],
  ]);
  const start = performance.now();
  let length = 0;
  for (let round = 0; round < RAY_ROUNDS; round++) {
    for (const [origin, way] of all) length += simulation.castRay(origin, way, REACH) ?? REACH;
  }
  return { ms: (performance.now() - start) / RAY_ROUNDS, quality: length / (RAYS * RAY_ROUNDS) };
};

const { values: flags } = parseArgs({
  options: { runs: { type: "string", default: "3" }, json: { type: "boolean", default: false } },
});
const runs = Number(flags.runs);
if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs must be a whole number from 1");

const engine = await loadEngine();
const scenes = cases(engine);
const engines = { samestep: (scene: Case) => samestep(engine, scene), havok, rapier };
const rows = [
  ["pyramid", "step", steps],
  ["pile", "step", steps],
  ["barrels", "step", steps],
  ["pile", "rays", rays],
] as const;

for (const [scene, measure, time] of rows) {
  const ms: Record<string, number> = {};
  const quality: Record<string, number> = {};
  for (let run = 0; run < runs; run++) {
    for (const [name, build] of Object.entries(engines)) {
      const simulation = build(scenes[scene]);
      const timing = time(simulation, scenes[scene]);
      simulation.dispose();
      ms[name] = Math.min(ms[name] ?? Infinity, timing.ms);
      quality[name] = timing.quality;
    }
  }
  const { samestep: ours = NaN, ...peers } = ms;
  const ratio = ours / Math.min(...Object.values(peers));
  const cells = Object.entries(ms).map(
    ([name, value]) => `${name} ${value.toFixed(2)} ms (${quality[name]?.toFixed(2) ?? ""} m)`,
  );
  console.log(
    flags.json
      ? JSON.stringify({ scene, measure, threads: 1, ms, quality })
      : [`${scene} ${measure}`.padEnd(13), ...cells, `ratio ${ratio.toFixed(2)}`].join("   "),
  );
}
