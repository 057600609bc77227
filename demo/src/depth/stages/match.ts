// From views to maps on the host, where they outlast the device and can be read under the pointer.

import { type DType, fromPixels, type Image, type Pixels, read, type StereoCamera, smoothOverTime } from 'foveal';
import { type Timing, timed, timedWarm } from '../../page/timing.js';
import { type MatchOptions, QUALITIES, type QualityName } from './qualities.js';
import type { Views } from './views.js';

export interface Maps {
  readonly left: Pixels<'u8'>;
  readonly disparity: Pixels<'f32'>;
  readonly confidence: Pixels<'f32'>;
  readonly camera?: StereoCamera;
  readonly timing: Timing;
}

export interface Matching {
  readonly quality: QualityName;
  readonly options: MatchOptions;
  /** A film's frames are timed as they come. */
  readonly isLive: boolean;
  /** The frame before, to steady this one by. */
  readonly previous?: Maps;
}

export function imageOf<T extends DType>({ data, width, height, channels }: Pixels<T>): Image<T> {
  return fromPixels(data, { width, height, channels, borrow: true }) as Image as Image<T>;
}

export async function matchViews(views: Views, { quality, options, isLive, previous }: Matching): Promise<Maps> {
  const { left, camera } = views;
  const maps = await QUALITIES[quality].match(views, options);
  const steadied = previous
    ? smoothOverTime(maps.disparity, imageOf(previous.disparity), { left, previousLeft: imageOf(previous.left) })
    : maps.disparity;
  const [[disparity, confidence], timing] = await (isLive ? timed : timedWarm)(() => read([steadied, maps.confidence]));
  return { left: await read(left), disparity, confidence, camera, timing };
}
