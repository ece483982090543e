// Compiles crates/samestep-wasm into wasm/: the WebAssembly files and their JavaScript glue.
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { cargoBuild, run, web } from "./run.js";
import { requireRustTarget } from "./rust-target.js";

const TARGET = "wasm32-unknown-unknown";

// The package must not carry the builder's home folder in its panic messages.
const privacy = `--remap-path-prefix=${homedir()}=~`;
// The engine's hot code is vectorised and inlined by hand. Doing so to the rest only adds bytes, and
// so do copying a load into each branch before it, and giving a loop a counter for each of its arrays.
const restraint = [
  "-Cno-vectorize-loops",
  "-Cllvm-args=-unroll-runtime=false",
  "-Cllvm-args=-unroll-threshold=45",
  "-Cllvm-args=-inlinedefault-threshold=15",
  "-Cllvm-args=-inlinehint-threshold=50",
  "-Cllvm-args=-jump-threading-threshold=12",
  "-Cllvm-args=-enable-pre=false",
  "-Cllvm-args=-enable-load-pre=false",
  "-Cllvm-args=-disable-lsr",
];
const flags = ["-Ctarget-feature=+simd128", privacy, ...restraint];
const env = { ...(await requireRustTarget(TARGET)), CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
const build = (...args: string[]) =>
  cargoBuild(["--package", "samestep-wasm", "--target", TARGET, "--profile", "wasm", ...args], env);
const [bindgen, full, engine] = await Promise.all([
  cargoBuild(["--manifest-path", "bindgen/Cargo.toml"]),
  build("--example", "full"),
  build("--example", "engine", "--no-default-features"),
]);
rmSync(join(web, "wasm"), { recursive: true, force: true });
await run(bindgen, [full, engine, "wasm"]);

// These delete what has no effect or is there twice, tidy branches, and renumber variables. None may
// rewrite arithmetic on numbers: the proof of determinism covers what the compiler emits. Nor would
// `-Oz` help, since what it writes compresses worse.
const passes = [
  "--dce",
  "--vacuum",
  "--duplicate-function-elimination",
  "--dae",
  "--remove-unused-names",
  "--remove-unused-brs",
  "--merge-blocks",
  "--vacuum",
  "--rse",
  // A small constant that is added to an address becomes the offset of its load or store. That differs
  // only if the sum wraps round into the first kilobyte, which takes an overflow of the stack.
  "--low-memory-unused",
  "--optimize-added-constants-propagate",
  "--simplify-locals-nostructure",
  "--vacuum",
  "--coalesce-locals",
  "--remove-unused-brs",
  "--remove-unused-names",
  "--merge-blocks",
  "--vacuum",
  "--reorder-locals",
];
const optimise = (file: string) =>
  run(process.execPath, [
    "node_modules/binaryen/bin/wasm-opt",
    "--shrink-level=2",
    ...passes,
    // The names are now places in an order that compresses well.
    "--reorder-functions-by-name",
    "--strip-debug",
    "--strip-producers",
    "--strip-target-features",
    file,
    `--output=${file}`,
  ]);
await Promise.all(["wasm/samestep_bg.wasm", "wasm/game.wasm"].map(optimise));
