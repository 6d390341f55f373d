// A heat map's cells, on a canvas.

const SHADES = 256;
const palettes = new Map();

/** The colour scale as pixels. */
function palette(scale) {
  const key = JSON.stringify(scale);
  if (!palettes.has(key)) {
    const pen = new OffscreenCanvas(SHADES, 1).getContext("2d");
    pen.fillStyle = pen.createLinearGradient(0, 0, SHADES, 0);
    for (const [share, colour] of scale) pen.fillStyle.addColorStop(share, colour);
    pen.fillRect(0, 0, SHADES, 1);
    palettes.set(key, new Uint32Array(pen.getImageData(0, 0, SHADES, 1).data.buffer));
  }
  return palettes.get(key);
}

/** Draws an image with a pixel for each cell, stretched over the axes. */
export function cells(pen, { z, zmin, zmax, colorscale, xgap }, x, y) {
  const [columns, rows] = [z[0].length, z.length];
  const colours = palette(colorscale);
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  z.forEach((line, row) =>
    line.forEach((value, column) => {
      if (Number.isNaN(value)) return;
      const share = Math.min(Math.max((value - zmin) / (zmax - zmin), 0), 1);
      pixels[row * columns + column] = colours[Math.round(share * (SHADES - 1))];
    }),
  );
  const sheet = new OffscreenCanvas(columns, rows);
  sheet.getContext("2d").putImageData(image, 0, 0);
  const [left, top, width, height] = [x.pixel(-0.5), y.pixel(-0.5), columns * x.slope, rows * y.slope];
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet, left, top, width, height);
  if (!xgap) return;
  for (let k = 0; k <= columns; k++) pen.clearRect(Math.round(x.pixel(k - 0.5)), top, xgap, height);
  for (let k = 0; k <= rows; k++) pen.clearRect(left, Math.round(y.pixel(k - 0.5)), width, xgap);
}
