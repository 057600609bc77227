import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { toGray } from '../color/gray.js';
import { toRgb, toRgba } from '../color/rgb.js';
import { crop } from '../layout/crop.js';
import { pickChannels } from '../layout/pick-channels.js';
import { checkFrame, type FrameFormat } from './layout.js';
import { type FrameBytes, findPlanes, type PlaneLayout } from './sources.js';
import { decodeYuv } from './yuv.js';

/** Options of `fromFrame`. */
export interface FrameOptions {
  readonly format: FrameFormat;
  readonly width: number;
  readonly height: number;
  /** One for each plane, as `VideoFrame.copyTo` and `frameLayout(…).planes` give them. Without it, planes are packed. */
  readonly layout?: readonly PlaneLayout[];
  /** `bt601` by default. High-definition video is mostly `bt709`. */
  readonly matrix?: 'bt601' | 'bt709';
  /** `limited` by default, where luma runs from 16 to 235. */
  readonly range?: 'limited' | 'full';
  /** `rgb` by default. Of a YUV frame, `gray` is the luma plane as stored. */
  readonly to?: 'rgb' | 'rgba' | 'gray';
  /** Skips the copy. Leave the bytes alone until the evaluations that use the image have settled. */
  readonly borrow?: boolean;
}

const CHANNELS = { rgb: 3, rgba: 4, gray: 1 };

/**
 * An image of a camera or video frame, from one buffer or from one for each plane. A layout's offsets count from the
 * start of the buffer that holds the plane. The planes may also be u8 images, such as kept ones.
 */
export function fromFrame(
  data: FrameBytes | readonly FrameBytes[] | readonly Image<'u8'>[],
  description: FrameOptions,
): Image<'u8'> {
  const check = new Checks('fromFrame');
  const options = check.options(description, [
    'format',
    'width',
    'height',
    'layout',
    'matrix',
    'range',
    'to',
    'borrow',
  ]);
  const frame = checkFrame(check, options);
  const { format, width, height } = frame;
  const matrix = check.choice('matrix', options.matrix ?? 'bt601', ['bt601', 'bt709']);
  const range = check.choice('range', options.range ?? 'limited', ['limited', 'full']);
  const to = check.choice('to', options.to ?? 'rgb', ['rgb', 'rgba', 'gray']);
  const shape = { dtype: 'u8', width, height, channels: CHANNELS[to], batch: 1 } as const;
  check.withinLimit(shape);
  const planes = findPlanes(check, frame, data, options.layout, check.boolean('borrow', options.borrow ?? false));

  if (format === 'bgr' || format === 'bgra') {
    return { rgb: toRgb, rgba: toRgba, gray: toGray }[to](planes[0](), { from: 'bgr' });
  }
  if (to === 'gray') {
    const luma = pickChannels(planes[0](), [0]);
    return luma.width === width ? luma : crop(luma, { width });
  }
  const images = planes.map((plane) => plane());
  return decodeYuv(images, format === 'nv12mt' ? 'nv12' : format, { matrix, range }, shape);
}
