// Programs that were written for release 0.1.0 still work. See docs/compatibility.md.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { web } from "../../scripts/run.js";
import { runExamples } from "../support/examples.js";
import { breaks } from "./compare.js";

const release = join(web, "../compat/0.1.0");

test("it satisfies the released types", () => {
  const options: ts.CompilerOptions = {
    strict: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    types: [],
    paths: { "@babylonjs/core/*": [join(web, "node_modules/@babylonjs/core/*")] },
  };
  const entries = { samestep: "index.d.ts", "samestep/babylon": "babylon/index.d.ts" };
  const pairs = Object.entries(entries).map(([name, file]) => {
    const { resolvedModule } = ts.resolveModuleName(name, join(web, "user.ts"), options, ts.sys);
    assert.ok(resolvedModule, `${name} has no types`);
    return [join(release, "npm", file), resolvedModule.resolvedFileName] as const;
  });
  const program = ts.createProgram(pairs.flat(), options);
  assert.deepEqual(breaks(program, pairs), []);
});

/** Runs the released examples of a page as one program, and gives the checksums that it prints. */
async function checksums(page: string, before = "", after = ""): Promise<string[]> {
  const pages = readFileSync(join(release, "manual/javascript.md"), "utf8").split(/^## /m);
  const text = pages.find((it) => it.startsWith(page)) ?? "";
  const printed = await runExamples(text, before, after);
  return printed.match(/^[0-9a-f]{32}$/gm) ?? [];
}

test("the released examples of the package run", async () => {
  assert.equal((await checksums("web/README.md")).length, 1);
  const attempts = await checksums("docs/web.md");
  assert.deepEqual([attempts.length, new Set(attempts).size], [2, 1]);
});

test("the released examples of the Babylon.js plugin run", async () => {
  const scene = `
    import { CreateSphere, NullEngine, PhysicsAggregate } from "@babylonjs/core";
    import { PhysicsShapeType, Scene, Vector3 } from "@babylonjs/core";
    const scene = new Scene(new NullEngine());`;
  const play = "for (let tick = 0; tick < 130; tick++) plugin.step();";
  assert.equal((await checksums("docs/babylon.md", scene, play)).length, 1);
});

test("its WebAssembly file keeps its name", () => {
  const file = new URL(import.meta.resolve("samestep/samestep.wasm"));
  assert.ok(WebAssembly.validate(readFileSync(file)));
});
