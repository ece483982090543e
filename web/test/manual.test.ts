import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { web } from "../scripts/run.js";
import { runExamples } from "./support/examples.js";

test("the examples of characters, vehicles and terrain run", async () => {
  const page = await readFile(join(web, "../docs/web-gameplay.md"), "utf8");
  assert.equal(
    await runExamples(page),
    "walked 8.0 m\n4 wheels on the ground\n1 struck\n2 pieces\n",
  );
});

test("the example of games runs", async () => {
  const page = await readFile(join(web, "../docs/web-games.md"), "utf8");
  assert.equal(await runExamples(page), "hat 1\n1 true\n");
});
