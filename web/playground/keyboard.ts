import type { Session } from "./sessions/session.js";

const FULL_TILT = 127;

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

function isUsed(code: string, kind: Session["kind"]): boolean {
  if (kind === "walk" || kind === "drive") return DIRECTIONS.has(code) || ACTIONS.includes(code);
  return (kind === "sumo" || kind === "match") && DIRECTIONS.has(code);
}

/** The keys that a kind of session uses no longer scroll the page, or work a slider or button. */
export function watchKeyboard(kind: () => Session["kind"]): void {
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement && event.target.form !== null;
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!isUsed(event.code, kind()) || isTyping || isShortcut) return;
    held.add(event.code);
    if (!event.repeat) pressed.add(event.code);
    event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    if (held.delete(event.code)) event.preventDefault();
  });
  addEventListener("blur", () => held.clear());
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

/** The held keys as a stick, from −127 to 127. */
export function stick(): [x: number, z: number] {
  const tilt = (axis: 0 | 1) =>
    FULL_TILT *
    Math.sign([...held].reduce((sum, key) => sum + (DIRECTIONS.get(key)?.[axis] ?? 0), 0));
  return [tilt(0), tilt(1)];
}
