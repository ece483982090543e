// Compiles crates/samestep-wasm into wasm/: the WebAssembly file and its JavaScript glue.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cargoBuild, run, web } from "./run.js";

const TARGET = "wasm32-unknown-unknown";

const library = run("rustc", ["--print", "target-libdir", "--target", TARGET], { capture: true });
if (!existsSync(library.trim())) {
  console.error(`Rust lacks the WebAssembly target; add it with: rustup target add ${TARGET}`);
  process.exit(1);
}

const bindgen = cargoBuild(["--manifest-path", "bindgen/Cargo.toml"]);
const wasm = cargoBuild(["--package", "samestep-wasm", "--target", TARGET, "--profile", "wasm"], {
  RUSTFLAGS: "-C target-feature=+simd128",
});
rmSync(join(web, "wasm"), { recursive: true, force: true });
run(bindgen, [wasm, "wasm"]);
