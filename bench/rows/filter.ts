import {
  boxBlur,
  convolve,
  type DType,
  dilate,
  gaussianBlur,
  type Image,
  meanShift,
  medianBlur,
  type Pixels,
  sobel,
} from 'foveal';
import { elementAt, FULL_HD, GPU_SIZE, noise, type Size, spotCheck } from '../data.js';
import type { OpenCvJs, Row } from '../row.js';

type Expected = (source: Pixels, x: number, y: number, channel: number) => number;

interface Filter {
  readonly name: string;
  run(image: Image): Image;
  readonly expected: Expected;
  /** For integers. */
  readonly tolerance?: number;
  readonly resultBytes?: number;
  opencvJs?(cv: OpenCvJs, source: OpenCvJs, result: OpenCvJs): () => void;
}

const RGB_HD = { ...FULL_HD, channels: 3 };
const ODD = { width: 1241, height: 1079 };

const clamped = (index: number, length: number): number => Math.min(Math.max(index, 0), length - 1);
const mirrored = (index: number, length: number): number => length - 1 - Math.abs(length - 1 - Math.abs(index));

/** The values of a square around a pixel, with their offsets. */
function square(size: number, within: typeof clamped, ...[source, x, y, channel]: Parameters<Expected>) {
  return Array.from({ length: size * size }, (_, cell) => {
    const [dx, dy] = [(cell % size) - (size >> 1), Math.floor(cell / size) - (size >> 1)];
    return { dx, dy, value: elementAt(source, within(x + dx, source.width), within(y + dy, source.height), channel) };
  });
}

function weighted(size: number, weightAt: (dx: number, dy: number) => number): Expected {
  return (...place) =>
    square(size, mirrored, ...place).reduce((sum, { dx, dy, value }) => sum + value * weightAt(dx, dy), 0);
}

function dilation(size: number, shape: 'rect' | 'ellipse' = 'rect'): Filter {
  const covers = (dx: number, dy: number): boolean =>
    shape === 'rect' || Math.abs(dx) <= Math.round(Math.sqrt((size >> 1) ** 2 - dy ** 2));
  return {
    name: `dilate ${size}×${size}${shape === 'rect' ? '' : ` ${shape}`}`,
    run: (image) => dilate(image, { size, shape }),
    expected: (...place) =>
      Math.max(...square(size, clamped, ...place).map(({ dx, dy, value }) => (covers(dx, dy) ? value : 0))),
    opencvJs(cv, source, result) {
      const element = cv.getStructuringElement(cv[`MORPH_${shape.toUpperCase()}`], new cv.Size(size, size));
      return () => cv.dilate(source, result, element);
    },
  };
}

function median(size: 3 | 5): Filter {
  return {
    name: `medianBlur ${size}×${size}`,
    run: (image) => medianBlur(image, { size }),
    expected: (...place) => square(size, clamped, ...place).sort((a, b) => a.value - b.value)[(size * size) >> 1].value,
    opencvJs: (cv, source, result) => () => cv.medianBlur(source, result, size),
  };
}

function box(size: number): Filter {
  return {
    name: `boxBlur ${size}×${size}`,
    run: (image) => boxBlur(image, { size }),
    expected: weighted(size, () => 1 / size ** 2),
    tolerance: 0.5,
    opencvJs: (cv, source, result) => () => cv.blur(source, result, new cv.Size(size, size)),
  };
}

const bell = (offset: number): number => Math.exp(-(offset ** 2) / 8);
const bellTotal = Array.from({ length: 13 }, (_, tap) => bell(tap - 6)).reduce((sum, tap) => sum + tap);

const gaussian: Filter = {
  name: 'gaussianBlur 13 taps',
  run: (image) => gaussianBlur(image, { sigma: 2, size: 13 }),
  expected: weighted(13, (dx, dy) => (bell(dx) * bell(dy)) / bellTotal ** 2),
  // u8 has 8-bit taps.
  tolerance: 1.5,
  opencvJs: (cv, source, result) => () => cv.GaussianBlur(source, result, new cv.Size(13, 13), 2),
};

const gradient: Filter = {
  name: 'sobel',
  run: (image) => sobel(image, { axis: 'x' }),
  expected: weighted(3, (dx, dy) => dx * (2 - Math.abs(dy))),
  resultBytes: 2,
  opencvJs: (cv, source, result) => () => cv.Sobel(source, result, cv.CV_16S, 1, 0),
};

/** The same when flipped, so that a convolution equals the peers' correlation. */
const ridgeAt = (dx: number, dy: number): number => (5 - Math.abs(dx - dy)) / 85;
const RIDGE = [-2, -1, 0, 1, 2].map((dy) => [-2, -1, 0, 1, 2].map((dx) => ridgeAt(dx, dy)));

const ridge: Filter = {
  name: 'convolve 5×5',
  run: (image) => convolve(image, RIDGE),
  expected: weighted(5, ridgeAt),
  tolerance: 0.501,
  opencvJs(cv, source, result) {
    const taps = cv.matFromArray(5, 5, cv.CV_32F, RIDGE.flat());
    return () => cv.filter2D(source, result, -1, taps);
  },
};

/** Noise, mostly dark: the largest value under a wide element would otherwise be 255 everywhere. */
function speckled(dtype: DType, size: Size): Pixels {
  const pixels = noise(dtype, size);
  const { data } = pixels;
  if (dtype === 'u8') for (let at = 0; at < data.length; at++) if (at % 1009 !== 0) data[at] >>= 1;
  return pixels;
}

function rowOf(processor: Row['processor'], filter: Filter, dtype: 'u8' | 'f32', size: Size, cuda?: number): Row {
  const { width, height, channels = 1 } = size;
  const { opencvJs, tolerance = 0 } = filter;
  const bytes = dtype === 'u8' ? 1 : 4;
  const isUsual = size === (processor === 'gpu' ? GPU_SIZE : FULL_HD);
  return {
    name: `${filter.name}, ${dtype}${isUsual ? '' : `, ${width}×${height}${channels > 1 ? `×${channels}` : ''}`}`,
    processor,
    inputs: () => [speckled(dtype, size)],
    run: ([image]) => filter.run(image),
    check: (result: Pixels, [source]) =>
      spotCheck(result, (x, y, channel) => filter.expected(source, x, y, channel), dtype === 'u8' ? tolerance : 1e-6),
    bytes: width * height * channels * (bytes + (filter.resultBytes ?? bytes)),
    targets: cuda ? { cuda } : undefined,
    opencvJs: processor === 'gpu' ? undefined : opencvJs && ((cv, [source]) => opencvJs(cv, source, new cv.Mat())),
  };
}

/** Squares of 64 pixels in two shades, under noise of ±8. */
const shadeAt = (x: number, y: number): number => (((x >> 6) + (y >> 6)) % 2 === 0 ? 60 : 180);

function meanShiftRow(processor: Row['processor'], channels: number): Row {
  return {
    name: `meanShift 11×11, u8, 1920×1080${channels > 1 ? `×${channels}` : ''}`,
    processor,
    inputs() {
      const pixels = noise('u8', { ...FULL_HD, channels });
      const shadeOf = (pixel: number): number => shadeAt(pixel % FULL_HD.width, Math.floor(pixel / FULL_HD.width));
      return [
        { ...pixels, data: pixels.data.map((value, at) => shadeOf(Math.floor(at / channels)) - 8 + (value % 17)) },
      ];
    },
    run: ([image]) => meanShift(image, { spatialSigma: 3.5, colorSigma: 30 }),
    // The noise has gone, and the edges have stayed.
    check: (result: Pixels) => spotCheck(result, shadeAt, 3),
  };
}

const HEADLINE = [dilation(3), dilation(19), gaussian, median(3)];
const OTHERS = [dilation(101), dilation(15, 'ellipse'), median(5), box(5), box(101), gradient, ridge];

export const rows: Row[] = [
  rowOf('gpu', dilation(3), 'u8', GPU_SIZE, 0.08),
  rowOf('gpu', dilation(19), 'u8', GPU_SIZE, 0.3),
  rowOf('gpu', gaussian, 'u8', GPU_SIZE, 0.25),
  rowOf('gpu', gaussian, 'f32', GPU_SIZE, 0.3),
  rowOf('gpu', median(3), 'u8', GPU_SIZE, 0.16),
  ...OTHERS.map((filter) => rowOf('gpu', filter, 'u8', GPU_SIZE)),
  ...[FULL_HD, RGB_HD, ODD].flatMap((size) => HEADLINE.map((filter) => rowOf('gpu', filter, 'u8', size))),
  ...[FULL_HD, RGB_HD, ODD].flatMap((size) => HEADLINE.map((filter) => rowOf('cpu', filter, 'u8', size))),
  rowOf('cpu', gaussian, 'f32', FULL_HD),
  ...OTHERS.map((filter) => rowOf('cpu', filter, 'u8', FULL_HD)),
  ...[1, 3].flatMap((channels) => [meanShiftRow('gpu', channels), meanShiftRow('cpu', channels)]),
];
