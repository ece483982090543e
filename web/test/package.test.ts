import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { web } from "../scripts/run.js";
import { output, report, scratch } from "./support/native.js";
import { installPackage } from "./support/package.js";

const BOWLING = `
import { loadEngine, type Scene } from "samestep";

const scene: Scene = (await loadEngine()).createScene("bowling");
for (let tick = 0; tick < 600; tick++) scene.step();
console.log(scene.world.checksum());
`;

before(installPackage);

test("packed and installed, it passes strict TypeScript and bowls as the native program", async () => {
  await writeFile(join(scratch, "bowling.ts"), BOWLING);
  const tsc = join(web, "node_modules/typescript/bin/tsc");
  const options = ["--strict", "--module", "nodenext", "--target", "es2022"];
  await output(process.execPath, [tsc, ...options, "bowling.ts"]);
  const checksum = await output(process.execPath, ["bowling.js"]);
  assert.equal(checksum.trim(), (await report("run", "bowling")).checksum);
});

test("the engine's file is at most 700 kB gzipped, and holds no netcode", async (context) => {
  const files = ["samestep_bg.wasm", "game.wasm"].map(async (name) => {
    const wasm = await readFile(join(scratch, "node_modules/samestep/wasm", name));
    const { length } = gzipSync(wasm);
    context.diagnostic(`${name}: ${wasm.length} bytes, ${length} gzipped`);
    return { length, hasNetcode: wasm.includes("samestep-net") || wasm.includes("the relay") };
  });
  const [engine, game] = await Promise.all(files);
  assert.deepEqual([engine?.hasNetcode, game?.hasNetcode], [false, true]);
  assert.ok(Number(engine?.length) <= 700_000, `it is ${engine?.length ?? 0} bytes`);
});

test("games may be imported after the call that loads the engine, but not after it has loaded", async () => {
  const run = (source: string) => output(process.execPath, ["--input-type=module", "-e", source]);
  const load = 'import { loadEngine } from "samestep"; await loadEngine();';
  await writeFile(join(scratch, "load.js"), load);
  const late = 'import "./load.js"; import { trig } from "samestep/game"; console.log(trig.cos(0))';
  assert.equal(await run(late), "1\n");
  const tooLate = `${load} (await import("samestep/game")).trig.cos(0)`;
  await assert.rejects(run(tooLate), /the engine was loaded without games; import/);
});
