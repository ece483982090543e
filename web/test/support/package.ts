import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { web } from "../../scripts/run.js";
import { output, scratch } from "./native.js";

const script = process.env.npm_execpath;
/** The npm that started the tests. On Windows, `npm` is a batch file, which needs a shell. */
export const NPM: [string, ...string[]] = script ? [process.execPath, script] : ["npm"];

/** Packs the package as it was last built, and installs it in the scratch folder. */
export async function installPackage(): Promise<void> {
  const [program, ...first] = NPM;
  const npm = (...args: string[]) => output(program, [...first, ...args]);
  const tarball = await npm("pack", "--ignore-scripts", "--silent", web);
  await writeFile(join(scratch, "package.json"), '{ "type": "module" }');
  await npm("install", "--offline", "--no-audit", `./${tarball.trim()}`);
}
