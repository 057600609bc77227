import { absdiff, type Extremes, histogram, type Image, minMaxLoc, type Pixels, sum } from 'foveal';
import { elementAt, FULL_HD, GPU_SIZE, noise, type Size, spotCheck } from '../data.js';
import { byteLengthOf, ODD_SHAPES, sumOver } from '../lines.js';
import type { Row } from '../row.js';

function sumRow(name: string, size: Size, axis: 'x' | 'y' | undefined, cuda?: number): Row {
  const [width, height] = [axis === 'y' ? 1 : size.width, axis === 'x' ? 1 : size.height];
  return {
    name,
    processor: 'gpu',
    inputs: () => [noise('f32', size)],
    run: ([image]) => sum(image, { axis }),
    check: (result: Pixels, [image]) => spotCheck(result, sumOver(image, width, height), 1e-6 * width * height),
    bytes: byteLengthOf(size, 4) * (1 + 1 / (width * height)),
    targets: { cuda },
  };
}

function checkExtremes({ min, max }: Extremes, [image]: Pixels[]): void {
  const data = image.data as Float32Array;
  let [lowest, highest] = [0, 0];
  for (let at = 0; at < data.length; at++) {
    if (data[at] < data[lowest]) lowest = at;
    if (data[at] > data[highest]) highest = at;
  }
  for (const [{ value, x, y }, at] of [[min, lowest] as const, [max, highest] as const]) {
    if (y * image.width + x !== at || value !== elementAt(image, x, y)) throw new Error(`got ${value} at (${x}, ${y})`);
  }
}

function checkHistogram({ data: counts }: Pixels, [{ data }]: Pixels[]): void {
  const expected = new Uint32Array(256);
  for (let at = 0; at < data.length; at++) expected[data[at]]++;
  if (counts.join() !== expected.join()) throw new Error('the counts are wrong');
}

function checkDistance({ data: [total] }: Pixels, [a, b]: Pixels[]): void {
  let expected = 0;
  for (let at = 0; at < a.data.length; at++) expected += Math.abs(a.data[at] - b.data[at]);
  if (total !== expected) throw new Error(`got ${total}, not ${expected}`);
}

const locating = { run: ([image]: Image[]) => minMaxLoc(image), check: checkExtremes };

export const rows: Row[] = [
  sumRow('sum 8192×8192 f32', GPU_SIZE, undefined, 0.105),
  sumRow('sum along y 8192×8192 f32', GPU_SIZE, 'y', 0.11),
  sumRow('sum, one row of 10⁸ f32', ODD_SHAPES.oneRow, 'x'),
  sumRow('sum along x, 10⁷ rows of 3 f32', ODD_SHAPES.shortRows, 'x'),
  sumRow('sum along y, 10⁷ rows of 3 f32', ODD_SHAPES.shortRows, 'y'),
  sumRow('sum, 10,000 images of 28×28 f32', ODD_SHAPES.tinyImages, undefined),
  {
    name: 'sum of absdiff 8192×8192 u8',
    processor: 'gpu',
    inputs: () => [1, 2].map((seed) => noise('u8', GPU_SIZE, seed)),
    run: ([a, b]) => sum(absdiff(a, b)),
    check: checkDistance,
    bytes: byteLengthOf(GPU_SIZE, 2),
  },
  {
    name: 'minMaxLoc 8192×8192 f32',
    processor: 'gpu',
    inputs: () => [noise('f32', GPU_SIZE)],
    ...locating,
    bytes: byteLengthOf(GPU_SIZE, 4),
    targets: { cuda: 0.135 },
  },
  {
    name: 'histogram 8192×8192 u8',
    processor: 'gpu',
    inputs: () => [noise('u8', GPU_SIZE)],
    run: ([image]) => histogram(image),
    check: checkHistogram,
    bytes: byteLengthOf(GPU_SIZE, 1),
  },
  {
    name: 'minMaxLoc 1920×1080 f32',
    processor: 'cpu',
    inputs: () => [noise('f32', FULL_HD)],
    ...locating,
    opencvJs:
      (cv, [image]) =>
      () =>
        cv.minMaxLoc(image),
  },
];
