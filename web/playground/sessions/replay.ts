import type { Replay, WorldView } from "../../src/index.js";
import type { Session, Timeline } from "./session.js";

/** A replay, simulated here and compared with what was recorded. */
export class ReplaySession implements Session {
  readonly kind = "replay";
  readonly world: WorldView;
  readonly timeline: Timeline;
  readonly warnings: readonly string[];

  constructor(
    private readonly replay: Replay,
    private readonly name: string,
  ) {
    const { firstTick, lastTick, isComplete } = replay.info;
    this.world = replay.world;
    this.timeline = { first: firstTick, last: lastTick, approach: (tick) => this.#approach(tick) };
    this.warnings = isComplete ? [] : ["The recording was cut short. It plays as far as it goes."];
  }

  get ended(): boolean {
    return this.world.tick >= this.timeline.last;
  }

  step(): void {
    this.replay.seek(this.world.tick + 1);
  }

  checksum(): string {
    return this.replay.checksum();
  }

  status(): string {
    if (!this.replay.info.isExact) {
      return `${this.name} is from another version, so only its keyframes are exact`;
    }
    const recorded = this.replay.recordedChecksum(this.world.tick) ?? "";
    return recorded === this.checksum()
      ? `${this.name}: the checksum matches the recording`
      : `${this.name} diverged: it recorded ${recorded}`;
  }

  dispose(): void {
    this.replay.dispose();
  }

  #approach(tick: number): void {
    const keyframe = this.replay.info.keyframes.findLast((at) => at <= tick) ?? this.timeline.first;
    if (this.world.tick > tick || this.world.tick < keyframe) this.replay.seek(keyframe);
  }
}
