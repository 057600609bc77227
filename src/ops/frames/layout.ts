// Which planes each frame format has, and where they lie when packed back to back.

import { Checks } from '../../image/checks.js';
import { bytesOf } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { ceilDivide, roundUp } from '../../image/integers.js';
import {
  type AnyFrameFormat,
  type DeepFrameFormat,
  type FrameFormat,
  isInterleaved,
  PACKINGS,
  type SampleType,
} from './formats.js';

const FORMATS = Object.keys(PACKINGS) as AnyFrameFormat[];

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
  readonly format: AnyFrameFormat;
  readonly width: number;
  readonly height: number;
}

export function checkFrame(check: Checks, { format, width, height }: Partial<Frame>): Frame {
  const frame = {
    format: check.choice('format', format, FORMATS),
    width: check.length('width', width),
    height: check.length('height', height),
  };
  if (PACKINGS[frame.format].kind === 'bayer' && Math.min(frame.width, frame.height) < 2) {
    throw check.invalid(`a ${frame.format} frame`, 'at least 2×2, to hold every colour', `${width}×${height}`);
  }
  check.withinLimit(planeShapes(frame)[0]);
  return frame;
}

/** Each plane as an image. At an odd edge, the last chroma sample covers one pixel. */
export function planeShapes({ format, width, height }: Frame): Shape<SampleType>[] {
  const packing = PACKINGS[format];
  const plane = { dtype: packing.dtype, width, height, channels: 1, batch: 1 };
  if (packing.kind === 'bayer') return [plane];
  if (packing.kind === 'direct') return [{ ...plane, channels: packing.channels }];
  if (isInterleaved(packing)) return [{ ...plane, width: roundUp(width, 2), channels: 2 }];
  const chroma = { ...plane, width: ceilDivide(width, packing.across), height: ceilDivide(height, packing.down) };
  return packing.chroma === 'planes' ? [plane, chroma, chroma] : [plane, { ...chroma, channels: 2 }];
}

function rowBytes({ width, channels, dtype }: Shape): number {
  return width * channels * bytesOf(dtype);
}

/** What a stride must be a multiple of. */
function strideUnit(format: AnyFrameFormat): number {
  return format === 'nv12mt' ? 2 * TILE.width : bytesOf(PACKINGS[format].dtype);
}

function leastStride(format: AnyFrameFormat, plane: Shape): number {
  return roundUp(rowBytes(plane), strideUnit(format));
}

export function checkStride(check: Checks, name: string, value: unknown, format: AnyFrameFormat, plane: Shape): number {
  const stride = check.integer(name, value, { min: leastStride(format, plane), max: 2 ** 31 - 1 });
  const unit = strideUnit(format);
  if (stride % unit !== 0) throw check.invalid(name, `a multiple of ${unit} in ${format}`, stride);
  return stride;
}

/** From a plane's first byte to its last. A linear plane may leave out its last row's padding. */
export function bytesNeeded(format: AnyFrameFormat, plane: Shape, stride: number): number {
  const { height } = plane;
  return format === 'nv12mt' ? stride * roundUp(height, TILE.height) : stride * (height - 1) + rowBytes(plane);
}

export function packedLayout(frame: Frame, firstStride = 0, alignHeight = 1): FrameLayout {
  const { format, height } = frame;
  const aligned = planeShapes({ ...frame, height: roundUp(height, alignHeight) });
  const packing = PACKINGS[format];
  const narrowing = packing.kind === 'yuv' && packing.chroma === 'planes' ? packing.across : 1;
  let end = 0;
  const planes = planeShapes(frame).map((plane, index) => {
    const inherited = index > 0 ? ceilDivide(firstStride, narrowing) : firstStride;
    const stride = Math.max(inherited, leastStride(format, plane));
    const rows = format === 'nv12mt' ? roundUp(roundUp(plane.height, alignHeight), TILE.height) : aligned[index].height;
    const offset = end;
    end += stride * rows;
    return { offset, stride, byteLength: stride * rows };
  });
  return { planes, byteLength: end };
}

/** The offset, stride and size of each plane of a frame whose planes lie back to back, and the size of the whole. */
export function frameLayout(format: FrameFormat | DeepFrameFormat, size: FrameLayoutOptions): FrameLayout {
  const check = new Checks('frameLayout');
  const { stride, alignHeight, ...options } = check.options(size, ['width', 'height', 'stride', 'alignHeight']);
  const frame = checkFrame(check, { ...options, format });
  if (stride !== undefined) checkStride(check, 'stride', stride, format, planeShapes(frame)[0]);
  return packedLayout(frame, stride, check.integer('alignHeight', alignHeight ?? 1, { min: 1, max: 2 ** 16 }));
}
