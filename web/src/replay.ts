import * as wasm from "../wasm/samestep.js";
import { Handle, nativeOf } from "./handle.js";
import { WorldView } from "./world-view.js";

/** What a replay holds. */
export interface ReplayInfo {
  /** `"scene"`, or the name of a game. */
  game: string;
  firstTick: number;
  lastTick: number;
  /** The ticks whose whole state is stored, in order. Seeking to one simulates nothing. */
  keyframes: readonly number[];
  /** False if the recording was cut short. It plays as far as it goes. */
  isComplete: boolean;
  /** False under another simulation or game version. It is then exact only at its keyframes. */
  isExact: boolean;
}

/** A recording, opened at one of its ticks. */
export class Replay extends Handle {
  /** The physics at the present tick. */
  readonly world: WorldView;
  readonly info: Readonly<ReplayInfo>;

  /** @internal */
  constructor(native: wasm.Replay) {
    super(native);
    this.world = new WorldView(native.world());
    this.info = native.info() as ReplayInfo;
  }

  get #native(): wasm.Replay {
    return nativeOf(this, wasm.Replay, "replay");
  }

  /** Goes to any tick, by simulating from the present one or from the keyframe before it. */
  seek(tick: number): void {
    this.#native.seek(tick);
  }

  /** The checksum of the state simulated here, with that of the game. */
  checksum(): string {
    return this.#native.checksum();
  }

  /** The checksum that the recording machine had at a tick. */
  recordedChecksum(tick: number): string | undefined {
    return this.#native.recorded_checksum(tick);
  }

  /** Simulates it all from the start, and stops at the first tick with another checksum. */
  verify(): { divergedAt: number | undefined } {
    return { divergedAt: this.#native.verify() };
  }

  /** Frees it and its world. */
  override dispose(): void {
    this.world.dispose();
    super.dispose();
  }
}
