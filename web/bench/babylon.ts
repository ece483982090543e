// Times the Babylon.js plugin against HavokPlugin. docs/babylon.md describes the method.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";

import * as B from "@babylonjs/core";
import HavokPhysics from "@babylonjs/havok";
import { loadEngine } from "samestep";
import { SamestepPlugin } from "samestep/babylon";

import { type Case, cases } from "./babylon-cases.js";

const { values: flags, positionals: words } = parseArgs({
  options: { runs: { type: "string", default: "5" } },
  allowPositionals: true,
});
const runs = Number(flags.runs);
if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs must be a whole number from 1");

B.Logger.LogLevels = B.Logger.ErrorLogLevel;
const file = createRequire(import.meta.url).resolve("@babylonjs/havok/lib/esm/HavokPhysics.wasm");
const havok = await HavokPhysics({ wasmBinary: new Uint8Array(readFileSync(file)).buffer });
const engine = await loadEngine();

/** The milliseconds of CPU that the timed part of a case takes. */
async function time(prepare: Case, plugin: SamestepPlugin | B.HavokPlugin): Promise<number> {
  const scene = new B.Scene(new B.NullEngine());
  scene.enablePhysics(new B.Vector3(0, -9.81, 0), plugin);
  const work = prepare(scene, scene.getPhysicsEngine() as B.PhysicsEngineV2);
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  scene.getEngine().dispose();
  // Babylon's timers hold on to a disposed scene until they have run.
  await setTimeout(30);
  return (user + system) / 1000;
}

for (const [name, prepare] of Object.entries(cases)) {
  if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
  let [ours, theirs] = [Infinity, Infinity];
  for (let run = 0; run < runs; run++) {
    ours = Math.min(ours, await time(prepare, new SamestepPlugin(engine)));
    theirs = Math.min(theirs, await time(prepare, new B.HavokPlugin(true, havok)));
  }
  const cells = [`samestep ${ours.toFixed(1)} ms`, `havok ${theirs.toFixed(1)} ms`];
  console.log([name.padEnd(20), ...cells, `ratio ${(ours / theirs).toFixed(2)}`].join("   "));
}
