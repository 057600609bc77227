import { type Border, checkBorder } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { isComplexAsked } from '../arithmetic/complex.js';
import { convolveComplex, type GridCheck } from './convolve-complex.js';
import { convolveReal } from './correlate.js';
import { checkGrid, checkNumbers } from './options.js';

/** A weight of a filter. With the option `complex`, it may be `[real, imaginary]`. */
export type Tap = number | readonly number[];

/** Options of `convolve` and `convolveSeparable`. */
export interface ConvolveOptions<T extends DType = DType> {
  /** Takes taps as `[real, imaginary]`. The image is complex, or real with one channel, and the result complex. */
  readonly complex?: boolean;
  /** What lies outside the image: `'mirror'` by default, or 0 with `expand`. */
  readonly border?: Border;
  /** Gives the full convolution, which is larger than the image by the filter's size less one. */
  readonly expand?: boolean;
  /** Of the result; the image's by default. */
  readonly dtype?: T;
}

/**
 * Convolves each channel with the outer product of `yTaps` and `xTaps`, which may have any length. The taps are flipped,
 * as in mathematics, and centred at `floor(length / 2)`. The result is rounded and saturated once.
 */
export function convolveSeparable<T extends DType, R extends DType = T>(
  image: Image<T>,
  xTaps: ArrayLike<Tap>,
  yTaps: ArrayLike<Tap>,
  options?: ConvolveOptions<R>,
): Image<NoInfer<R>> {
  const check = new Checks('convolveSeparable');
  check.image('image', image);
  return convolveWith(check, image, options, (partsOf) => {
    const [row, column] = [checkNumbers(check, 'xTaps', partsOf(xTaps)), checkNumbers(check, 'yTaps', partsOf(yTaps))];
    return [
      { width: 1, height: column.length, values: column },
      { width: row.length, height: 1, values: row },
    ];
  });
}

/**
 * Convolves each channel with a filter of any size, given as rows of equal length. The filter is flipped, as in
 * mathematics, and centred at `floor(length / 2)` on each axis. The result is rounded and saturated once.
 */
export function convolve<T extends DType, R extends DType = T>(
  image: Image<T>,
  rows: readonly ArrayLike<Tap>[],
  options?: ConvolveOptions<R>,
): Image<NoInfer<R>> {
  const check = new Checks('convolve');
  check.image('image', image);
  return convolveWith(check, image, options, (partsOf) => {
    const grid = checkGrid(check, 'rows', Array.isArray(rows) ? rows.map(partsOf) : rows);
    return [{ width: grid[0].length, height: grid.length, values: grid.flat() }];
  });
}

function convolveWith<R extends DType>(
  check: Checks,
  image: Image,
  options: ConvolveOptions<R> | undefined,
  checkGrids: GridCheck,
): Image<R> {
  const given = check.options(options, ['border', 'expand', 'dtype', 'complex']);
  const expand = check.boolean('expand', given.expand ?? false);
  const border = given.border ?? (expand ? 0 : 'mirror');
  if (isComplexAsked(check, given)) {
    return convolveComplex(check, image, checkGrids, { expand, border, dtype: given.dtype });
  }
  const grids = checkGrids((taps) => taps);
  const dtype = check.dtype('dtype', given.dtype ?? image.dtype) as R;
  return convolveReal(check, image, grids, { expand, outside: checkBorder(check, border, image), dtype });
}
