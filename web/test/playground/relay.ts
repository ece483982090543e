import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { report, scratch } from "../support/native.js";

/** Starts a native relay for two. Gives its report to come, and the line of each invite. */
export async function startRelay(name: string, ...args: string[]) {
  const ended = report("relay", `--invites=${name}`, ...args);
  return { ended, ...(await readInvites(name, ended)) };
}

export async function readInvites(name: string, ended: Promise<unknown>) {
  const paths = [0, 1].map((seat) => join(scratch, name, `seat${seat}.invite`));
  while (!paths.every((path) => existsSync(path))) await Promise.race([setTimeout(50), ended]);
  const [first = "", second = ""] = await Promise.all(paths.map((path) => readFile(path, "utf8")));
  return { first, second };
}
