// A job's messages, in its worker. Waiting suspends the WebAssembly stack, because blocking needs special headers.

/** The messages that the game has yet to take. */
let waiting = 0;
/** @type {Uint8Array | undefined} */
let received;
let hasAsked = false;
let wake = () => {};

/** @param {{taken: number, value?: Uint8Array}} news */
export function deliver({ taken, value }) {
  waiting = Math.max(0, waiting - taken);
  if (value) [received, hasAsked] = [value, false];
  wake();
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

/** @param {(seconds: number) => Promise<void>} wait */
function suspending(wait) {
  const refuse = () => {
    throw new Error("it must wait, which this browser cannot do");
  };
  return Suspending ? new Suspending(wait) : refuse;
}

export const waitForRoom = suspending(
  () =>
    new Promise((resolve) => {
      wake = resolve;
    }),
);

export const waitForValue = suspending(
  (seconds) =>
    new Promise((resolve) => {
      if (received) return resolve();
      if (!hasAsked) postMessage({ wantsValue: true });
      hasAsked = true;
      // A longer delay would overflow, and end at once.
      const timer = setTimeout(resolve, Math.min(seconds * 1000, 2 ** 31 - 1));
      wake = () => {
        if (!received) return;
        clearTimeout(timer);
        resolve();
      };
    }),
);
