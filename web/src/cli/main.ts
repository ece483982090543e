#!/usr/bin/env node
// `npx samestep relay`. Its flags, output and exit codes are those of the native program.

import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { loadGames } from "../game/engine.js";
import { type Flags, HELP, readFlags } from "./flags.js";
import { RelayServer, type Result } from "./server.js";

const Exit = { Success: 0, CheckFailed: 1, Failure: 2, Interrupted: 130 } as const;
/** A second Ctrl-C quits at once. But one can come twice: from the terminal, and passed on by npx. */
const ECHO_MS = 1000;

async function relay(flags: Flags): Promise<number> {
  await loadGames();
  const server = await RelayServer.listen(flags);
  let interruptedAt = Infinity;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (performance.now() - interruptedAt > ECHO_MS) process.exit(Exit.Interrupted);
      interruptedAt = Math.min(interruptedAt, performance.now());
      server.finish();
    });
  }
  await mkdir(flags.invites, { recursive: true });
  for (const [seat, invite] of server.invites.entries()) {
    const path = join(flags.invites, `seat${seat}.invite`);
    await writeSecret(path, `${invite}\n`);
    server.log("INFO", `wrote ${path} seat=${seat}`);
  }
  const result = await server.run();
  console.log(flags.json ? asJson(result) : summary(result));
  return result.desync || result.hasFailed ? Exit.CheckFailed : Exit.Success;
}

/** The file appears whole, and only its owner may read it. */
async function writeSecret(path: string, text: string): Promise<void> {
  const draft = `${path}.${process.pid}`;
  try {
    await writeFile(draft, text, { mode: 0o600, flag: "wx" });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

function asJson({ tick, checksum, desync, desyncs }: Result): string {
  const result = { tick, checksum: checksum ?? null, in_sync: !desync, desync: desync ?? null };
  return JSON.stringify({ ...result, desyncs }, undefined, 2);
}

function summary({ tick, checksum, desync, desyncs, isAbandoned, hasFailed }: Result): string {
  if (desync) {
    const players = `[${desync.players.join(", ")}]`;
    return `desync at tick ${desync.tick} among players ${players}; the peers have the details`;
  }
  const inSync = `in sync up to tick ${tick}`;
  const left = `${hasFailed ? "the game failed, and " : ""}every player left; ${inSync}`;
  const ending = isAbandoned || hasFailed ? left : `${inSync}, checksum ${checksum ?? "none"}`;
  const but = `, but players differed at ${desyncs} of the ticks; they have the details`;
  return desyncs > 0 ? ending + but : ending;
}

try {
  const flags = readFlags(process.argv.slice(2));
  if (flags) process.exitCode = await relay(flags);
  else console.log(HELP);
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(Exit.Failure);
}
