// Compiles crates/samestep-wasm into wasm/: the WebAssembly files and their JavaScript glue.
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { cargoBuild, run, web } from "./run.js";

const TARGET = "wasm32-unknown-unknown";

/** The PATH of a Rust that has the target, which is installed if need be. */
async function rustPath(): Promise<string | undefined> {
  const where = ["--print", "target-libdir", "--target", TARGET];
  if (existsSync((await run("rustc", where, { capture: true })).trim())) return process.env.PATH;
  console.error(`Rust lacks the WebAssembly target; trying: rustup target add ${TARGET}`);
  const script = `. ../scripts/toolchain.sh && require_rust_targets ${TARGET} && printf %s "$PATH"`;
  return run("bash", ["-c", script], { capture: true });
}

// The package must not carry the builder's home folder in its panic messages.
const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=~`];
const env = { PATH: await rustPath(), CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
const [bindgen, wasm] = await Promise.all([
  cargoBuild(["--manifest-path", "bindgen/Cargo.toml"]),
  cargoBuild(["--package", "samestep-wasm", "--target", TARGET, "--profile", "wasm"], env),
]);
rmSync(join(web, "wasm"), { recursive: true, force: true });
await run(bindgen, [wasm, "wasm"]);
