import type { Engine, WorldView } from "../../src/index.js";
import { element, input, make } from "../dom.js";
import type { Pacing, Player } from "../player.js";
import { SceneSession } from "../sessions/scene.js";
import type { Session } from "../sessions/session.js";

const THROW_SECONDS = 4;
const TICK_RATE = 60;
const MAX_ROWS = 6;
/** A pin whose axis has less than this left of the vertical leans by 25°. One on its head stands. */
const UPRIGHT = 0.9;
/** Equal checksums get equal colours, the first of them green. */
const RESULT_COLORS = ["#6fdc9b", "#ff8f8f", "#ffd166", "#d6a2ff", "#7cc7ff", "#ffb3d9"];

export const BALL_SLIDERS = ["mass", "restitution", "friction", "speed", "aim"];

/** The lane as the sliders describe it, ready for a throw. */
export function setUpBowling(engine: Engine, { fps, perFrame }: Pacing): Session {
  const tickRate = perFrame ? fps : TICK_RATE;
  const scene = engine.createScene("bowling", {
    settings: { tickRate },
    mass: input("mass").valueAsNumber,
    restitution: input("restitution").valueAsNumber,
    friction: input("friction").valueAsNumber,
    speed: input("speed").valueAsNumber,
    offset: input("aim").valueAsNumber / 100,
  });
  return new SceneSession("bowling", scene, { length: THROW_SECONDS * tickRate });
}

/** The table that compares throws of one ball. */
export class Throws {
  readonly #rows = element("throws", HTMLElement);
  readonly #results: string[] = [];
  #listed: Pacing | undefined;

  /** Lists a throw that was played to its end. One that was scrubbed had no frame rate. */
  watch({ session, wholeRun }: Player): void {
    if (session.kind !== "bowling" || !wholeRun || wholeRun === this.#listed) return;
    this.#listed = wholeRun;
    const { fps, perFrame } = wholeRun;
    const checksum = session.checksum();
    if (!this.#results.includes(checksum)) this.#results.push(checksum);
    const result = make("td", checksum.slice(0, 8));
    result.style.color =
      RESULT_COLORS[this.#results.indexOf(checksum) % RESULT_COLORS.length] ?? "";
    const cells = [
      `${fps} fps`,
      perFrame ? "per frame" : "fixed",
      `${pinsDown(session.world)} down`,
      `${headPinTravel(session.world).toFixed(3)} m`,
    ];
    this.#rows.append(make("tr", ...cells.map((text) => make("td", text)), result));
    if (this.#rows.children.length > MAX_ROWS) this.#rows.firstElementChild?.remove();
  }

  clear(): void {
    this.#rows.replaceChildren();
    this.#results.length = 0;
  }
}

function pinsDown(world: WorldView): number {
  const bodies = world.bodyIds().map((id) => world.body(id));
  const pins = bodies.filter((body) => body.name.startsWith("pin"));
  return pins.filter(({ rotation: [x, , z] }) => Math.abs(1 - 2 * (x * x + z * z)) < UPRIGHT)
    .length;
}

/** It starts at the origin. */
function headPinTravel(world: WorldView): number {
  const [x, , z] = world.body(world.find("pin0") ?? NaN).position;
  return Math.hypot(x, z);
}
