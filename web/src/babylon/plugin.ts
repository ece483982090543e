import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Observable } from "@babylonjs/core/Misc/observable.js";
import type { IPhysicsEnginePluginV2 } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { Clock, Frame } from "../clock.js";
import type { Game } from "../game/definition.js";
import type { InputSchema } from "../game/input.js";
import type { World } from "../world.js";
import type { WorldView } from "../world-view.js";
import { inRange, invalid } from "./check.js";
import { MatchScene } from "./match/match-scene.js";
import { checkRules, gameOf, type SceneRules, stampOf } from "./match/rules.js";
import { QueryMethods } from "./methods/queries.js";

/**
 * The share of a tick that a new clock has already run. The world then runs up to a tick ahead of
 * the display, and meshes are drawn where they are at the frame's time, as with Havok.
 */
const HEAD_START = 0.9999;
/** The engine's highest caps, in m/s and rad/s. */
const [MAX_SPEED, MAX_SPIN] = [1e6, 1500];
/** The engine's highest, in ticks a second. */
const MAX_TICK_RATE = 1000;
/** In frames a second. Babylon cuts a longer frame down to one of these. */
const LOWEST_FRAME_RATE = 10;
/** It keeps the ticks of one frame within what a clock can count. */
const MAX_TIME_SCALE = 10;
const SLOW_MOTION = "For slow motion, set plugin.timeScale";

/**
 * Samestep as Babylon's physics engine, in place of `HavokPlugin`:
 *
 * ```ts
 * scene.enablePhysics(gravity, new SamestepPlugin(await loadEngine()));
 * ```
 */
export class SamestepPlugin extends QueryMethods implements IPhysicsEnginePluginV2 {
  readonly name = "SamestepPlugin";
  /** For checksums, checkpoints and saves. Add and change bodies through Babylon's classes. */
  readonly world: World = this.simulation.world;
  /**
   * Fires before each tick, with its number, while every node is exactly at its body. A game that
   * acts only here and in collision observers runs the same at any frame rate.
   */
  readonly onTickObservable: Observable<number> = this.simulation.onTick;
  #clockRate = this.world.settings.tickRate;
  #match: MatchScene | undefined;
  #maxSteps: number | undefined;
  #timeScale = 1;
  #isPaused = false;
  #hasWarned = false;
  #clock = this.#createClock(this.getMaxSteps(), HEAD_START);
  #lastFrame: Frame = { ticks: 0, droppedTicks: 0, alpha: 1 };

  /** How many ticks the last frame ran and dropped, and where it drew the meshes between them. */
  get lastFrame(): Readonly<Frame> {
    return this.#lastFrame;
  }

  /** Seconds of physics for each second of frames. Ticks keep their length, so results stay the same. */
  get timeScale(): number {
    return this.#timeScale;
  }

  set timeScale(scale: number) {
    const maxSteps = this.getMaxSteps();
    this.#timeScale = inRange("the time scale", scale, 0, MAX_TIME_SCALE);
    if (this.getMaxSteps() !== maxSteps) this.#replaceClock(this.getMaxSteps());
  }

  getPluginVersion(): number {
    return 2;
  }

  isSupported(): boolean {
    return true;
  }

  setGravity(gravity: Vector3): void {
    this.world.setSettings({ gravity });
  }

  getGravity(): Vector3 {
    return Vector3.FromArray(this.world.settings.gravity);
  }

  setVelocityLimits(maxLinearVelocity: number, maxAngularVelocity: number): void {
    this.world.setSettings({
      maxSpeed: Math.min(maxLinearVelocity, MAX_SPEED),
      maxSpin: Math.min(maxAngularVelocity, MAX_SPIN),
    });
  }

  getMaxLinearVelocity(): number {
    return this.world.settings.maxSpeed;
  }

  getMaxAngularVelocity(): number {
    return this.world.settings.maxSpin;
  }

  /** Sets the seconds of a tick, which are rounded to give a whole number of ticks a second. 0 pauses. */
  setTimeStep(timeStep: number): void {
    if (timeStep === 0) {
      this.#isPaused = true;
      return;
    }
    const tickRate = Math.round(1 / timeStep);
    if (!(tickRate >= 1 && tickRate <= MAX_TICK_RATE)) {
      const requirement = `from 0.001 to 1 second, or 0 to pause. ${SLOW_MOTION}`;
      throw invalid("the time step", timeStep, requirement);
    }
    this.#isPaused = false;
    if (tickRate === this.#tickRate) return;
    if (this.world.tick > 0 && !this.#hasWarned) {
      this.#hasWarned = true;
      Logger.Warn(`SamestepPlugin: the time step does not change the game's speed. ${SLOW_MOTION}`);
    }
    this.world.setSettings({ tickRate });
    this.simulation.tickRate = tickRate;
  }

  getTimeStep(): number {
    return this.#isPaused && !this.simulation.inTick ? 0 : 1 / this.#tickRate;
  }

  /** @internal In slow motion a tick takes more frames, so a force in each frame acts for less. */
  protected get forceDuration(): number {
    return this.getTimeStep() * (this.simulation.inTick ? 1 : this.#timeScale);
  }

  /** Caps the ticks of one frame. Those past the cap are dropped, so the game slows down. */
  setMaxSteps(maxSteps: number): void {
    this.#replaceClock(maxSteps);
    this.#maxSteps = maxSteps;
  }

  /** By default it is enough for 0.1 s, which is the longest frame that Babylon passes on. */
  getMaxSteps(): number {
    return (
      this.#maxSteps ??
      Math.ceil((this.#tickRate * Math.max(1, this.#timeScale)) / LOWEST_FRAME_RATE)
    );
  }

  /** Babylon calls this once a frame, with its seconds. */
  executeStep(delta: number): void {
    if (this.simulation.world.standIn) return;
    this.simulation.beginFrame();
    if (this.#clockRate !== this.#tickRate) this.#replaceClock(this.getMaxSteps());
    const seconds = this.#isPaused ? 0 : delta * this.#timeScale;
    const frame = this.#clock.advance(1000 * seconds);
    const length = seconds * this.#tickRate;
    this.#run(frame, (ticksLeft) => Math.max(0, 1 - (frame.alpha + ticksLeft) / length));
  }

  /** Runs one tick now, and moves the meshes to it. It is for a game with its own clock. */
  step(): void {
    if (this.simulation.world.standIn) {
      this.world.step();
      return;
    }
    this.simulation.beginFrame();
    this.#run({ ticks: 1, droppedTicks: 0, alpha: 1 }, () => 1);
  }

  /**
   * Makes a game for `defineGame` that starts from the scene as it is now, and whose rules use
   * Babylon's own classes. From now on only those rules may change or step the bodies.
   */
  rules<State extends object, const Schema extends InputSchema, Event = unknown, Level = undefined>(
    scene: Scene,
    rules: SceneRules<State, Schema, Event, Level>,
  ): Game<State, Schema, Event, Level> {
    if (scene.getPhysicsEngine()?.getPhysicsPlugin() !== this) {
      throw new Error("the scene does not use this plugin; give it to scene.enablePhysics first");
    }
    if (this.#match) throw new Error("the scene has its rules already; use them for every match");
    checkRules(rules);
    this.#match = new MatchScene(scene, this.simulation, rules.createNode);
    return gameOf(this.#match, this.world, rules);
  }

  /** Moves the meshes to where a match, or a replay, has its bodies. Call it once a frame. */
  show(match: { readonly world: WorldView; readonly state: object | undefined }): void {
    const { world, state } = Object(match) as Partial<typeof match>;
    if (!world) throw invalid("what to show", match, "a match or a replay");
    if (!this.#match) throw new Error("the scene has no rules; make the game with plugin.rules");
    if (state && !this.simulation.isDisposed) this.#match.show(world, stampOf(state));
  }

  dispose(): void {
    this.simulation.dispose();
    this.#clock.dispose();
  }

  get #tickRate(): number {
    return this.simulation.tickRate;
  }

  #run(frame: Frame, shareOfFrame: (ticksLeft: number) => number): void {
    this.#lastFrame = frame;
    for (let left = frame.ticks - 1; left >= 0; left--) this.simulation.tick(shareOfFrame(left));
    this.simulation.endFrame(frame.alpha);
  }

  #createClock(maxSteps: number, alpha: number): Clock {
    const clock = this.simulation.engine.createClock({ tickRate: this.#tickRate, maxSteps });
    this.#clockRate = this.#tickRate;
    clock.advance((1000 * Math.min(alpha, HEAD_START)) / this.#tickRate);
    return clock;
  }

  #replaceClock(maxSteps: number): void {
    const old = this.#clock;
    this.#clock = this.#createClock(maxSteps, old.alpha);
    old.dispose();
  }
}
