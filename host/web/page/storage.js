// The player's files, in localStorage. Unlike IndexedDB it answers at once, so the game learns whether a save worked.
//
// A value is the time of the write, a colon, and one character for each byte.

let prefix = "";

/**
 * Sites serve many games from one origin, so each has its own keys.
 * @param {string} id
 */
export function setGame(id) {
  prefix = `kumiki/${encodeURIComponent(id)}/`;
}

/**
 * Storage that is forbidden reads as empty.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function tryTo(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @param {string} path */
export function stat(path) {
  const value = tryTo((storage) => storage.getItem(prefix + path));
  return value ? new Float64Array([value.length - value.indexOf(":") - 1, Number.parseInt(value, 10)]) : undefined;
}

/** @param {string} path */
export function read(path) {
  const value = tryTo((storage) => storage.getItem(prefix + path));
  if (!value) return undefined;
  const start = value.indexOf(":") + 1;
  return new Uint8Array(value.length - start).map((_, index) => value.charCodeAt(start + index));
}

/**
 * Returns why it failed.
 * @param {string} path
 * @param {Uint8Array} bytes
 */
export function write(path, bytes) {
  // The engine tells two versions of a file apart by their times.
  let value = `${Math.max(Date.now(), (stat(path)?.[1] || 0) + 1)}:`;
  for (let at = 0; at < bytes.length; at += 8192) value += String.fromCharCode(...bytes.subarray(at, at + 8192));
  try {
    localStorage.setItem(prefix + path, value);
    return undefined;
  } catch (error) {
    return error instanceof DOMException && error.name === "QuotaExceededError"
      ? "the browser's storage for this site is full; delete a save"
      : "the browser forbids this page to store anything; allow its cookies and site data";
  }
}

/** @param {string} path */
export function remove(path) {
  tryTo((storage) => storage.removeItem(prefix + path));
}

export function paths() {
  const keys = tryTo(Object.keys) ?? [];
  return keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
}
