// Under `kumiki dev --web`: follows the server's changes, and shows errors over the game.

import { setFiles, setPlugins } from "./content.js";
import { downloadParts } from "./download.js";
import { errorListeners } from "./log.js";
import { showErrors } from "./page.js";

/** @typedef {import("./download.js").Manifest} Manifest */

const POLL_MILLISECONDS = 100;
const LOGGED_LIMIT = 5;

/** @type {string[]} */
let buildErrors = [];
/** The errors that the engine has logged since the last change. @type {string[]} */
let logged = [];

export function showLoggedErrors() {
  errorListeners.add((message) => {
    if (logged.includes(message) || logged.length >= LOGGED_LIMIT) return;
    logged.push(message);
    showErrors([...buildErrors, ...logged]);
  });
}

/** @param {Manifest} manifest */
function hashesOf(manifest) {
  return new Map(manifest.parts.flatMap((part) => part.files).map((file) => [file.path, file.hash]));
}

/**
 * @param {import("./engine.js").Game} game
 * @param {Manifest} first
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export async function followChanges(game, first, onChange, signal) {
  let [current, version] = [first, ""];
  while (!signal.aborted) {
    const known = hashesOf(current);
    // The server may be restarting, or may have replaced a part since it was listed. The next round tries again.
    const news = await fetchNews(version, known).catch(() => undefined);
    if (news && !signal.aborted) {
      const { manifest, files } = news;
      if (manifest.engine.url !== first.engine.url || manifest.id !== first.id) return location.reload();
      const next = hashesOf(manifest);
      const removed = [...known.keys()].filter((path) => !next.has(path));
      const paths = [...files.map((file) => file.path), ...removed];
      buildErrors = manifest.dev?.errors ?? [];
      if (paths.length > 0) logged = [];
      showErrors([...buildErrors, ...logged]);
      if (paths.length > 0) {
        setFiles(files, removed);
        await setPlugins(game, files, removed);
        if (paths.some((path) => path.endsWith("/mod.toml"))) game.setMods(manifest.mods);
        game.reloadFiles(paths);
        onChange();
      }
      [current, version] = [manifest, news.version];
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

/**
 * @param {string} after
 * @param {Map<string, number>} known
 */
async function fetchNews(after, known) {
  const response = await fetch(`changes?${after}`);
  if (response.status !== 200) return undefined;
  /** @type {{version: string, manifest: Manifest}} */
  const { version, manifest } = await response.json();
  const changed = manifest.parts.filter((part) => part.files.some((file) => known.get(file.path) !== file.hash));
  return { version, manifest, files: await downloadParts(changed, () => {}) };
}
