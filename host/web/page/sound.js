// Plays the game's sound, which is mixed a little ahead in each frame. Browsers allow it after the first gesture.

/** @typedef {import("./engine.js").Game} Game */

/** How far ahead sound is mixed, in seconds. Slow frames need more, or it would have gaps. */
const [SHORTEST_LEAD, LONGEST_LEAD] = [0.06, 0.4];

/** @type {AudioContext | undefined} */
let context;
/** The sample at which the mixed sound ends. */
let end = 0;
let lead = SHORTEST_LEAD;

/**
 * @param {Game} game
 * @param {AbortSignal} signal
 */
export function listenForGesture(game, signal) {
  const start = () => {
    if (!context) {
      context = new AudioContext();
      game.startSound(context.sampleRate);
    }
    if (context.state !== "running") context.resume();
  };
  for (const type of ["keydown", "mousedown", "touchend", "gamepadconnected"])
    addEventListener(type, start, { signal });
}

/**
 * @param {Game} game
 * @param {number} seconds How long the last frame took.
 */
export function mixSound(game, seconds) {
  if (context?.state !== "running") {
    // Otherwise the sounds would pile up, and all play when the browser allows it again.
    if (context) game.mix(Math.round(Math.min(seconds, LONGEST_LEAD) * context.sampleRate));
    return;
  }
  const { sampleRate: rate, currentTime: now } = context;
  lead = Math.min(Math.max(SHORTEST_LEAD, 2 * seconds, lead - seconds / 20), LONGEST_LEAD);
  end = Math.max(end, Math.ceil((now + 0.01) * rate));
  const count = Math.floor((now + lead) * rate) - end;
  if (count <= 0) return;
  const [samples, buffer] = [game.mix(count), context.createBuffer(2, count, rate)];
  for (const channel of [0, 1]) {
    const out = buffer.getChannelData(channel);
    for (let index = 0; index < count; index++) out[index] = samples[2 * index + channel];
  }
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start(end / rate);
  end += count;
}
