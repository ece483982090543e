import { isIP } from "node:net";
import { parseArgs } from "node:util";
import { invalid } from "../game/check.js";

export const HELP = `Usage: samestep relay [OPTIONS]

Runs the server for one match of any game, for peers in browsers and in Node.

  --players N            Seats for players, 1 to 64 [default: 2]
  --spectators N         Seats for spectators, up to 32 [default: 0]
  --start-with N         Start once this many players are in [default: all]
  --mode MODE            lockstep or rollback [default: lockstep]
  --window TICKS         The most ticks to predict under rollback [default: 16]
  --input-delay TICKS    The least input delay [default: 1]
  --ticks N              The length of the match [default: until Ctrl-C]
  --rounds N             Matches to play on the same connections [default: 1]
  --seed N               For the game's setup [default: 1]
  --settings TEXT        Likewise
  --game NAME            The only game to admit [default: any]
  --on-desync WHAT       stop, drop or recover [default: stop]
  --referee              Add a last seat for a trusted peer, whose checksums decide
  --websocket IP:PORT    It is not encrypted: put a TLS proxy in front [default: 127.0.0.1:0]
  --websocket-url URL    The URL to put in the invites [default: ws:// and that address]
  --invites DIR          The folder for seat0.invite and so on [default: invites]
  --log LEVEL            off, error, warn, info or debug [default: info]
  --json                 Print the result as JSON

The native program has the other commands, and UDP.`;

export const LOG_LEVELS = ["off", "error", "warn", "info", "debug"];

const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;
const OPTIONS = {
  players: text,
  spectators: text,
  "start-with": text,
  mode: { ...text, default: "lockstep" },
  window: text,
  "input-delay": text,
  ticks: text,
  rounds: text,
  seed: text,
  settings: text,
  game: { ...text, default: "any" },
  "on-desync": { ...text, default: "stop" },
  referee: flag,
  websocket: { ...text, default: "127.0.0.1:0" },
  "websocket-url": text,
  invites: { ...text, default: "invites" },
  log: { ...text, default: "info" },
  json: flag,
  help: { ...flag, short: "h" },
} as const;
const UDP_FLAG = /^--(listen|public|no-websocket)(=|$)/;

export interface Flags {
  /** The match's options, whose ranges the relay checks. */
  options: object;
  rounds: number;
  host: string;
  port: number;
  url: string | undefined;
  invites: string;
  log: string;
  json: boolean;
}

/** It gives none if help is wanted. */
export function readFlags([command, ...args]: string[]): Flags | undefined {
  if (command === undefined || ["help", "--help", "-h"].includes(command)) return undefined;
  if (command !== "relay") {
    throw invalid("the command", command, "relay, since the others are in the native program");
  }
  const udp = args.find((arg) => UDP_FLAG.test(arg));
  if (udp) throw new Error(`${udp} is for UDP, which only the native relay has; use --websocket`);
  const { values } = parseArgs({ args, options: OPTIONS });
  if (values.help) return undefined;

  const count = (name: keyof typeof OPTIONS, least = 0n): number | undefined =>
    values[name] === undefined ? undefined : Number(natural(name, values[name], least, 32n));
  const options = {
    players: count("players"),
    spectators: count("spectators"),
    startWith: count("start-with"),
    mode: oneOf("mode", values.mode, ["lockstep", "rollback"]),
    window: count("window"),
    inputDelay: count("input-delay"),
    ticks: count("ticks"),
    seed: natural("seed", values.seed ?? "1", 0n, 64n),
    settings: values.settings,
    game: values.game === "any" ? undefined : values.game,
    onDesync: oneOf("on-desync", values["on-desync"], ["stop", "drop", "recover"]),
    referee: values.referee,
  };
  return {
    options,
    rounds: count("rounds", 1n) ?? 1,
    ...address(values.websocket, values["websocket-url"]),
    invites: values.invites,
    log: oneOf("log", values.log, LOG_LEVELS),
    json: values.json ?? false,
  };
}

function natural(name: string, value: string | boolean, least: bigint, bits: bigint): bigint {
  const number = /^\d{1,20}$/.test(String(value)) ? BigInt(value) : -1n;
  if (number >= least && number < 1n << bits) return number;
  throw invalid(`--${name}`, value, `a whole number from ${least} to ${(1n << bits) - 1n}`);
}

function oneOf(name: string, value: string, choices: string[]): string {
  if (choices.includes(value)) return value;
  throw invalid(`--${name}`, value, `one of ${choices.join(", ")}`);
}

function address(text: string, url?: string): Pick<Flags, "host" | "port" | "url"> {
  const [, v6, v4, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(text) ?? [];
  const host = v6 ?? v4 ?? "";
  if (!isIP(host) || Number(port) > 65_535) throw invalid("--websocket", text, "IP:PORT");
  if (url === undefined && /^[0:.]+$/.test(host)) {
    throw invalid("--websocket-url", url, `given, because no browser can dial ${host}`);
  }
  return { host, port: Number(port), url };
}
