// Importing this makes `loadEngine` fetch the file that holds the netcode too.

import type { Engine } from "../engine.js";
import { hasExport, loadEngine, preferFile } from "../load.js";

preferFile(new URL("../../wasm/game.wasm", import.meta.url));

export function requireGames(): void {
  if (hasExport("gamepeer_create")) return;
  throw new Error(
    hasExport("world_create")
      ? "the engine was loaded without games; import samestep/game before calling loadEngine, " +
          "and if you give it an address, give that of samestep/game.wasm"
      : "the engine is not loaded yet; await loadEngine() first",
  );
}

export async function loadGames(): Promise<Engine> {
  const engine = await loadEngine();
  requireGames();
  return engine;
}
