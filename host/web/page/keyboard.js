// Keys, typed text and input methods.

import { canvas, element } from "./page.js";

/** @typedef {import("./engine.js").Game} Game */

const typing = element("typing", HTMLTextAreaElement);
/** F5 is not among them, because games save with it. */
const BROWSER_KEYS = ["F11", "F12"];

/**
 * The engine's name for a key, such as "LeftShift" for "ShiftLeft".
 * @param {string} code
 */
function nameOf(code) {
  return code
    .replace(/^(Key|Arrow)/, "")
    .replace("Meta", "Super")
    .replace(/^(.+)(Left|Right)$/, "$2$1");
}

/**
 * @param {Game} game
 * @param {AbortSignal} signal
 */
export function listenToKeyboard(game, signal) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    if ((event.target !== canvas && event.target !== typing) || event.isComposing) return;
    const [name, isCharacter] = [nameOf(event.code), [...event.key].length === 1];
    // Windows reports AltGr as Control and Alt.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const isPlain = isCharacter && !event.shiftKey && !event.altKey && !/^(Space|Numpad)/.test(event.code);
    if (isPlain) game.setKeyCharacter(name, event.key.toLowerCase());
    // The keyboard of a phone has no codes.
    game.press(name || event.key, event.repeat);
    if (name) held.add(name);
    else game.release(event.key);
    if (isCharacter && !isShortcut && event.target === canvas) game.typeText(event.key);
    const isText = event.target === typing && (isCharacter || ["Dead", "Process", "Unidentified"].includes(event.key));
    if (!isShortcut && !isText && !BROWSER_KEYS.includes(name)) event.preventDefault();
  };
  /** @param {KeyboardEvent} event */
  const release = (event) => {
    // macOS reports no release of a key while Command is down.
    for (const name of event.key === "Meta" ? [...held] : [nameOf(event.code)]) {
      if (held.delete(name)) game.release(name);
    }
  };
  const takeText = () => {
    game.compose("");
    game.typeText(typing.value);
    typing.value = "";
  };
  // A phone shows its keyboard only when a field takes the focus during a gesture.
  const showKeyboard = () => {
    canvas.focus();
    followCaret(game);
  };
  canvas.addEventListener("touchend", showKeyboard, { signal });
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", release, { signal });
  typing.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || takeText(), { signal });
  typing.addEventListener("compositionupdate", (event) => game.compose(event.data), { signal });
  typing.addEventListener("compositionend", takeText, { signal });
}

/**
 * Input methods and the keyboards of phones work only in a text field, so a hidden one follows the game's caret.
 * @param {Game} game
 */
export function followCaret(game) {
  const caret = game.caret();
  if (caret) Object.assign(typing.style, { left: `${caret[0]}px`, top: `${caret[1]}px` });
  if (document.activeElement === (caret ? canvas : typing)) (caret ? typing : canvas).focus({ preventScroll: true });
}
