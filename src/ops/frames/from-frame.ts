import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { toGray } from '../color/gray.js';
import { toRgb, toRgba } from '../color/rgb.js';
import { crop } from '../layout/crop.js';
import { pickChannels } from '../layout/pick-channels.js';
import { demosaic } from './bayer.js';
import { type AnyFrameFormat, type DeepFrameFormat, type FrameFormat, lumaChannel, PACKINGS } from './formats.js';
import { checkFrame } from './layout.js';
import { type FrameBytes, findPlanes, type PlaneLayout } from './sources.js';
import { decodeYuv } from './yuv.js';

/** Options of `fromFrame`. */
export interface FrameOptions<Format extends FrameFormat | DeepFrameFormat = FrameFormat> {
  readonly format: Format;
  readonly width: number;
  readonly height: number;
  /** One for each plane, as `VideoFrame.copyTo` and `frameLayout(…).planes` give them. Without it, planes are packed. */
  readonly layout?: readonly PlaneLayout[];
  /** `bt601` by default. High-definition video is mostly `bt709`, and HDR `bt2020`. */
  readonly matrix?: 'bt601' | 'bt709' | 'bt2020';
  /** `limited` by default, where luma runs from 16 to 235. */
  readonly range?: 'limited' | 'full';
  /** `rgb` by default, but a grey frame stays `gray`. Of a YUV frame, `gray` is the luma plane as stored. */
  readonly to?: 'rgb' | 'rgba' | 'gray';
  /** Skips the copy. Leave the bytes alone until the evaluations that use the image have settled. */
  readonly borrow?: boolean;
}

const CHANNELS = { rgb: 3, rgba: 4, gray: 1 };

const CONVERSIONS = { rgb: toRgb, rgba: toRgba, gray: toGray };

/**
 * An image of a camera or video frame, from one buffer or from one for each plane. A layout's offsets count from the
 * start of the buffer that holds the plane. The planes may also be images, such as kept ones.
 */
export function fromFrame(
  data: FrameBytes | readonly FrameBytes[] | readonly Image<'u8'>[],
  description: FrameOptions,
): Image<'u8'>;
/** A frame of 16-bit samples, which may also come in a `Uint16Array`. */
export function fromFrame(
  data: FrameBytes | Uint16Array | readonly (FrameBytes | Uint16Array)[] | readonly Image<'u16'>[],
  description: FrameOptions<DeepFrameFormat>,
): Image<'u16'>;
/** A frame whose format is known only at run time. */
export function fromFrame(
  data: FrameBytes | readonly FrameBytes[] | readonly Image<'u8'>[],
  description: FrameOptions<FrameFormat | DeepFrameFormat>,
): Image<'u8' | 'u16'>;
export function fromFrame(data: unknown, description: FrameOptions<AnyFrameFormat>): Image {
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
  const matrix = check.choice('matrix', options.matrix ?? 'bt601', ['bt601', 'bt709', 'bt2020']);
  const range = check.choice('range', options.range ?? 'limited', ['limited', 'full']);
  const packing = PACKINGS[format];
  const isGray = packing.kind === 'direct' && packing.channels === 1;
  const to = check.choice('to', options.to ?? (isGray ? 'gray' : 'rgb'), ['rgb', 'rgba', 'gray']);
  const shape = { dtype: packing.dtype, width, height, channels: CHANNELS[to], batch: 1 };
  check.withinLimit(shape);
  const planes = findPlanes(check, frame, data, options.layout, check.boolean('borrow', options.borrow ?? false));

  if (packing.kind === 'direct') return CONVERSIONS[to](planes[0](), { from: packing.order });
  if (packing.kind === 'bayer') return CONVERSIONS[to](demosaic(planes[0](), packing));
  if (to === 'gray') {
    const luma = pickChannels(planes[0](), [lumaChannel(packing)]);
    return luma.width === width ? luma : crop(luma, { width });
  }
  const images = planes.map((plane) => plane());
  return decodeYuv(images, packing, { matrix, range }, shape);
}
