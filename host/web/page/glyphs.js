// Draws the characters that the game's fonts lack, with the system's fonts.

/** @type {OffscreenCanvasRenderingContext2D | null} */
let pen = null;

/**
 * As `GlyphPainter` in the renderer describes.
 * @param {string} character
 * @param {number} size
 * @param {number} side
 */
export function drawGlyph(character, size, side) {
  pen ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!pen || side === 0) return new Uint8Array();
  Object.assign(pen.canvas, { width: side, height: side });
  Object.assign(pen, { font: `${size}px sans-serif`, fillStyle: "white", textAlign: "center" });
  pen.fillText(character, side / 2, side * 0.75, side);
  return new Uint8Array(pen.getImageData(0, 0, side, side).data.buffer);
}
