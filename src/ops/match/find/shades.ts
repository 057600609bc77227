// Comparing a grey template with windows of any brightness and contrast, including their negatives.

import { type PixelFunction, pixelImage, tableImage } from '../../../engine/index.js';
import { newArray } from '../../../image/dtype.js';
import { elementCount, type Image, shapeOf } from '../../../image/image.js';
import type { Point } from '../../../image/point.js';
import { crop } from '../../layout/crop.js';
import { scoreMap } from '../match-template.js';

export interface Shades {
  readonly colors: Image;
  readonly mask?: Image<'u8'>;
  /** Of the selected pixels. */
  readonly count: number;
  readonly mean: number;
  readonly variance: number;
}

const distance: PixelFunction = {
  name: 'findShapeError',
  compute: ({ at, inputs: [correlation] }) => correlation.at(at).abs().mul(-2).add(2),
};

/** For each window: its mean squared difference from the template, when both have a variance of 1. */
export function shapeErrors(image: Image, { colors, mask }: Shades): Image {
  const correlations = scoreMap(image, colors, mask, { method: 'ccoeffNormed' });
  return pixelImage(distance, { shape: correlations, inputs: [correlations] });
}

const reshaded: PixelFunction = {
  name: 'findShades',
  compute({ at, inputs, result: { dtype }, number }) {
    const [value, sum, products] = inputs.map((input) => input.at(at).to(dtype));
    const [count, mean, variance] = ['count', 'mean', 'variance'].map((name) => number(name, dtype));
    return value.sub(sum.div(count)).mul(variance.mul(count).div(products)).add(mean);
  },
};

/** Gives each patch the template's brightness and contrast, as measured where the template lies, at `corner`. */
export function inShadesOf({ colors, mask, ...numbers }: Shades, patches: Image, corner: Point): Image {
  const windows = crop(patches, { ...corner, width: colors.width, height: colors.height });
  const ones = tableImage(shapeOf(colors), newArray(colors.dtype, elementCount(colors)).fill(1));
  const sums = scoreMap(windows, ones, mask, { method: 'ccorr' });
  const products = scoreMap(windows, colors, mask, { method: 'ccoeff' });
  const shape = { ...shapeOf(patches), dtype: sums.dtype };
  return pixelImage(reshaded, { shape, inputs: [patches, sums, products], numbers });
}
