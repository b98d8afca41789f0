// Starts the game, and runs its frames.

import { setFiles, setPlugins } from "./content.js";
import { followChanges, showLoggedErrors } from "./dev.js";
import { download, downloadParts } from "./download.js";
import { Game, Screen } from "./engine.js";
import { setEngine, stopJobs, updateJobs } from "./jobs.js";
import { followCaret, listenToKeyboard } from "./keyboard.js";
import { startEngine } from "./linking.js";
import { errorListeners, log } from "./log.js";
import { pollPads } from "./pads.js";
import { canvas, element, showEnd, showErrors, showGame, showProgress } from "./page.js";
import { listenToPointers } from "./pointer.js";
import { offerSaves } from "./saves.js";
import { listenForGesture, mixSound } from "./sound.js";
import { setGame } from "./storage.js";
import { listenToWindow, updateWindow } from "./window.js";

/** @type {import("./download.js").Manifest} */
const manifest = JSON.parse(element("manifest", HTMLElement).textContent ?? "");
/** Aborting it removes every listener that calls the engine. */
const playing = new AbortController();
const { signal } = playing;
let lastError = "";
let hasFailedToDraw = false;

errorListeners.add((message) => {
  lastError = message;
  // Otherwise the player would see only black.
  if (!manifest.dev && message.includes("could not draw") && !hasFailedToDraw) showErrors([message]);
  hasFailedToDraw ||= message.includes("could not draw");
});
signal.addEventListener("abort", stopJobs);
start().catch(stop);

/** @param {unknown} error */
function stop(error) {
  playing.abort();
  console.error(error);
  const isTrap = error instanceof WebAssembly.RuntimeError;
  showEnd(isTrap ? `The game has stopped because of an error.\n${lastError || error}` : Object(error).message);
}

async function requireWebGpu() {
  if (!isSecureContext) throw new Error("This game needs WebGPU, which browsers offer only at an https address.");
  if (await /** @type {any} */ (navigator).gpu?.requestAdapter()) return;
  throw new Error("This game needs WebGPU, which this browser lacks or has turned off. Try a newer browser.");
}

async function start() {
  await requireWebGpu();
  const total = [manifest.engine, ...manifest.parts].reduce((sum, file) => sum + file.size, 0);
  let received = 0;
  const count = (/** @type {number} */ bytes) => {
    received += bytes;
    showProgress(received / total);
  };
  const compiling = download(manifest.engine, count).then((bytes) => WebAssembly.compile(bytes));
  const [module, files] = await Promise.all([compiling, downloadParts(manifest.parts, count)]);
  if (manifest.dev) showLoggedErrors();
  await startEngine(module);
  setEngine(module);
  setGame(manifest.id);
  setFiles(files, []);
  const screen = await Screen.open(canvas);
  const game = new Game(BigInt(manifest.dev?.seed ?? crypto.getRandomValues(new BigUint64Array(1))[0]));
  await setPlugins(game, files, []);
  if (manifest.mods.length > 0) game.setMods(manifest.mods);
  updateWindow(game);

  let hasScene = game.start(manifest.dev?.scene);
  const retryScene = () => {
    hasScene ||= game.start(manifest.dev?.scene);
  };
  if (manifest.dev) followChanges(game, manifest, retryScene, signal).catch(stop);
  else if (!hasScene) throw new Error(`The game cannot start.\n${lastError}`);
  for (const listen of [listenToKeyboard, listenToPointers, listenToWindow, listenForGesture]) listen(game, signal);
  offerSaves();
  showGame();
  await play(game, screen);
}

/**
 * @param {Game} game
 * @param {Screen} first
 */
async function play(game, first) {
  let screen = first;
  /** The time of the last frame, unless the page has been hidden since. @type {number | undefined} */
  let last;
  const pause = () => {
    last = undefined;
    game.writeProfile();
  };
  document.addEventListener("visibilitychange", pause, { signal });
  addEventListener("pagehide", (event) => event.persisted || end(game), { signal });
  for (let pictures = 0; ; pictures++) {
    const now = await new Promise(requestAnimationFrame);
    if (signal.aborted) return;
    if (pictures === 2) performance.mark("first picture");
    const seconds = document.hidden ? 0 : (now - (last ?? now)) / 1000;
    last = now;
    pollPads(game);
    updateJobs();
    if (!game.advance(seconds)) return end(game);
    updateWindow(game);
    followCaret(game);
    mixSound(game, seconds);
    if (!game.draw(screen)) {
      log("WARN", "the graphics device was lost, and is being opened again");
      screen.free();
      screen = await Screen.open(canvas);
    }
  }
}

/** @param {Game} game */
function end(game) {
  playing.abort();
  game.close();
  showEnd("The game has ended.");
}
