import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** The package's directory. */
export const web = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program in the package's directory, and exits if it fails. Gives what it printed. */
export function run(
  program: string,
  args: string[],
  { env = {}, capture = false }: { env?: NodeJS.ProcessEnv; capture?: boolean } = {},
): string {
  const result = spawnSync(program, args, {
    cwd: web,
    env: { ...process.env, ...env },
    stdio: ["ignore", capture ? "pipe" : "inherit", "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (result.error) console.error(`cannot run ${program}: ${result.error.message}`);
  if (result.status !== 0) process.exit(result.status ?? 1);
  return result.stdout;
}

/** Builds with Cargo, and gives the last file that it made, wherever its target directory is. */
export function cargoBuild(args: string[], env?: NodeJS.ProcessEnv): string {
  const format = "--message-format=json-render-diagnostics";
  const files = run("cargo", ["build", format, ...args], { env, capture: true })
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as { executable?: string | null; filenames?: string[] })
    .map(({ executable, filenames }) => executable ?? filenames?.find((f) => f.endsWith(".wasm")));
  const file = files.findLast((file) => file !== undefined);
  if (file === undefined) throw new Error(`cargo build ${args.join(" ")} made no program`);
  return file;
}
