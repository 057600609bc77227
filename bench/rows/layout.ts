// Layout, colour and camera frames.

import { applyTable, crop, flip, fromFrame, type Pixels, pad, toGray, toHsv, transpose } from 'foveal';
import { elementAt, FULL_HD, GPU_SIZE, noise, type Size, spotCheck } from '../data.js';
import type { OpenCvJs, Row } from '../row.js';

type Job = Omit<Row, 'name' | 'processor'>;

const ODD_SIZE = { width: 1917, height: 1079 };

const rgb = (size: Size): Size => ({ ...size, channels: 3 });

const elementsOf = ({ width, height, channels = 1 }: Size): number => width * height * channels;

/** Times a call that writes into one reused result. */
function intoMat(call: (cv: OpenCvJs, source: OpenCvJs, result: OpenCvJs) => void): Row['opencvJs'] {
  return (cv, [source]) => {
    const result = new cv.Mat();
    return () => call(cv, source, result);
  };
}

function transposing(dtype: 'u8' | 'f32', size: Size): Job {
  return {
    inputs: () => [noise(dtype, size)],
    run: ([image]) => transpose(image),
    check: (result: Pixels, [image]) => spotCheck(result, (x, y, channel) => elementAt(image, y, x, channel)),
    bytes: 2 * elementsOf(size) * (dtype === 'u8' ? 1 : 4),
    opencvJs: intoMat((cv, source, result) => cv.transpose(source, result)),
  };
}

function decoding(size: Size): Job {
  return {
    inputs: () => [noise('u8', size), noise('u8', { width: size.width / 2, height: size.height / 2, channels: 2 }, 2)],
    run: (planes) => fromFrame(planes as never, { format: 'nv12', ...size }),
    check(result: Pixels, [luma, chroma]) {
      const colorAt = (x: number, y: number, channel: number): number => {
        const [u, v] = [0, 1].map((part) => elementAt(chroma, x >> 1, y >> 1, part) - 128);
        const tint = [1.596 * v, -0.813 * v - 0.391 * u, 2.018 * u][channel];
        return Math.min(Math.max(1.164 * Math.max(elementAt(luma, x, y) - 16, 0) + tint, 0), 255);
      };
      spotCheck(result, colorAt, 0.501);
    },
    bytes: 4.5 * elementsOf(size),
  };
}

function graying(size: Size): Job {
  return {
    inputs: () => [noise('u8', rgb(size))],
    run: ([image]) => toGray(image),
    check(result: Pixels, [image]) {
      const lumaAt = (x: number, y: number): number =>
        [0.299, 0.587, 0.114].reduce((sum, weight, channel) => sum + weight * elementAt(image, x, y, channel), 0);
      spotCheck(result, lumaAt, 0.51);
    },
    bytes: 4 * elementsOf(size),
    opencvJs: intoMat((cv, source, result) => cv.cvtColor(source, result, cv.COLOR_RGB2GRAY)),
  };
}

function mirroring(size: Size): Job {
  return {
    inputs: () => [noise('u8', size)],
    run: ([image]) => flip(image, 'x'),
    check: (result: Pixels, [image]) =>
      spotCheck(result, (x, y, channel) => elementAt(image, size.width - 1 - x, y, channel)),
    bytes: 2 * elementsOf(size),
    opencvJs: intoMat((cv, source, result) => cv.flip(source, result, 1)),
  };
}

const cropping: Job = {
  inputs: () => [noise('u8', FULL_HD)],
  run: ([image]) => crop(image, { x: 3, y: 1 }),
  check: (result: Pixels, [image]) => spotCheck(result, (x, y) => elementAt(image, x + 3, y + 1)),
};

const padding: Job = {
  inputs: () => [noise('u8', FULL_HD)],
  run: ([image]) => pad(image, { left: 5, right: 5, top: 5, bottom: 5, border: 'replicate' }),
  check(result: Pixels, [image]) {
    const inside = (at: number, length: number): number => Math.min(Math.max(at - 5, 0), length - 1);
    spotCheck(result, (x, y) => elementAt(image, inside(x, image.width), inside(y, image.height)));
  },
  opencvJs: intoMat((cv, source, result) => cv.copyMakeBorder(source, result, 5, 5, 5, 5, cv.BORDER_REPLICATE)),
};

const tabulating: Job = {
  inputs: () => [noise('u8', FULL_HD), noise('u8', { width: 256, height: 1 }, 2)],
  run: ([image, table]) => applyTable(image, table),
  check: (result: Pixels, [image, table]) => spotCheck(result, (x, y) => table.data[elementAt(image, x, y)]),
};

const hsv: Job = {
  inputs: () => [noise('u8', rgb(FULL_HD))],
  run: ([image]) => toHsv(image as never),
  check(result: Pixels, [image]) {
    const expected = (x: number, y: number, channel: number): number => {
      const [red, green, blue] = [0, 1, 2].map((color) => elementAt(image, x, y, color));
      const value = Math.max(red, green, blue);
      const chroma = value - Math.min(red, green, blue);
      const sixths = [green - blue, blue - red + 2 * chroma, red - green + 4 * chroma][
        [red, green, blue].indexOf(value)
      ];
      return [(Math.round((30 * sixths) / chroma) + 180) % 180, (255 * chroma) / value, value][channel] || 0;
    };
    spotCheck(result, expected, 1);
  },
  opencvJs: intoMat((cv, source, result) => cv.cvtColor(source, result, cv.COLOR_RGB2HSV)),
};

const onGpu = (name: string, job: Job, cuda?: number): Row => ({
  ...job,
  name,
  processor: 'gpu',
  targets: cuda === undefined ? undefined : { cuda },
  opencvJs: undefined,
});

const onCpu = (name: string, job: Job): Row => ({ ...job, name, processor: 'cpu' });

export const rows: Row[] = [
  onGpu('transpose u8', transposing('u8', GPU_SIZE), 0.075),
  onGpu('transpose f32', transposing('f32', GPU_SIZE), 0.21),
  onGpu('transpose RGB', transposing('u8', rgb(GPU_SIZE))),
  onGpu('transpose u8 1917×1079', transposing('u8', ODD_SIZE)),
  onGpu('fromFrame NV12', decoding(GPU_SIZE), 0.135),
  onGpu('fromFrame NV12 1080p', decoding(FULL_HD)),
  onGpu('toGray RGB', graying(GPU_SIZE)),
  onGpu('flip RGB 8191 wide', mirroring(rgb({ ...GPU_SIZE, width: 8191 }))),
  onCpu('transpose u8', transposing('u8', FULL_HD)),
  onCpu('transpose f32', transposing('f32', FULL_HD)),
  onCpu('transpose RGB', transposing('u8', rgb(FULL_HD))),
  onCpu('transpose u8 1917×1079', transposing('u8', ODD_SIZE)),
  onCpu('fromFrame NV12', decoding(FULL_HD)),
  onCpu('toGray RGB', graying(FULL_HD)),
  onCpu('toHsv RGB', hsv),
  onCpu('flip RGB 1917×1079', mirroring(rgb(ODD_SIZE))),
  onCpu('crop u8', cropping),
  onCpu('pad u8', padding),
  onCpu('applyTable u8', tabulating),
];
