import { type Border, checkBorder } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { correlate, type Taps } from './correlate.js';
import { checkGrid, checkNumbers } from './options.js';

/** Options of `convolve` and `convolveSeparable`. */
export interface ConvolveOptions<T extends DType = DType> {
  /** What lies outside the image: `'mirror'` by default, or 0 with `expand`. */
  readonly border?: Border;
  /** Gives the full convolution, which is larger than the image by the filter's size less one. */
  readonly expand?: boolean;
  /** Of the result; the image's by default. */
  readonly dtype?: T;
}

interface Grid {
  readonly width: number;
  readonly height: number;
  readonly values: readonly number[];
}

/**
 * Convolves each channel with the outer product of `yTaps` and `xTaps`, which may have any length. The taps are flipped,
 * as in mathematics, and centred at `floor(length / 2)`. The result is rounded and saturated once.
 */
export function convolveSeparable<T extends DType, R extends DType = T>(
  image: Image<T>,
  xTaps: ArrayLike<number>,
  yTaps: ArrayLike<number>,
  options?: ConvolveOptions<R>,
): Image<NoInfer<R>> {
  const check = new Checks('convolveSeparable');
  check.image('image', image);
  const [row, column] = [checkNumbers(check, 'xTaps', xTaps), checkNumbers(check, 'yTaps', yTaps)];
  const grids = [
    { width: 1, height: column.length, values: column },
    { width: row.length, height: 1, values: row },
  ];
  return convolveWith(check, image, grids, options);
}

/**
 * Convolves each channel with a filter of any size, given as rows of equal length. The filter is flipped, as in
 * mathematics, and centred at `floor(length / 2)` on each axis. The result is rounded and saturated once.
 */
export function convolve<T extends DType, R extends DType = T>(
  image: Image<T>,
  rows: readonly ArrayLike<number>[],
  options?: ConvolveOptions<R>,
): Image<NoInfer<R>> {
  const check = new Checks('convolve');
  check.image('image', image);
  const grid = checkGrid(check, 'rows', rows);
  return convolveWith(check, image, [{ width: grid[0].length, height: grid.length, values: grid.flat() }], options);
}

function convolveWith<R extends DType>(
  check: Checks,
  image: Image,
  grids: readonly Grid[],
  options: ConvolveOptions<R> | undefined,
): Image<R> {
  const given = check.options(options, ['border', 'expand', 'dtype']);
  const expand = check.boolean('expand', given.expand ?? false);
  const dtype = check.dtype('dtype', given.dtype ?? image.dtype) as R;
  const firstOffset = (length: number): number => (expand ? 0 : Math.floor(length / 2)) - (length - 1);
  const flipped = ({ width, height, values }: Grid): Taps => ({
    area: { x: firstOffset(width), y: firstOffset(height), width, height },
    weights: values.toReversed(),
  });
  const outside = checkBorder(check, given.border ?? (expand ? 0 : 'mirror'), image);
  const lengthOf = (side: 'width' | 'height'): number =>
    image[side] + (expand ? Math.max(...grids.map((grid) => grid[side])) - 1 : 0);
  const shape = { ...shapeOf(image), dtype, width: lengthOf('width'), height: lengthOf('height') };
  check.withinLimit(shape);
  return correlate(image, shape, grids.map(flipped), outside);
}
