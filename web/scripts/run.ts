import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

/** The package's directory. */
export const web = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program in the package's directory, and exits if it fails. Gives what it printed. */
export function run(
  program: string,
  args: string[],
  { env = {}, capture = false }: { env?: NodeJS.ProcessEnv; capture?: boolean } = {},
): Promise<string> {
  const child = spawn(program, args, {
    cwd: web,
    env: { ...process.env, ...env },
    stdio: ["ignore", capture ? "pipe" : "inherit", "inherit"],
  });
  let output = "";
  child.stdout?.setEncoding("utf8").on("data", (text: string) => (output += text));
  child.on("error", (error) => console.error(`cannot run ${program}: ${error.message}`));
  return new Promise((resolve) => {
    child.on("close", (status) => (status === 0 ? resolve(output) : process.exit(1)));
  });
}

/** Builds with Cargo, and gives the last file that it made, wherever its target directory is. */
export async function cargoBuild(args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
  const format = "--message-format=json-render-diagnostics";
  const messages = await run("cargo", ["build", format, ...args], { env, capture: true });
  const file = messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as { executable?: string | null; filenames?: string[] })
    .map(({ executable, filenames }) => executable ?? filenames?.find((f) => f.endsWith(".wasm")))
    .findLast((file) => file !== undefined);
  if (file === undefined) throw new Error(`cargo build ${args.join(" ")} made no program`);
  return file;
}
