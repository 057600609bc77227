// A picture to search: tiles of a few shapes in a few colours, so that each has copies and look-alikes.

const TILE = 60;
const [COLUMNS, ROWS] = [16, 11];
const COLORS = ['#e5484d', '#3e8bf0', '#30a46c', '#f5a623'];
const CORNERS = [3, 4, 5, 6, 40];

export const ONE_TILE = { x: 3 * TILE + 4, y: 2 * TILE + 4, width: TILE - 8, height: TILE - 8 };

export function paintTiles(): ImageBitmap {
  const canvas = new OffscreenCanvas(COLUMNS * TILE, ROWS * TILE);
  const pen = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = '#f3f1ec';
  pen.fillRect(0, 0, canvas.width, canvas.height);
  let seed = 7;
  const pick = <T>(choices: readonly T[]): T => {
    seed = (seed * 48271) % 0x7fffffff;
    return choices[seed % choices.length];
  };
  for (let tile = 0; tile < COLUMNS * ROWS; tile++) {
    const [x, y] = [tile % COLUMNS, Math.floor(tile / COLUMNS)].map((index) => (index + 0.5) * TILE);
    const corners = pick(CORNERS);
    pen.fillStyle = pick(COLORS);
    pen.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = (2 * Math.PI * corner) / corners;
      pen.lineTo(x + 0.38 * TILE * Math.sin(angle), y - 0.38 * TILE * Math.cos(angle));
    }
    pen.fill();
  }
  return canvas.transferToImageBitmap();
}
