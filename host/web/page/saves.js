// The dialog that moves save files into and out of the browser.

import { canvas, element } from "./page.js";
import { paths, read, stat, write } from "./storage.js";

const FOLDER = "saves/";
const MAGIC = "KUMIKI:S";

export function offerSaves() {
  const [dialog, picker] = [element("saves", HTMLDialogElement), element("add-save", HTMLInputElement)];
  element("open-saves", HTMLElement).onclick = () => {
    list("");
    dialog.showModal();
  };
  dialog.onclose = () => canvas.focus();
  picker.onchange = async () => {
    const outcomes = [];
    for (const file of picker.files ?? []) outcomes.push(await add(file));
    picker.value = "";
    list(outcomes.join(" "));
  };
}

/** @param {string} status */
function list(status) {
  const saves = element("save-list", HTMLElement);
  for (const link of saves.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  saves.replaceChildren();
  const stored = paths().filter((path) => path.startsWith(FOLDER));
  for (const path of stored.sort()) {
    const link = saves.appendChild(document.createElement("li")).appendChild(document.createElement("a"));
    link.download = link.textContent = path.slice(FOLDER.length);
    link.href = URL.createObjectURL(new Blob([read(path) ?? ""], { type: "application/octet-stream" }));
  }
  element("save-status", HTMLElement).textContent = status || (stored.length ? "" : "There are no saves yet.");
}

/**
 * Returns what to tell the player.
 * @param {File} file
 */
async function add(file) {
  if ((await file.slice(0, MAGIC.length).text()) !== MAGIC) return `${file.name} is not a save file.`;
  // A browser calls the second download of a file "name (1).save".
  const name = `${file.name.replace(/( ?\(\d+\))?(\.save)?$/i, "").normalize()}.save`;
  if (stat(FOLDER + name) && !confirm(`Replace ${name}?`)) return `${name} is unchanged.`;
  const error = write(FOLDER + name, new Uint8Array(await file.arrayBuffer()));
  return error ? `${name} cannot be added: ${error}.` : `${name} is added.`;
}
