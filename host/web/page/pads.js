// Gamepads, in the browser's standard layout.

const PAD_LIMIT = 8;
const BUTTONS = [
  ...["South", "East", "West", "North", "LeftBumper", "RightBumper", "LeftTrigger", "RightTrigger"],
  ...["Select", "Start", "LeftThumb", "RightThumb", "Up", "Down", "Left", "Right", "Home"],
];
/** For each axis, the directions at -1 and at 1. */
const AXES = ["LeftStick", "RightStick"].flatMap((stick) => [
  [`${stick}Left`, `${stick}Right`],
  [`${stick}Up`, `${stick}Down`],
]);

/** For each connected pad, how far the game knows each button to be pressed. @type {(Map<string, number> | undefined)[]} */
const known = [];

/** @param {import("./engine.js").Game} game */
export function pollPads(game) {
  const pads = connectedPads();
  for (let number = 0; number < PAD_LIMIT; number++) {
    const pad = pads[number];
    if (!pad !== !known[number]) game.plug(number, Boolean(pad));
    const amounts = known[number] ?? new Map();
    known[number] = pad ? amounts : undefined;
    // The game lets go of all buttons when it loses the focus.
    if (!pad || !document.hasFocus()) {
      amounts.clear();
      continue;
    }
    const push = (/** @type {string} */ name, /** @type {number} */ amount) => {
      if (amount !== (amounts.get(name) ?? 0)) game.pushPad(number, `Pad${name}`, amount);
      amounts.set(name, amount);
    };
    for (const [index, name] of BUTTONS.entries()) push(name, pad.buttons[index]?.value ?? 0);
    for (const [index, [low, high]] of AXES.entries()) {
      push(low, Math.max(0, -(pad.axes[index] ?? 0)));
      push(high, Math.max(0, pad.axes[index] ?? 0));
    }
    const [strongMagnitude, weakMagnitude] = game.rumble(number);
    if (strongMagnitude || weakMagnitude) {
      pad.vibrationActuator
        ?.playEffect("dual-rumble", { duration: 50, strongMagnitude, weakMagnitude })
        .catch(() => {});
    }
  }
}

function connectedPads() {
  try {
    return navigator.getGamepads();
  } catch {
    // The page around a frame can forbid gamepads.
    return [];
  }
}
