// A job's messages, in its worker. Waiting suspends the WebAssembly stack, because blocking needs special headers.

/** The messages that the game has yet to take. */
let waiting = 0;
/** @type {Uint8Array | undefined} */
let received;
let hasAsked = false;
/** @type {(isAnswer: boolean) => void} */
let wake = () => {};

/** @param {{taken: number, value?: Uint8Array, isAnswer: boolean}} news */
export function deliver({ taken, value, isAnswer }) {
  waiting = Math.max(0, waiting - taken);
  if (value) [received, hasAsked] = [value, false];
  wake(isAnswer);
}

export function reset() {
  [waiting, received, hasAsked] = [0, undefined, false];
}

/**
 * @param {string} message
 * @param {Uint8Array} value
 */
export function postOutput(message, value) {
  postMessage({ message, value });
  return ++waiting;
}

/** @param {Uint8Array} result */
export function postResult(result) {
  postMessage({ result });
}

/** @param {string} [error] */
export function postEnd(error) {
  postMessage({ end: true, error });
}

export function takeValue() {
  const value = received;
  received = undefined;
  return value;
}

const { Suspending } = /** @type {any} */ (WebAssembly);

/** @returns {Promise<void>} */
function room() {
  return new Promise((resolve) => {
    wake = () => resolve();
  });
}

/**
 * The time counts from the game's answer that it has no value, so that a job which does not wait misses none.
 * @param {number} seconds
 * @returns {Promise<void>}
 */
function nextValue(seconds) {
  return new Promise((resolve) => {
    if (received) return resolve();
    // A longer delay would overflow, and end at once.
    const startTimer = () => setTimeout(resolve, Math.min(seconds * 1000, 2 ** 31 - 1));
    let timer = hasAsked ? startTimer() : undefined;
    if (!hasAsked) postMessage({ wantsValue: true });
    hasAsked = true;
    wake = (isAnswer) => {
      if (received) {
        clearTimeout(timer);
        resolve();
      } else if (isAnswer) {
        timer = startTimer();
      }
    };
  });
}

function refuse() {
  throw new Error("it must wait for a value, which this browser cannot do");
}

/** Where a job cannot wait, its messages queue up in the page. */
export const waitForRoom = Suspending ? new Suspending(room) : () => {};
export const waitForValue = Suspending ? new Suspending(nextValue) : refuse;
