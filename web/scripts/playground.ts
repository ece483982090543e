import { context } from "esbuild";
import { web } from "./run.js";

/** Serves the playground to this machine alone. A reload of the page rebuilds what has changed. */
export async function servePlayground(
  port?: number,
): Promise<{ url: string; stop(): Promise<void> }> {
  const build = await context({
    absWorkingDir: web,
    entryPoints: [
      "playground/index.html",
      "playground/style.css",
      "playground/main.ts",
      "wasm/playground.wasm",
    ],
    entryNames: "[name]",
    loader: { ".html": "copy", ".wasm": "copy" },
    outdir: "playground/build",
    bundle: true,
    format: "esm",
    target: "es2022",
    write: false,
  });
  const server = await build.serve({ host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${server.port}/`, stop: () => build.dispose() };
}
