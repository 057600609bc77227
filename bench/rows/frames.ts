// Camera frames other than NV12, from planes on the device.

import { fromFrame, type Image, type Pixels } from 'foveal';
import { elementAt, FULL_HD, GPU_SIZE, noise, type Size, spotCheck } from '../data.js';
import type { Row } from '../row.js';

type Job = Omit<Row, 'name' | 'processor'>;

/** BT.601 in limited range, with every level on the scale of a byte. */
function colorOf(y: number, u: number, v: number, channel: number): number {
  const tint = [1.596 * (v - 128), -0.813 * (v - 128) - 0.392 * (u - 128), 2.017 * (u - 128)][channel];
  return Math.min(Math.max((255 / 219) * Math.max(y - 16, 0) + tint, 0), 255);
}

function uyvy(size: Size): Job {
  return {
    inputs: () => [noise('u8', { ...size, channels: 2 })],
    run: (planes) => fromFrame(planes as Image<'u8'>[], { format: 'uyvy', ...size }),
    check(result: Pixels, [packed]) {
      const at = (x: number, y: number, part = 0): number => elementAt(packed, x, y, part);
      spotCheck(result, (x, y, channel) => colorOf(at(x, y, 1), at(x & ~1, y), at(x | 1, y), channel), 0.75);
    },
    bytes: 5 * size.width * size.height,
    opencvJs(cv, [packed]) {
      const result = new cv.Mat();
      return () => cv.cvtColor(packed, result, cv.COLOR_YUV2RGB_UYVY);
    },
  };
}

function planar(format: 'i422' | 'i444', size: Size): Job {
  const shift = format === 'i422' ? 1 : 0;
  return {
    inputs: () => [0, shift, shift].map((by, at) => noise('u8', { ...size, width: size.width >> by }, at + 1)),
    run: (planes) => fromFrame(planes as Image<'u8'>[], { format, ...size }),
    check(result: Pixels, [luma, u, v]) {
      const expected = (x: number, y: number, channel: number): number =>
        colorOf(elementAt(luma, x, y), elementAt(u, x >> shift, y), elementAt(v, x >> shift, y), channel);
      spotCheck(result, expected, 0.75);
    },
    bytes: (6 - shift) * size.width * size.height,
  };
}

function p010(size: Size): Job {
  const halved = { width: size.width / 2, height: size.height / 2, channels: 2 };
  return {
    inputs: () => [noise('u16', size), noise('u16', halved, 2)],
    run: (planes) => fromFrame(planes as Image<'u16'>[], { format: 'p010', ...size }),
    check(result: Pixels, [luma, chroma]) {
      const expected = (x: number, y: number, channel: number): number => {
        const [u, v] = [0, 1].map((part) => (elementAt(chroma, x >> 1, y >> 1, part) >> 6) / 4);
        return 257 * colorOf((elementAt(luma, x, y) >> 6) / 4, u, v, channel);
      };
      spotCheck(result, expected, 16);
    },
    bytes: 9 * size.width * size.height,
  };
}

function bayer(size: Size): Job {
  const mirrored = (at: number, length: number): number => Math.min(Math.abs(at), 2 * length - 2 - at);
  return {
    inputs: () => [noise('u8', size)],
    run: (planes) => fromFrame(planes as Image<'u8'>[], { format: 'rggb', ...size }),
    check(result: Pixels, [mosaic]) {
      const expected = (x: number, y: number, channel: number): number => {
        if ((x & 1) + (y & 1) === channel) return elementAt(mosaic, x, y);
        const samples = [x - 1, x, x + 1]
          .flatMap((column) => [y - 1, y, y + 1].map((row) => [column, row]))
          .filter(([column, row]) => (column & 1) + (row & 1) === channel)
          .map(([column, row]) => elementAt(mosaic, mirrored(column, size.width), mirrored(row, size.height)));
        return Math.round(samples.reduce((sum, sample) => sum + sample) / samples.length);
      };
      spotCheck(result, expected);
    },
    bytes: 4 * size.width * size.height,
    opencvJs(cv, [mosaic]) {
      const result = new cv.Mat();
      return () => cv.demosaicing(mosaic, result, cv.COLOR_BayerBG2RGB);
    },
  };
}

const JOBS: Record<string, (size: Size) => Job> = {
  UYVY: uyvy,
  I422: (size) => planar('i422', size),
  I444: (size) => planar('i444', size),
  P010: p010,
  Bayer: bayer,
};

export const rows: Row[] = Object.entries(JOBS).flatMap(([format, job]): Row[] => [
  { ...job(GPU_SIZE), name: `fromFrame ${format}`, processor: 'gpu', opencvJs: undefined },
  { ...job(FULL_HD), name: `fromFrame ${format}`, processor: 'cpu' },
]);
