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

const held = new Set<string>();

/** While `isPlaying`, the steering keys no longer scroll the page or move a slider. */
export function watchKeyboard(isPlaying: () => boolean): void {
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement && event.target.form !== null;
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!DIRECTIONS.has(event.code) || !isPlaying() || isTyping || isShortcut) return;
    held.add(event.code);
    event.preventDefault();
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());
}

/** The held keys as a sumo player's stick. */
export function stick(): [x: number, z: number] {
  const tilt = (axis: 0 | 1) =>
    FULL_TILT *
    Math.sign([...held].reduce((sum, key) => sum + (DIRECTIONS.get(key)?.[axis] ?? 0), 0));
  return [tilt(0), tilt(1)];
}
