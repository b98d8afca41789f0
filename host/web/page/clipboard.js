// A page may read the clipboard only when the player pastes, so the game gets what was last pasted or copied.

let text = "";

addEventListener("paste", (event) => {
  text = event.clipboardData?.getData("text/plain") ?? text;
  event.preventDefault();
});

export function readClipboard() {
  return text;
}

/** @param {string} copied */
export function writeClipboard(copied) {
  text = copied;
  navigator.clipboard?.writeText(copied).catch(() => {});
}
