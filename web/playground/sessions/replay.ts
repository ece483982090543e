import type { WorldView } from "../../src/index.js";
import { Replay } from "../../src/replay.js";
import { AnyReplay } from "../../wasm/samestep.js";
import type { Session, Timeline } from "./session.js";

/** A replay, simulated here and compared with what was recorded. */
export class ReplaySession implements Session {
  readonly kind = "replay";
  readonly world: WorldView;
  readonly timeline: Timeline;
  readonly warnings: readonly string[];
  readonly #playback: AnyReplay;
  readonly #replay: Replay;
  /** Every tick up to this one has been simulated here, and has matched. */
  #checkedTick: number;
  /** The earliest tick seen to differ. It is kept, as each keyframe puts the replay right again. */
  #divergedTick = Infinity;

  constructor(
    file: Uint8Array,
    private readonly name: string,
  ) {
    this.#playback = AnyReplay.load(file);
    const replay = (this.#replay = new Replay(this.#playback.replay()));
    const { firstTick, lastTick, isComplete } = replay.info;
    this.world = replay.world;
    this.timeline = { first: firstTick, last: lastTick, approach: (tick) => this.#approach(tick) };
    this.warnings = isComplete ? [] : ["The recording was cut short. It plays as far as it goes."];
    this.#checkedTick = firstTick - 1;
    this.#compare();
  }

  get tick(): number {
    return this.#playback.tick();
  }

  get ended(): boolean {
    return this.tick >= this.timeline.last;
  }

  step(): void {
    this.#replay.seek(this.tick + 1);
    this.#compare();
  }

  checksum(): string {
    return this.#replay.checksum();
  }

  status(): string {
    if (!this.#replay.info.isExact) {
      return `${this.name} is from another version, so only its keyframes are exact`;
    }
    if (this.#divergedTick < Infinity) {
      const when = this.#divergedTick === this.#checkedTick + 1 ? "at" : "at or before";
      return `${this.name} diverged from the recording ${when} tick ${this.#divergedTick}`;
    }
    return this.tick <= this.#checkedTick
      ? `${this.name}: the checksum matches the recording`
      : `${this.name} matches here, but ticks after ${this.#checkedTick} were skipped unchecked`;
  }

  dispose(): void {
    this.#replay.dispose();
    this.#playback.free();
  }

  #compare(): void {
    const { tick } = this;
    if (this.#playback.was_corrected() || this.#replay.recordedChecksum(tick) !== this.checksum()) {
      this.#divergedTick = Math.min(this.#divergedTick, tick);
    } else if (tick === this.#checkedTick + 1) {
      this.#checkedTick = tick;
    }
  }

  #approach(tick: number): void {
    const keyframe =
      this.#replay.info.keyframes.findLast((at) => at <= tick) ?? this.timeline.first;
    if (this.tick > tick || this.tick < keyframe) this.#replay.seek(keyframe);
  }
}
