import { absdiff, add, addWeighted, cartToPolar, type Pixels, threshold } from 'foveal';
import { elementAt, FULL_HD, GPU_SIZE, noise, type Size, spotCheck } from '../data.js';
import type { Row } from '../row.js';

const LEVEL = 25;
const WEIGHTS = { alpha: 0.3, beta: 0.7, gamma: 2 };

/** Sizes beside the headline one: a usual frame, three channels, and rows that need padding. */
const OTHER_SIZES: Record<string, Size> = {
  '1920×1080': FULL_HD,
  '8192×2730 RGB': { width: 8192, height: 2730, channels: 3 },
  '8191×8192': { width: 8191, height: 8192 },
};

type Expected = (a: number, b: number) => number;

function checkPair(result: Pixels, [a, b]: Pixels[], expected: Expected, tolerance = 0): void {
  spotCheck(result, (...place) => expected(elementAt(a, ...place), elementAt(b, ...place)), tolerance);
}

/** What the rows on two u8 images share. */
function onBytes(size: Size, expected: Expected, tolerance = 0): Pick<Row, 'inputs' | 'check' | 'bytes'> {
  return {
    inputs: () => [noise('u8', size, 1), noise('u8', size, 2)],
    check: (result: Pixels, inputs) => checkPair(result, inputs, expected, tolerance),
    bytes: 3 * size.width * size.height * (size.channels ?? 1),
  };
}

function sumRow(processor: Row['processor'], sizeName: string, size: Size): Row {
  return {
    name: `add ${sizeName}, u8`,
    processor,
    ...onBytes(size, (a, b) => Math.min(a + b, 255)),
    run: ([a, b]) => add(a, b),
  };
}

function changeRow(sizeName: string, size: Size): Row {
  return {
    name: `threshold(absdiff) ${sizeName}, u8`,
    processor: 'gpu',
    ...onBytes(size, (a, b) => (Math.abs(a - b) > LEVEL ? 255 : 0)),
    run: ([a, b]) => threshold(absdiff(a, b), LEVEL),
  };
}

function cpuSumRow(sizeName: string, size: Size): Row {
  return {
    ...sumRow('cpu', sizeName, size),
    opencvJs(cv, [a, b]) {
      const result = new cv.Mat();
      return () => cv.add(a, b, result);
    },
  };
}

function signedNoise(seed: number): Pixels {
  const pixels = noise('f32', FULL_HD, seed);
  return { ...pixels, data: pixels.data.map((value) => 2 * value - 1) };
}

export const rows: Row[] = [
  { ...sumRow('gpu', '8192×8192', GPU_SIZE), targets: { cuda: 0.076 } },
  { ...changeRow('8192×8192', GPU_SIZE), targets: { cuda: 0.078 } },
  ...Object.entries(OTHER_SIZES).flatMap(([name, size]) => [sumRow('gpu', name, size), changeRow(name, size)]),
  {
    // So small that only the host's work shows: describing the image, finding the plan, and launching.
    ...sumRow('gpu', '', { width: 64, height: 64 }),
    name: 'host cost of a cached one-kernel evaluation',
    bytes: undefined,
    targets: { cuda: 0.025 },
  },

  cpuSumRow('1920×1080', FULL_HD),
  cpuSumRow('1919×1080 RGB', { width: 1919, height: 1080, channels: 3 }),
  {
    name: 'addWeighted 1920×1080, u8',
    processor: 'cpu',
    ...onBytes(FULL_HD, (a, b) => Math.min(a * WEIGHTS.alpha + b * WEIGHTS.beta + WEIGHTS.gamma, 255), 0.5001),
    run: ([a, b]) => addWeighted(a, WEIGHTS.alpha, b, WEIGHTS.beta, { gamma: WEIGHTS.gamma }),
    opencvJs(cv, [a, b]) {
      const result = new cv.Mat();
      return () => cv.addWeighted(a, WEIGHTS.alpha, b, WEIGHTS.beta, WEIGHTS.gamma, result);
    },
  },
  {
    name: 'cartToPolar 1920×1080, f32',
    processor: 'cpu',
    inputs: () => [signedNoise(1), signedNoise(2)],
    run: ([x, y]) => Object.values(cartToPolar(x, y)),
    check([magnitude, angle]: Pixels[], inputs) {
      checkPair(magnitude, inputs, Math.hypot, 1e-6);
      checkPair(angle, inputs, (x, y) => Math.atan2(-y, -x) + Math.PI, 2e-6);
    },
    opencvJs(cv, [x, y]) {
      const [magnitude, angle] = [new cv.Mat(), new cv.Mat()];
      return () => cv.cartToPolar(x, y, magnitude, angle);
    },
  },
];
