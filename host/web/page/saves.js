// The dialog that moves save files into and out of the browser.

import { canvas, element } from "./page.js";
import { paths, read, remove, stat, write } from "./storage.js";

const FOLDER = "saves/";
const MAGIC = "KUMIKI:S";
/** As in `envelope.rs`: the size of the content is at byte 12, and the content follows the header. */
const [SIZE_OFFSET, HEADER] = [12, 36];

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
    const row = saves.appendChild(document.createElement("li"));
    const [link, button] = [document.createElement("a"), document.createElement("button")];
    row.append(link, " ", button);
    link.download = link.textContent = path.slice(FOLDER.length);
    link.href = URL.createObjectURL(new Blob([read(path) ?? ""], { type: "application/octet-stream" }));
    button.textContent = "Delete";
    button.onclick = () => {
      if (confirm(`Delete ${link.download}?`)) remove(path);
      list("");
    };
  }
  element("save-status", HTMLElement).textContent = status || (stored.length ? "" : "There are no saves yet.");
}

/**
 * Returns what to tell the player.
 * @param {File} file
 */
async function add(file) {
  if ((await file.slice(0, MAGIC.length).text()) !== MAGIC) return `${file.name} is not a save file.`;
  const content = await file.arrayBuffer();
  const isWhole = file.size > HEADER && new DataView(content).getUint32(SIZE_OFFSET, true) === file.size - HEADER;
  if (!isWhole) return `${file.name} is cut short; use another copy of it.`;
  // A browser calls the second download of a file "name (1).save".
  const name = `${file.name.replace(/( ?\(\d+\))?(\.save)?$/i, "").normalize()}.save`;
  const isUsable = /^[\p{XID_Continue} \u3000-]{1,64}\.save$/u.test(name);
  if (!isUsable) return `${file.name} needs a name of letters, digits, spaces, - and _ before its .save.`;
  if (stat(FOLDER + name) && !confirm(`Replace ${name}?`)) return `${name} is unchanged.`;
  const error = write(FOLDER + name, new Uint8Array(content));
  return error ? `${name} cannot be added: ${error}.` : `${name} is added.`;
}
