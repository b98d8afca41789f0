// Downloads the engine and the game's files. They are compressed already, because a plain server does not do that.

/** @typedef {{url: string, size: number}} Download */
/** @typedef {Download & {files: {path: string, size: number, hash: number}[]}} Part */
/** @typedef {{path: string, hash: number, bytes: Uint8Array<ArrayBuffer>}} GameFile */
/**
 * @typedef {object} Manifest
 * @property {string} id
 * @property {Download} engine
 * @property {Part[]} parts
 * @property {string[]} mods The `mod.toml` files, in load order.
 * @property {{scene: string | null, seed: string | null, errors: string[]}} [dev]
 */

/**
 * @param {Download} file
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download({ url }, onProgress) {
  const response = await fetch(url).catch(() => {
    throw new Error(`The file ${url} cannot be downloaded. Check the connection.`);
  });
  if (!response.ok || !response.body) throw new Error(`The file ${url} is missing from the server.`);
  const counter = new TransformStream({
    transform(chunk, out) {
      onProgress(chunk.length);
      out.enqueue(chunk);
    },
  });
  const unpacked = new Response(response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip")));
  const bytes = await unpacked.arrayBuffer().catch(() => {
    throw new Error(`The file ${url} is missing from the server, or did not arrive whole.`);
  });
  return new Uint8Array(bytes);
}

/**
 * @param {Part[]} parts
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<GameFile[]>}
 */
export async function downloadParts(parts, onProgress) {
  const split = async (/** @type {Part} */ part) => {
    const content = await download(part, onProgress);
    let end = 0;
    return part.files.map(({ path, size, hash }) => {
      end += size;
      return { path, hash, bytes: content.subarray(end - size, end) };
    });
  };
  return (await Promise.all(parts.map(split))).flat();
}
