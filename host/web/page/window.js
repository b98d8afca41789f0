// The size of the canvas, the focus, pointer lock and fullscreen.

import { canvas, element } from "./page.js";

/** @typedef {import("./engine.js").Game} Game */

let size = "";
/** What was last asked of the browser. It refuses without a recent gesture, so each gesture asks again. */
const asked = { cursor: false, fullscreen: false };

/**
 * @param {Game} game
 * @param {AbortSignal} signal
 */
export function listenToWindow(game, signal) {
  /** @param {MouseEvent | KeyboardEvent | TouchEvent} event */
  const askAgain = (event) => {
    if (event instanceof KeyboardEvent && event.code === "Escape") return;
    asked.cursor = Boolean(document.pointerLockElement);
    asked.fullscreen = Boolean(document.fullscreenElement);
    updateWindow(game);
  };
  // The browser keeps the Escape that ends pointer lock to itself, and games open their menus with that key.
  const passEscape = () => {
    if (document.pointerLockElement || !game.wantsCursor() || !document.hasFocus()) return;
    game.press("Escape", false);
    game.release("Escape");
  };
  for (const type of /** @type {const} */ (["mousedown", "keydown", "touchend"])) {
    canvas.addEventListener(type, askAgain, { signal });
  }
  addEventListener("focus", () => game.focus(true), { signal });
  addEventListener("blur", () => game.focus(false), { signal });
  document.addEventListener("pointerlockchange", passEscape, { signal });
  document.addEventListener("fullscreenchange", () => game.setFullscreen(Boolean(document.fullscreenElement)), {
    signal,
  });
  const button = element("fullscreen", HTMLElement);
  button.hidden = !document.fullscreenEnabled;
  const enterFullscreen = () => {
    game.setFullscreen(true);
    asked.fullscreen = false;
    canvas.focus();
    updateWindow(game);
  };
  button.addEventListener("click", enterFullscreen, { signal });
}

/** @param {Game} game */
export function updateWindow(game) {
  // No event tells of a move to a display of another density.
  const now = /** @type {const} */ ([canvas.clientWidth, canvas.clientHeight, devicePixelRatio]);
  if (size !== String(now)) game.resize(...now);
  size = String(now);
  if (asked.cursor !== game.wantsCursor()) {
    asked.cursor = game.wantsCursor();
    if (asked.cursor) canvas.requestPointerLock?.()?.catch(() => {});
    else document.exitPointerLock?.();
  }
  if (asked.fullscreen !== game.wantsFullscreen()) {
    asked.fullscreen = game.wantsFullscreen();
    (asked.fullscreen ? document.documentElement.requestFullscreen?.() : document.exitFullscreen?.())?.catch(() => {});
  }
}
