// Gives the engine the game's files and plugins, at the start and whenever they change.

import { Linked, setFile } from "./engine.js";
import { setPlugin } from "./jobs.js";
import { link } from "./linking.js";
import { log } from "./log.js";

/** @typedef {import("./download.js").GameFile} GameFile */

/** @param {string} path */
function pluginAt(path) {
  return /^(?:mods\/[^/]+\/)?plugins\/([^/]+)\.wasm$/.exec(path)?.[1];
}

/**
 * @param {GameFile[]} files
 * @param {string[]} removed
 */
export function setFiles(files, removed) {
  for (const { path, bytes } of files) if (!pluginAt(path)) setFile(path, bytes);
  for (const path of removed) setFile(path);
}

/**
 * @param {import("./engine.js").Game} game
 * @param {GameFile[]} files
 * @param {string[]} removed
 */
export async function setPlugins(game, files, removed) {
  const plugins = files.filter(({ path }) => pluginAt(path));
  const linkOne = async (/** @type {GameFile} */ { path, hash, bytes }) => {
    try {
      return [new Linked(path, await link(bytes), hash)];
    } catch (error) {
      log("ERROR", `error[library-rejected]: ${path}: ${Object(error).message}`);
      return [];
    }
  };
  const linked = (await Promise.all(plugins.map(linkOne))).flat();
  const refused = game.reloadPlugins(
    linked,
    removed.flatMap((path) => pluginAt(path) ?? []),
  );
  for (const { path, bytes } of plugins) if (!refused.includes(path)) setPlugin(pluginAt(path) ?? "", bytes);
}
