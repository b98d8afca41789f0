// The elements of the page, and what it says to the player.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no element "${id}".`);
  return found;
}

export const canvas = element("canvas", HTMLCanvasElement);
const cover = element("cover", HTMLElement);
const progress = element("progress", HTMLProgressElement);
const again = element("again", HTMLElement);
again.onclick = () => location.reload();

/** @param {number} fraction */
export function showProgress(fraction) {
  progress.value = fraction;
}

export function showGame() {
  cover.hidden = true;
  element("tools", HTMLElement).hidden = false;
  canvas.focus();
}

/** @param {string} message */
export function showEnd(message) {
  element("message", HTMLElement).textContent = message;
  [cover.hidden, again.hidden, progress.hidden] = [false, false, true];
  document.exitPointerLock?.();
}

/**
 * Shows these over the game, until they are replaced or clicked away.
 * @param {string[]} errors
 */
export function showErrors(errors) {
  const overlay = element("errors", HTMLElement);
  overlay.textContent = errors.join("\n\n");
  overlay.hidden = errors.length === 0;
  overlay.onclick = () => {
    overlay.hidden = getSelection()?.isCollapsed ?? true;
    if (overlay.hidden) canvas.focus();
  };
}
