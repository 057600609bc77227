import { integral, type Pixels, scan } from 'foveal';
import { FULL_HD, GPU_SIZE, noise, type Size } from '../data.js';
import { byteLengthOf, ODD_SHAPES } from '../lines.js';
import type { Row } from '../row.js';

/** Compares every element with a running sum in f64. */
function checkScan({ data: result }: Pixels, { data, width, height }: Pixels, axis: 'x' | 'y'): void {
  const totals = new Float64Array(axis === 'x' ? 1 : width);
  for (let row = 0, at = 0; at < data.length; row++) {
    if (axis === 'x' || row % height === 0) totals.fill(0);
    for (let x = 0; x < width; x++, at++) {
      const line = axis === 'x' ? 0 : x;
      totals[line] += data[at];
      if (!(Math.abs(result[at] - totals[line]) <= 1e-5 * totals[line])) {
        throw new Error(`got ${result[at]} at (${x}, ${row}), not ${totals[line]}`);
      }
    }
  }
}

function checkIntegral({ data: result }: Pixels, [{ data, width, height }]: Pixels[]): void {
  const above = new Uint32Array(width + 1);
  for (let y = 0; y <= height; y++) {
    for (let x = 0, inRow = 0; x <= width; x++) {
      if (x > 0 && y > 0) inRow += data[(y - 1) * width + x - 1];
      above[x] += inRow;
      if (result[y * (width + 1) + x] !== above[x]) throw new Error(`the sum at (${x}, ${y}) is wrong`);
    }
  }
}

function scanRow(name: string, size: Size, axis: 'x' | 'y', cuda?: number): Row {
  return {
    name,
    processor: 'gpu',
    inputs: () => [noise('f32', size)],
    run: ([image]) => scan(image, { axis }),
    check: (result: Pixels, [image]) => checkScan(result, image, axis),
    bytes: byteLengthOf(size, 8),
    targets: { cuda },
  };
}

function integralRow(size: Size): Omit<Row, 'processor'> {
  return {
    name: `integral ${size.width}×${size.height} u8 to u32`,
    inputs: () => [noise('u8', size)],
    run: ([image]) => integral(image, { dtype: 'u32' }),
    check: checkIntegral,
    bytes: byteLengthOf(size, 5),
  };
}

export const rows: Row[] = [
  scanRow('scan along x 8192×8192 f32', GPU_SIZE, 'x', 0.23),
  scanRow('scan along y 8192×8192 f32', GPU_SIZE, 'y', 0.32),
  scanRow('scan, one row of 10⁸ f32', ODD_SHAPES.oneRow, 'x'),
  scanRow('scan along x, 10⁷ rows of 3 f32', ODD_SHAPES.shortRows, 'x'),
  scanRow('scan along y, 10⁷ rows of 3 f32', ODD_SHAPES.shortRows, 'y'),
  scanRow('scan along x, 10,000 images of 28×28 f32', ODD_SHAPES.tinyImages, 'x'),
  { ...integralRow(GPU_SIZE), processor: 'gpu', targets: { cuda: 0.3 } },
  {
    ...integralRow(FULL_HD),
    processor: 'cpu',
    opencvJs(cv, [image]) {
      const result = new cv.Mat();
      return () => cv.integral(image, result, cv.CV_32S);
    },
  },
];
