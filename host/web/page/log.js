// The engine's log, which goes to the console.

/** @type {Set<(message: string) => void>} */
export const errorListeners = new Set();

/**
 * @param {string} level
 * @param {string} message
 */
export function log(level, message) {
  if (level === "ERROR") {
    console.error(message);
    for (const listener of errorListeners) listener(message);
  } else if (level === "WARN") {
    console.warn(message);
  } else {
    console.info(message);
  }
}
