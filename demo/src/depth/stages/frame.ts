// One moment of a source, on the device.

import { crop, type Image, type KeptImage, type StereoLayout, splitStereo } from 'foveal';
import { keepRgb } from '../../page/pictures.js';
import type { Source } from '../inputs/source.js';

export type Pair = readonly [Image<'u8'>, Image<'u8'>];

export interface Frame extends Disposable {
  readonly images: readonly Image<'u8'>[];
}

export async function keepFrame({ pictures }: Pick<Source, 'pictures'>): Promise<Frame> {
  // Started together, so that two cameras are caught at nearly one time.
  const images: KeptImage<'u8'>[] = await Promise.all(pictures.map(keepRgb));
  return {
    images,
    [Symbol.dispose]() {
      for (const image of images) image.dispose();
    },
  };
}

export function halvesEvenly({ width, height }: Image, layout: StereoLayout): boolean {
  return (layout === 'side-by-side' ? width : height) % 2 === 0;
}

/** A picture that does not halve evenly loses its last column or row. */
export function pairIn({ images: [first, second] }: Frame, layout: StereoLayout): Pair {
  if (second) return [first, second];
  const length = layout === 'side-by-side' ? 'width' : 'height';
  const even = halvesEvenly(first, layout) ? first : crop(first, { [length]: first[length] - 1 });
  const { left, right } = splitStereo(even, { layout });
  return [left, right];
}
