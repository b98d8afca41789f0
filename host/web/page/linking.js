// Links plugins into the engine's memory and its table of functions. `relocation.rs` describes their files.

import init from "./engine.js";

const BASE = 2 ** 28;
const [TABLE, LEB, SIGNED] = [1, 2, 4];
/** No static is aligned more strictly than a page. */
const ALIGNMENT = 4096;

/** The engine's raw exports. @type {any} */
let engine;
/** What each plugin occupies, by the table index of its entry point. @type {Map<number, {address: number, size: number, table: number}>} */
const linked = new Map();

/** @param {WebAssembly.Module} module */
export async function startEngine(module) {
  engine = await init({ module_or_path: module });
  return engine;
}

/**
 * Returns the table index of the plugin's entry point.
 * @param {Uint8Array} file
 */
export async function link(file) {
  const header = new DataView(file.buffer, file.byteOffset);
  const word = (/** @type {number} */ index) => header.getUint32(4 * index, true);
  const [size, functions, fixups] = [word(0), word(1), word(2)];
  const address = engine.kumiki_alloc(size, ALIGNMENT) >>> 0;
  if (address === 0) throw new Error("There is not enough memory for the game.");
  new Uint8Array(engine.memory.buffer, address, size).fill(0);
  const table = engine.__indirect_function_table.grow(functions + 1);

  const code = file.slice(4 * (3 + fixups));
  const view = new DataView(code.buffer);
  for (let index = 0, at = 0; index < fixups; index++) {
    const fixup = word(3 + index);
    at += fixup >>> 3;
    const shift = (fixup & TABLE ? table : address) - BASE;
    if (fixup & LEB) addToLeb(code.subarray(at, at + 5), shift, (fixup & SIGNED) !== 0);
    else view.setUint32(at, view.getUint32(at, true) + shift, true);
  }
  const { instance } = await WebAssembly.instantiate(code, {
    env: { ...engine, __getrandom_v03_custom: fillRandomly },
  });
  const plugin = /** @type {any} */ (instance.exports);
  if (!plugin.kumiki_find) throw new Error("It is not a Kumiki plugin; add `kumiki::plugin!();` to its lib.rs.");
  plugin.__wasm_call_ctors();
  const find = table + functions;
  engine.__indirect_function_table.set(find, plugin.kumiki_find);
  linked.set(find, { address, size, table });
  return find;
}

/** @param {number} find */
export function unlink(find) {
  const plugin = linked.get(find);
  if (!plugin) return;
  linked.delete(find);
  for (let index = plugin.table; index <= find; index++) engine.__indirect_function_table.set(index, null);
  engine.kumiki_dealloc(plugin.address, plugin.size, ALIGNMENT);
}

/**
 * Catches the trap of a panic, which has been reported by then. Returns whether the call ended with another trap.
 * @param {number} callee
 * @param {number} data
 */
export function crashes(callee, data) {
  const stack = engine.__stack_pointer.value;
  try {
    engine.kumiki_call(callee, data);
    return false;
  } catch (error) {
    engine.__stack_pointer.value = stack;
    return !/unreachable/i.test(String(error));
  }
}

/**
 * @param {Uint8Array} bytes
 * @param {number} amount
 * @param {boolean} isSigned
 */
function addToLeb(bytes, amount, isSigned) {
  const value = (bytes.reduce((sum, byte, index) => sum | ((byte & 0x7f) << (7 * index)), 0) + amount) | 0;
  for (let index = 0; index < 4; index++) bytes[index] = (value >> (7 * index)) | 0x80;
  bytes[4] = (isSigned ? value >> 28 : value >>> 28) & 0x7f;
}

/**
 * @param {number} address
 * @param {number} length
 */
function fillRandomly(address, length) {
  const bytes = new Uint8Array(engine.memory.buffer, address >>> 0, length);
  // A browser fills no more than this at once.
  for (let at = 0; at < length; at += 65536) crypto.getRandomValues(bytes.subarray(at, at + 65536));
  return 0;
}
