// --smooth: what one frame leaves on the device for the next.

import { keep } from '../../engine/run/keep.js';
import type { KeptImage } from '../../engine/run/kept.js';
import type { Image } from '../../image/image.js';
import { toGray } from '../../ops/color/gray.js';
import { smoothOverTime } from '../../ops/stereo/smooth.js';

const isAlike = (a: Image, b: Image): boolean => a.width === b.width && a.height === b.height && a.dtype === b.dtype;

export class Smoother {
  #previous: readonly [disparity: KeptImage<'f32'>, left: KeptImage] | undefined;

  /** The result lasts until the next frame's. A frame of another size or dtype starts afresh. */
  async next(disparity: Image<'f32'>, view: Image): Promise<KeptImage<'f32'>> {
    const left = toGray(view);
    const [previous, previousLeft] = this.#previous ?? [];
    const follows = previous && previousLeft && isAlike(left, previousLeft);
    this.#previous = await keep([
      follows ? smoothOverTime(disparity, previous, { left, previousLeft }) : disparity,
      left,
    ]);
    previous?.dispose();
    previousLeft?.dispose();
    return this.#previous[0];
  }
}
