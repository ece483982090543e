import {
  type Checkpoint,
  POSE_STRIDE,
  PoseState,
  type Scene,
  type World,
} from "../../src/index.js";
import type { Session, Timeline } from "./session.js";

/** Scrubbing back repeats up to this many steps. */
const TICKS_PER_CHECKPOINT = 20;
/** Past this, the timeline's start moves on. */
const MAX_HISTORY_BYTES = 256 << 20;

/** A built-in scene or a glTF file, which rewinds through the engine's checkpoints. */
export class SceneSession implements Session, Timeline {
  readonly timeline = this;
  readonly world: World;
  readonly warnings: readonly string[];
  last: number;
  readonly #checkpoints: Checkpoint[];
  readonly #name: string | undefined;
  readonly #length: number;

  constructor(
    readonly kind: "bowling" | "scene",
    private readonly scene: Scene,
    { name, length = Infinity }: { name?: string; length?: number } = {},
  ) {
    this.#name = name;
    this.#length = length;
    this.world = scene.world;
    this.warnings = scene.warnings;
    this.last = Number.isFinite(length) ? length : 0;
    this.#checkpoints = [this.world.checkpoint()];
  }

  get first(): number {
    return this.#checkpoints[0]?.tick ?? 0;
  }

  get ended(): boolean {
    return this.world.tick >= this.#length;
  }

  step(): void {
    this.scene.step();
    this.last = Math.max(this.last, this.world.tick);
    if (this.world.tick % TICKS_PER_CHECKPOINT !== 0) return;
    this.#checkpoints.push(this.world.checkpoint());
    while (this.world.historyBytes > MAX_HISTORY_BYTES && this.#checkpoints[1]) {
      this.world.forgetBefore(this.#checkpoints[1]);
      this.#checkpoints.shift()?.dispose();
    }
  }

  approach(tick: number): void {
    if (tick >= this.world.tick) return;
    const kept = Math.max(1, this.#checkpoints.findLastIndex((mark) => mark.tick <= tick) + 1);
    for (const abandoned of this.#checkpoints.splice(kept)) abandoned.dispose();
    const checkpoint = this.#checkpoints.at(-1);
    if (checkpoint) this.world.restore(checkpoint);
  }

  checksum(): string {
    return this.world.checksum();
  }

  figures(): string {
    if (this.#name === undefined) return "";
    const poses = this.world.poses();
    const counts = new Map<number | undefined, number>();
    for (let end = POSE_STRIDE; end <= poses.length; end += POSE_STRIDE) {
      counts.set(poses[end - 1], (counts.get(poses[end - 1]) ?? 0) + 1);
    }
    const [awake = 0, asleep = 0] = [counts.get(PoseState.Awake), counts.get(PoseState.Asleep)];
    return `${this.#name}: ${awake} awake, ${asleep} asleep`;
  }

  dispose(): void {
    this.scene.dispose();
  }
}
