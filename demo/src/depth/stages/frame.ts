// One moment of a source, on the device.

import { crop, fromSource, type Image, type KeptImages, keep, type StereoLayout, splitStereo, toRgb } from 'foveal';
import { device } from '../../page/device.js';
import type { Source } from '../inputs/source.js';

export type Pair = readonly [Image<'u8'>, Image<'u8'>];

/** An image for each of the source's pictures. */
export type Frame = KeptImages<Image<'u8'>[]>;

export async function keepFrame({ pictures }: Source): Promise<Frame> {
  // Started together, so that two cameras are caught at nearly one time.
  const images = await Promise.all(pictures.map((picture) => fromSource(picture, { device })));
  try {
    return await keep(images.map((image) => toRgb(image)));
  } finally {
    for (const image of images) image.dispose();
  }
}

export function halvesEvenly({ width, height }: Image, layout: StereoLayout): boolean {
  return (layout === 'side-by-side' ? width : height) % 2 === 0;
}

/** A picture that does not halve evenly loses its last column or row. */
export function pairIn([first, second]: Frame, layout: StereoLayout): Pair {
  if (second) return [first, second];
  const length = layout === 'side-by-side' ? 'width' : 'height';
  const even = halvesEvenly(first, layout) ? first : crop(first, { [length]: first[length] - 1 });
  const { left, right } = splitStereo(even, { layout });
  return [left, right];
}
