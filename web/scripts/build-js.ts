// Compiles src/ into dist/, and fetches the licences that the package must carry.

import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { run, web } from "./run.js";

rmSync(join(web, "dist"), { recursive: true, force: true });
await run(process.execPath, [
  "node_modules/typescript/bin/tsc",
  "--project",
  "tsconfig.build.json",
]);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(join(web, "..", licence), join(web, licence));
}
