import { element } from "./dom.js";
import { press, release, tilt } from "./keyboard.js";

/** The stick moves in this many steps each way, since other players guess that it stays put. */
const STEPS = 4;
/** The share of the pad's radius at which the stick is at full tilt. */
const TRAVEL = 0.6;

/** Connects the stick and the buttons that a touch screen gets. Each follows its own finger. */
export function watchTouch(): void {
  const pad = element("stick", HTMLElement);
  const knob = pad.firstElementChild as HTMLElement;
  const move = (x: number, z: number) => {
    const reach = (TRAVEL * pad.clientWidth) / 2;
    const scale = 1 / Math.max(Math.hypot(x, z), reach);
    const stepped = (offset: number) => Math.round(STEPS * scale * offset) / STEPS;
    knob.style.translate = `${reach * scale * x}px ${reach * scale * z}px`;
    tilt(stepped(x), stepped(z));
  };
  const follow = ({ clientX, clientY }: PointerEvent) => {
    const { x, y, width, height } = pad.getBoundingClientRect();
    move(clientX - x - width / 2, clientY - y - height / 2);
  };
  whileHeld(pad, follow, () => {
    knob.style.translate = "";
    tilt(0, 0);
  });
  pad.addEventListener("pointermove", (event) => {
    if (pad.hasPointerCapture(event.pointerId)) follow(event);
  });
  for (const button of document.querySelectorAll<HTMLElement>("[data-key]")) {
    const { key = "" } = button.dataset;
    whileHeld(
      button,
      () => press(key),
      () => release(key),
    );
  }
}

/** The finger keeps its control when it slides off, and a long press opens no menu. */
function whileHeld(
  control: HTMLElement,
  down: (event: PointerEvent) => void,
  up: () => void,
): void {
  control.addEventListener("pointerdown", (event) => {
    control.setPointerCapture(event.pointerId);
    down(event);
  });
  for (const type of ["pointerup", "pointercancel"]) control.addEventListener(type, up);
  control.addEventListener("contextmenu", (event) => event.preventDefault());
}
