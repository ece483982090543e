import initialise from "../wasm/samestep.js";
import { Engine } from "./engine.js";

/** Where the WebAssembly file is, or the file itself. */
export type EngineSource = string | URL | Uint8Array | ArrayBuffer | WebAssembly.Module;

let loading: Promise<Engine> | undefined;
let defaultFile = new URL("../wasm/samestep_bg.wasm", import.meta.url);
let exported: object = {};

/** @internal `samestep/game` needs a larger file than the engine alone. */
export function preferFile(file: URL): void {
  defaultFile = file;
}

/** @internal Whether a file is loaded that has this function. */
export function hasExport(name: string): boolean {
  return name in exported;
}

/**
 * Loads the engine. Later calls give the same one.
 *
 * @param source Needed only if your bundler does not follow `new URL(…, import.meta.url)`. Serve
 * `samestep/samestep.wasm`, or `samestep/game.wasm` if you use `samestep/game`, and give its address.
 */
export function loadEngine(source?: EngineSource): Promise<Engine> {
  // A module may call this before `samestep/game`, which comes later among the imports, has run.
  loading ??= Promise.resolve().then(() => load(source ?? defaultFile));
  return loading;
}

async function load(source: EngineSource): Promise<Engine> {
  try {
    exported = await initialise({ module_or_path: await read(source) });
    return new Engine();
  } catch (cause) {
    loading = undefined;
    const isAddress = typeof source === "string" || source instanceof URL;
    const origin = isAddress ? source.toString() : "the given bytes";
    throw new Error(
      `cannot load Samestep from ${origin}: ${String(cause)}; ` +
        "it needs WebAssembly with SIMD, and the file samestep/samestep.wasm " +
        "(with samestep/game, samestep/game.wasm), whose address loadEngine takes if a bundler has moved it",
      { cause },
    );
  }
}

/** @internal The name is an argument, so that bundlers leave it alone. They see through a constant. */
export function importInNode<Module>(name: string): Promise<Module> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name) as Promise<Module>;
}

/** Node cannot fetch a file. */
async function read(source: EngineSource): Promise<EngineSource> {
  if (typeof source !== "string" && !(source instanceof URL)) return source;
  const isPath = !/^[a-z]{2,}:/i.test(source.toString()) && !("location" in globalThis);
  if (!isPath && !source.toString().startsWith("file:")) return source;
  const files = await importInNode<typeof import("node:fs/promises")>("node:fs/promises");
  return files.readFile(isPath ? source : new URL(source));
}
