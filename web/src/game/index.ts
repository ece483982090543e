import "./engine.js";

export { loadEngine } from "../load.js";
export { defineGame } from "./definition.js";
export { DesyncError, RulesError } from "./errors.js";
export { join } from "./join.js";
export { localMatch } from "./local.js";
export { Rng } from "./random.js";
export { loadReplay } from "./replay.js";
export { syncTest } from "./sync-test.js";
export { trig } from "./trig.js";

export type { CommandTick, Game, Moment, Setup, Start, Tick } from "./definition.js";
export type { Difference } from "./errors.js";
export type { InputOf, InputSchema, InputType } from "./input.js";
export type { Line, LocalMatch, MatchOptions } from "./local.js";
export type { BodyNotice, EventNotice, Match, SeatOptions, Stats, Status } from "./match.js";
export type { GameReplay } from "./replay.js";
export type { SyncTestOptions, SyncTestResult } from "./sync-test.js";
