import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType, isFloat, saturateNumber } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { constant, select } from '../../kernel/index.js';
import { boxBlur } from '../filter/box.js';
import { Correlation, centredTaps } from '../filter/correlate.js';
import { checkOddSize, gaussianTaps } from '../filter/gaussian.js';

/** Options of `adaptiveThreshold`. */
export interface AdaptiveThresholdOptions {
  /** The side of the square that the mean is taken over: odd, and 3 or more. */
  readonly size: number;
  /** How far below the mean the level lies, in the image's units. */
  readonly offset: number;
  /** How the square's pixels are weighed; `'mean'`, equally, by default. */
  readonly method?: 'mean' | 'gaussian';
  /** Swaps 0 and 255, so that dark ink is set. */
  readonly invert?: boolean;
}

/** Holds the difference of any two elements. */
function differenceDType(dtype: DType): DType {
  if (isFloat(dtype)) return dtype;
  return bytesOf(dtype) === 1 ? 'i16' : bytesOf(dtype) === 2 ? 'i32' : 'f64';
}

const aboveMean: PixelFunction<{ invert: boolean }> = {
  name: 'adaptiveThreshold',
  elementwise: true,
  compute({ at, inputs: [image, mean], variant: { invert }, number }) {
    const working = differenceDType(image.dtype);
    const excess = image.at(at).to(working).sub(mean.at(at).to(working));
    const level = number('level', working);
    const isSet = invert ? excess.le(level) : excess.gt(level);
    return select(isFloat(image.dtype) ? isSet.and(excess.isNan().not()) : isSet, constant(255, 'u8'), 0);
  },
};

/** In floats, as OpenCV has it here: `gaussianBlur` would round the taps for u8. */
function gaussianMean(image: Image, size: number): Image {
  const taps = gaussianTaps(size);
  return new Correlation(image.dtype, image.dtype, centredTaps(taps, taps), 'replicate').applyTo(image, image, [0]);
}

/**
 * Gives 255 where an element is above the mean around it less `offset`, and 0 elsewhere, so that uneven light does not
 * matter. Each channel has its own mean, which is rounded to the image's dtype. Edges are replicated.
 */
export function adaptiveThreshold(image: Image, options: AdaptiveThresholdOptions): Image<'u8'> {
  const check = new Checks('adaptiveThreshold');
  const { dtype } = check.image('image', image);
  const given = check.options(options, ['size', 'offset', 'method', 'invert']);
  const size = checkOddSize(check, 'size', check.integer('size', given.size, { min: 3 }));
  const offset = check.number('offset', given.offset);
  const method = check.choice('method', given.method ?? 'mean', ['mean', 'gaussian']);
  const invert = check.boolean('invert', given.invert ?? false);
  const mean = method === 'mean' ? boxBlur(image, { size, border: 'replicate' }) : gaussianMean(image, size);
  return pixelImage(aboveMean, {
    shape: { ...shapeOf(image), dtype: 'u8' },
    inputs: [image, mean],
    variant: { invert },
    numbers: { level: saturateNumber(isFloat(dtype) ? -offset : Math.floor(-offset), differenceDType(dtype)) },
  });
}
