import { type Pixels, resize, warpAffine } from 'foveal';
import { elementAt, FULL_HD, GPU_SIZE, noise, type Size, spotCheck } from '../data.js';
import type { Row } from '../row.js';

/** Turns an image about its centre. */
function rotation({ width, height }: Size, degrees: number): number[] {
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
  const [x, y] = [width / 2, height / 2];
  return [cos, sin, x - cos * x - sin * y, -sin, cos, y + sin * x - cos * y];
}

/** With 0 outside the image. */
function bilinear(image: Pixels, x: number, y: number, channel: number): number {
  let sum = 0;
  for (const row of [Math.floor(y), Math.floor(y) + 1]) {
    for (const column of [Math.floor(x), Math.floor(x) + 1]) {
      if (column < 0 || row < 0 || column >= image.width || row >= image.height) continue;
      sum += (1 - Math.abs(column - x)) * (1 - Math.abs(row - y)) * elementAt(image, column, row, channel);
    }
  }
  return sum;
}

function meanOver(image: Pixels, [left, right]: number[], [top, bottom]: number[], channel: number): number {
  const covered = (at: number, start: number, end: number): number =>
    (Math.min(at + 1, end) - Math.max(at, start)) / (end - start);
  let sum = 0;
  for (let y = Math.floor(top); y < bottom; y++) {
    for (let x = Math.floor(left); x < right; x++)
      sum += covered(x, left, right) * covered(y, top, bottom) * elementAt(image, x, y, channel);
  }
  return sum;
}

function kindOf(channels: number): string {
  return channels === 1 ? 'u8' : 'RGB';
}

function warp(processor: Row['processor'], size: Size, channels: number): Row {
  const matrix = rotation(size, 15);
  const [a, b, c, d, e, f] = rotation(size, -15);
  return {
    name: `warpAffine 15°, linear, ${kindOf(channels)}`,
    processor,
    inputs: () => [noise('u8', { ...size, channels })],
    run: ([image]) => warpAffine(image, matrix),
    check: (result: Pixels, [image]) =>
      spotCheck(result, (x, y, channel) => bilinear(image, a * x + b * y + c, d * x + e * y + f, channel), 1),
    bytes: 2 * size.width * size.height * channels,
    opencvJs:
      processor === 'gpu'
        ? undefined
        : (cv, [image]) => {
            const [result, mat] = [new cv.Mat(), cv.matFromArray(2, 3, cv.CV_64F, matrix)];
            return () => cv.warpAffine(image, result, mat, image.size());
          },
  };
}

function resized(
  processor: Row['processor'],
  from: Size,
  to: Size,
  channels: number,
  interpolation: 'linear' | 'area',
): Row {
  const [across, down] = [from.width / to.width, from.height / to.height];
  const centre = (at: number, step: number, length: number): number =>
    Math.min(Math.max((at + 0.5) * step - 0.5, 0), length - 1);
  const expected = (image: Pixels, x: number, y: number, channel: number): number =>
    interpolation === 'area'
      ? meanOver(image, [x * across, (x + 1) * across], [y * down, (y + 1) * down], channel)
      : bilinear(image, centre(x, across, from.width), centre(y, down, from.height), channel);
  return {
    name: `resize to ${to.width}×${to.height}, ${interpolation}, ${kindOf(channels)}`,
    processor,
    inputs: () => [noise('u8', { ...from, channels })],
    run: ([image]) => resize(image, { ...to, interpolation }),
    check: (result: Pixels, [image]) => spotCheck(result, (x, y, channel) => expected(image, x, y, channel), 0.501),
    bytes: (from.width * from.height + to.width * to.height) * channels,
    opencvJs:
      processor === 'gpu'
        ? undefined
        : (cv, [image]) => {
            const [result, size] = [new cv.Mat(), new cv.Size(to.width, to.height)];
            return () => cv.resize(image, result, size, 0, 0, cv[`INTER_${interpolation.toUpperCase()}`]);
          },
  };
}

const HALF_GPU_SIZE = { width: 4096, height: 4096 };
const HD = { width: 1280, height: 720 };

export const rows: Row[] = [
  { ...warp('gpu', GPU_SIZE, 1), targets: { cuda: 0.27 } },
  warp('gpu', GPU_SIZE, 3),
  resized('gpu', HALF_GPU_SIZE, GPU_SIZE, 1, 'linear'),
  resized('gpu', GPU_SIZE, HALF_GPU_SIZE, 3, 'area'),
  resized('gpu', GPU_SIZE, { width: 2560, height: 2560 }, 3, 'area'),
  warp('cpu', FULL_HD, 1),
  warp('cpu', FULL_HD, 3),
  resized('cpu', HD, FULL_HD, 3, 'linear'),
  resized('cpu', FULL_HD, HD, 3, 'area'),
  resized('cpu', FULL_HD, { width: 960, height: 540 }, 3, 'area'),
];
