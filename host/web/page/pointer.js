// The mouse and fingers.

import { canvas } from "./page.js";

const BUTTONS = ["MouseLeft", "MouseMiddle", "MouseRight", "MouseBack", "MouseForward"];
/** How far one line is in each `deltaMode`: pixels, lines and pages. A notch of a wheel is one line. */
const LINE = [100, 3, 1];

/**
 * @param {import("./engine.js").Game} game
 * @param {AbortSignal} signal
 */
export function listenToPointers(game, signal) {
  const options = { signal, passive: false };
  /** @param {MouseEvent} event */
  const move = (event) => {
    if (!document.pointerLockElement) game.moveCursor(event.clientX, event.clientY);
    game.moveMouse(event.movementX, event.movementY);
  };
  /** @param {MouseEvent} event */
  const press = (event) => {
    move(event);
    game.press(BUTTONS[event.button] ?? "", false);
  };
  /** @param {MouseEvent} event */
  const release = (event) => {
    // Back and Forward would leave the page.
    if (event.button > 2) event.preventDefault();
    game.release(BUTTONS[event.button] ?? "");
  };
  /** @param {WheelEvent} event */
  const scroll = (event) => {
    event.preventDefault();
    game.scroll(-event.deltaX / LINE[event.deltaMode], -event.deltaY / LINE[event.deltaMode]);
  };
  /** @param {TouchEvent} event */
  const touch = (event) => {
    // Otherwise the browser would add mouse events, and the engine makes its own.
    event.preventDefault();
    const isDown = event.type === "touchstart" || event.type === "touchmove";
    for (const finger of event.changedTouches) game.touch(finger.identifier, isDown, finger.clientX, finger.clientY);
  };
  addEventListener("mousemove", move, options);
  canvas.addEventListener("mousedown", press, options);
  addEventListener("mouseup", release, options);
  canvas.addEventListener("wheel", scroll, options);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  for (const type of /** @type {const} */ (["touchstart", "touchmove", "touchend", "touchcancel"])) {
    canvas.addEventListener(type, touch, options);
  }
}
