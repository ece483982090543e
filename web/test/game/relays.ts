import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { web } from "../../scripts/run.js";
import { PATIENCE_MS } from "../support/browser.js";
import { scratch } from "../support/native.js";

export const NODE_PROGRAM = [process.execPath, join(web, "dist/cli/main.js")];
export const NATIVE_PROGRAM = [process.env.SAMESTEP ?? "samestep"];

const children: ChildProcess[] = [];
after(() => children.forEach((child) => child.kill()));

export async function until(condition: () => unknown) {
  const began = Date.now();
  while (!(await condition())) {
    if (Date.now() - began > PATIENCE_MS) throw new Error(`never: ${String(condition)}`);
    await setTimeout(20);
  }
}

/** Starts a program in the scratch folder, until the test file ends. */
export function start([program = "", ...args]: string[], env = process.env) {
  const child = spawn(program, args, { cwd: scratch, env, stdio: "pipe" });
  children.push(child);
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => (printed[name] += text));
  }
  const ended = once(child, "close").then(([code]) => ({ code: code as unknown, ...printed }));
  return { child, printed, ended };
}

/** Starts a relay for two players. Gives their invites, and its report to come. */
export async function startRelay(program: string[], flags: string[], env = process.env) {
  const folder = `invites${children.length}`;
  const relay = start([...program, "relay", "--json", `--invites=${folder}`, ...flags], env);
  const paths = [0, 1].map((seat) => join(scratch, folder, `seat${seat}.invite`));
  const early = relay.ended.then(({ stderr }) => Promise.reject(new Error(stderr)));
  await Promise.race([early, until(() => paths.every((path) => existsSync(path)))]);
  const [first = "", second = ""] = paths.map((path) => readFileSync(path, "utf8").trim());
  const report = async () => JSON.parse((await relay.ended).stdout) as Record<string, unknown>;
  return { ...relay, paths, first, second, report };
}
