import type { Session } from "./sessions/session.js";

export const FULL_TILT = 127;

/** By the keys' places, so that any layout has the same cluster. */
const DIRECTIONS = new Map<string, [x: number, z: number]>([
  ["ArrowLeft", [-1, 0]],
  ["KeyA", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["KeyD", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["KeyW", [0, -1]],
  ["ArrowDown", [0, 1]],
  ["KeyS", [0, 1]],
]);

const ACTIONS = ["Space", "KeyC", "KeyR"];

const held = new Set<string>();
const pressed = new Set<string>();
let thumb: [x: number, z: number] = [0, 0];

function isUsed(code: string, kind: Session["kind"]): boolean {
  if (kind === "walk" || kind === "drive") return DIRECTIONS.has(code) || ACTIONS.includes(code);
  return (kind === "practice" || kind === "match") && DIRECTIONS.has(code);
}

/** Whether the focused control needs the key. In a game Space presses no button, but Enter does. */
function belongsToControl({ target, code }: KeyboardEvent, kind: Session["kind"]): boolean {
  if (target instanceof HTMLButtonElement) return code === "Space" && !isUsed("KeyW", kind);
  if (!(target instanceof HTMLInputElement)) return false;
  if (target.type === "range") return code.startsWith("Arrow");
  if (target.type === "checkbox") return code === "Space" && !isUsed(code, kind);
  return true;
}

/** Takes the keys that a kind of session uses. Where it has no use for Space, that calls `pause`. */
export function watchKeyboard(kind: () => Session["kind"], pause: () => void): void {
  // A button that kept the focus after a click or a tap would be pressed again by the keys.
  addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof HTMLButtonElement) target.blur();
  });
  addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isShortcut || belongsToControl(event, kind())) return;
    if (!isUsed(event.code, kind())) {
      if (event.code !== "Space") return;
      if (!event.repeat) pause();
    }
    if (event.repeat) held.add(event.code);
    else press(event.code);
    event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    if (held.delete(event.code)) event.preventDefault();
  });
  addEventListener("blur", () => held.clear());
}

/** A button on the screen does what its key does. */
export function press(code: string): void {
  held.add(code);
  pressed.add(code);
}

export function release(code: string): void {
  held.delete(code);
}

/** The stick on the screen, from −1 to 1. */
export function tilt(x: number, z: number): void {
  thumb = [x, z];
}

export function isHeld(code: string): boolean {
  return held.has(code);
}

/** Whether a key went down since this was last asked, so that a tap between two ticks counts. */
export function takePress(code: string): boolean {
  return pressed.delete(code);
}

/** So that one session's keys do not act in the next. */
export function forgetPresses(): void {
  pressed.clear();
}

/** The held keys and the stick on the screen as one stick, from −127 to 127. */
export function stick(): [x: number, z: number] {
  const along = (axis: 0 | 1) => {
    const keys = [...held].reduce((sum, key) => sum + (DIRECTIONS.get(key)?.[axis] ?? 0), 0);
    return Math.round(FULL_TILT * (Math.sign(keys) || thumb[axis]));
  };
  return [along(0), along(1)];
}

/** The stick along the world's axes, so that up leads away from a camera with this heading. */
export function stickInView(heading: number): [x: number, z: number] {
  const [x, z] = stick();
  const scale = FULL_TILT / Math.max(Math.hypot(x, z), FULL_TILT);
  const [cos, sin] = [scale * Math.cos(heading), scale * Math.sin(heading)];
  return [Math.round(x * cos + z * sin), Math.round(z * cos - x * sin)];
}
