import assert from "node:assert/strict";
import { test } from "node:test";
import { stickInView, watchKeyboard } from "../../playground/keyboard.js";

test("up steers away from the camera, whichever way that looks", () => {
  const page = new EventTarget();
  const addEventListener = page.addEventListener.bind(page);
  class Control extends EventTarget {}
  const controls = { HTMLButtonElement: Control, HTMLInputElement: Control };
  Object.assign(globalThis, { addEventListener, ...controls });
  watchKeyboard(
    () => "practice",
    () => assert.fail("it paused"),
  );
  const hold = (code: string) => page.dispatchEvent(Object.assign(new Event("keydown"), { code }));

  hold("KeyW");
  assert.equal(stickInView(0).join(), "0,-127");
  assert.equal(stickInView(Math.PI / 2).join(), "-127,0");
  hold("KeyD");
  assert.equal(stickInView(Math.PI / 4).join(), "0,-127");
});
