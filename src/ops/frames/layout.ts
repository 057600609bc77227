// Which planes each frame format has, and where they lie when packed back to back.

import { Checks } from '../../image/checks.js';
import type { Shape } from '../../image/image.js';
import { ceilDivide, roundUp } from '../../image/integers.js';

/** A camera frame's pixel format, under its V4L2 name. NV12M is `nv12` with a buffer for each plane. */
export type FrameFormat = 'nv12' | 'nv21' | 'nv12mt' | 'i420' | 'yuyv' | 'bgr' | 'bgra';

const FORMATS: readonly FrameFormat[] = ['nv12', 'nv21', 'nv12mt', 'i420', 'yuyv', 'bgr', 'bgra'];

/** NV12MT's tiles, in bytes and rows. A row of tiles holds whole pairs. */
export const TILE = { width: 64, height: 32 };

/** Options of `frameLayout`. */
export interface FrameLayoutOptions {
  readonly width: number;
  readonly height: number;
  /** Bytes from one row of the first plane to the next; the fewest possible by default. The other planes follow it. */
  readonly stride?: number;
  /** Rounds the height up to a multiple of this, as decoders do. In `nv12mt` each plane is rounded by itself. */
  readonly alignHeight?: number;
}

/** Where a frame's planes lie in one buffer, in bytes. */
export interface FrameLayout {
  readonly planes: { readonly offset: number; readonly stride: number; readonly byteLength: number }[];
  readonly byteLength: number;
}

export interface Frame {
  readonly format: FrameFormat;
  readonly width: number;
  readonly height: number;
}

export function checkFrame(check: Checks, { format, width, height }: Partial<Frame>): Frame {
  const frame = {
    format: check.choice('format', format, FORMATS),
    width: check.length('width', width),
    height: check.length('height', height),
  };
  check.withinLimit(planeShapes(frame)[0]);
  return frame;
}

/** Each plane as an image. At an odd edge, the last chroma sample covers one pixel. */
export function planeShapes({ format, width, height }: Frame): Shape<'u8'>[] {
  const plane = { dtype: 'u8', width, height, channels: 1, batch: 1 } as const;
  const halved = { ...plane, width: ceilDivide(width, 2), height: ceilDivide(height, 2) };
  switch (format) {
    case 'nv12':
    case 'nv21':
    case 'nv12mt':
      return [plane, { ...halved, channels: 2 }];
    case 'i420':
      return [plane, halved, halved];
    case 'yuyv':
      return [{ ...plane, width: roundUp(width, 2), channels: 2 }];
    case 'bgr':
    case 'bgra':
      return [{ ...plane, channels: format === 'bgr' ? 3 : 4 }];
  }
}

function leastStride(format: FrameFormat, { width, channels }: Shape): number {
  return roundUp(width * channels, format === 'nv12mt' ? 2 * TILE.width : 1);
}

export function checkStride(check: Checks, name: string, value: unknown, format: FrameFormat, plane: Shape): number {
  const stride = check.integer(name, value, { min: leastStride(format, plane), max: 2 ** 31 - 1 });
  if (format === 'nv12mt' && stride % (2 * TILE.width) !== 0) {
    throw check.invalid(name, `a multiple of ${2 * TILE.width} in nv12mt`, stride);
  }
  return stride;
}

/** From a plane's first byte to its last. A linear plane may leave out its last row's padding. */
export function bytesNeeded(format: FrameFormat, { width, height, channels }: Shape, stride: number): number {
  return format === 'nv12mt' ? stride * roundUp(height, TILE.height) : stride * (height - 1) + width * channels;
}

export function packedLayout(frame: Frame, firstStride = 0, alignHeight = 1): FrameLayout {
  const { format, height } = frame;
  const aligned = planeShapes({ ...frame, height: roundUp(height, alignHeight) });
  let end = 0;
  const planes = planeShapes(frame).map((plane, index) => {
    const inherited = format === 'i420' && index > 0 ? ceilDivide(firstStride, 2) : firstStride;
    const stride = Math.max(inherited, leastStride(format, plane));
    const rows = format === 'nv12mt' ? roundUp(roundUp(plane.height, alignHeight), TILE.height) : aligned[index].height;
    const offset = end;
    end += stride * rows;
    return { offset, stride, byteLength: stride * rows };
  });
  return { planes, byteLength: end };
}

/** The offset, stride and size of each plane of a frame whose planes lie back to back, and the size of the whole. */
export function frameLayout(format: FrameFormat, size: FrameLayoutOptions): FrameLayout {
  const check = new Checks('frameLayout');
  const { stride, alignHeight, ...options } = check.options(size, ['width', 'height', 'stride', 'alignHeight']);
  const frame = checkFrame(check, { ...options, format });
  if (stride !== undefined) checkStride(check, 'stride', stride, format, planeShapes(frame)[0]);
  return packedLayout(frame, stride, check.integer('alignHeight', alignHeight ?? 1, { min: 1, max: 2 ** 16 }));
}
