// Comparing a grey template with windows of any brightness and contrast, including their negatives.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import type { Image } from '../../../image/image.js';
import type { Point } from '../../../image/point.js';
import { convert, divide, multiply } from '../../arithmetic/products.js';
import { add, subtract } from '../../arithmetic/sums.js';
import { crop } from '../../layout/crop.js';
import { mean } from '../../reduce/mean.js';
import { scoreMap } from '../match-template.js';

export interface Shades {
  readonly colors: Image;
  readonly mask?: Image<'u8'>;
  /** Of the selected pixels. */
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

/** Gives each patch the template's brightness and contrast, as measured where the template lies, at `corner`. */
export function inShadesOf(template: Shades, patches: Image, corner: Point): Image {
  const { colors, mask, variance } = template;
  const dtype = patches.dtype === 'f64' ? 'f64' : 'f32';
  const [values, expected] = [patches, colors].map((image) => convert(image, dtype));
  const windowOf = (image: Image): Image => crop(image, { ...corner, width: colors.width, height: colors.height });
  const centred = subtract(values, mean(windowOf(values), { mask }));
  const covariances = mean(multiply(windowOf(centred), subtract(expected, template.mean)), { mask });
  return add(divide(multiply(centred, variance), covariances), template.mean);
}
