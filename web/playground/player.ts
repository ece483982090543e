import type { Clock, Engine } from "../src/index.js";
import { Doctor } from "./doctor.js";
import { type Session, tickOf } from "./sessions/session.js";

/** A real frame longer than this means that the machine cannot imitate the chosen display. */
const SLOW_FRAME_MS = 100;
/** Seeking gives way to drawing after half a frame, within these limits. */
const SEEK_BUDGET_MS = { least: 40, most: 500 };

/** The display that is imitated, and how it is stepped. */
export interface Pacing {
  fps: number;
  maxSteps: number;
  /** One step in each frame, with no clock. */
  perFrame: boolean;
}

/** Runs a session: its clock, pausing and seeking. */
export class Player {
  paused = false;
  /** Where to draw between the last two ticks. */
  alpha = 1;
  /** The steps in each of the frames of the last second or so. */
  readonly recentSteps: number[] = [];
  droppedSeconds = 0;
  doctor: Doctor | undefined;
  /** The tick being sought. */
  target: number | undefined;

  /** The last run that was played from start to end at one frame rate. Each is a new object. */
  wholeRun: Pacing | undefined;

  #clock: Clock;
  #unshownMs = 0;
  #mustApproach = false;
  /** Whether the last tick left the world alone, as in a countdown. */
  #isStill = false;
  /** Whether every tick so far came from a frame at the present frame rate. */
  #isPlayedThrough = false;
  /** The doctor has seen every tick of the timeline up to this one. */
  #examinedTick = 0;

  constructor(
    private readonly engine: Engine,
    readonly session: Session,
    private pacing: Pacing,
  ) {
    this.#clock = this.#newClock();
  }

  setPacing(pacing: Pacing): void {
    this.#isPlayedThrough &&= pacing.fps === this.pacing.fps;
    this.pacing = pacing;
    this.#clock.dispose();
    this.#clock = this.#newClock();
    this.recentSteps.length = 0;
  }

  get isRunning(): boolean {
    return !this.paused && !this.session.ended;
  }

  togglePause(): void {
    const { ended, timeline } = this.session;
    this.paused = this.isRunning;
    if (ended && timeline) this.#seek(timeline.first);
  }

  stepOnce(): void {
    this.paused = true;
    this.#isPlayedThrough = false;
    this.alpha = 1;
    this.#step();
  }

  scrub(tick: number): void {
    this.paused = true;
    this.#seek(tick);
  }

  /** The doctor must see the run from its start, so the ticks so far are repeated. */
  setDoctor(wanted: boolean): void {
    const { timeline } = this.session;
    this.doctor?.dispose();
    this.doctor = wanted ? new Doctor() : undefined;
    if (!this.doctor) return;
    if (timeline) this.target ??= this.#tick;
    timeline?.approach(timeline.first);
    this.#examine();
  }

  /** Accounts for a real frame, and says whether there is anything new to draw. */
  update(elapsedMs: number): boolean {
    if (this.target !== undefined) return this.#pursue(this.target, elapsedMs);
    if (!this.isRunning) return false;
    if (this.session.kind === "match") return this.#step();

    const frameMs = 1000 / this.pacing.fps;
    this.#unshownMs += elapsedMs;
    // Rounding, since a real display's frames are only about as long as the imitated ones.
    const frames = Math.round(this.#unshownMs / frameMs);
    if (frames <= 0) return false;
    this.#unshownMs -= frames * frameMs;
    if (elapsedMs > SLOW_FRAME_MS) this.#runFrame(frames * frameMs);
    else for (let frame = 0; frame < frames; frame++) this.#runFrame(frameMs);
    return true;
  }

  dispose(): void {
    this.doctor?.dispose();
    this.#clock.dispose();
    this.session.dispose();
  }

  get #tick(): number {
    return tickOf(this.session);
  }

  #newClock(): Clock {
    const { tickRate } = this.session.world.settings;
    return this.engine.createClock({ tickRate, maxSteps: this.pacing.maxSteps });
  }

  #runFrame(milliseconds: number): void {
    const { ticks, droppedTicks, alpha } = this.pacing.perFrame
      ? { ticks: 1, droppedTicks: 0, alpha: 1 }
      : this.#clock.advance(milliseconds);
    const { world, timeline } = this.session;
    this.#isPlayedThrough ||= this.#tick === timeline?.first;
    for (let tick = 0; tick < ticks; tick++) this.#step();
    if (this.session.ended && this.#isPlayedThrough) this.wholeRun = { ...this.pacing };
    this.alpha = this.session.ended || this.#isStill ? 1 : alpha;
    this.droppedSeconds += droppedTicks / world.settings.tickRate;
    if (this.recentSteps.push(ticks) > this.pacing.fps) this.recentSteps.shift();
  }

  #step(): boolean {
    if (this.session.ended) return false;
    const { timeline, world } = this.session;
    const before = world.tick;
    this.session.step();
    this.#isStill = world.tick === before;
    if (!this.#isStill && (!timeline || this.#tick > this.#examinedTick)) this.#examine();
    return true;
  }

  #examine(): void {
    this.doctor?.observe(this.session.world);
    this.#examinedTick = this.#tick;
  }

  #seek(tick: number): void {
    this.target = tick;
    this.#mustApproach = true;
    this.#isPlayedThrough = false;
  }

  #pursue(target: number, frameMs: number): boolean {
    const { timeline } = this.session;
    const budget = Math.min(Math.max(frameMs / 2, SEEK_BUDGET_MS.least), SEEK_BUDGET_MS.most);
    const deadline = performance.now() + budget;
    this.target = undefined;
    this.alpha = 1;
    // A jump must not pass a tick that the doctor has yet to see.
    const landing = this.doctor ? Math.min(target, this.#examinedTick) : target;
    if (this.#mustApproach) timeline?.approach(landing);
    this.#mustApproach = false;
    while (this.#tick < target && this.#step()) {
      if (performance.now() < deadline) continue;
      this.target = target;
      break;
    }
    return true;
  }
}
