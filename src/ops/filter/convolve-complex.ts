// Convolution with complex taps, as one with their real parts plus i times one with their imaginary parts.

import { type Border, checkBorder, type PixelFunction, pixelImage } from '../../engine/index.js';
import type { Checks } from '../../image/checks.js';
import { type DType, FLOAT_DTYPES } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { checkComplex } from '../arithmetic/complex.js';
import { floatDType } from '../arithmetic/dtypes.js';
import { convolveReal, type Grid } from './correlate.js';

/** Checks a call's lists of taps, each as `partsOf` gives it. */
export type GridCheck = (partsOf: (taps: unknown) => unknown) => Grid[];

/** The grids of the real parts, and those of the imaginary parts. */
function checkComplexGrids(check: Checks, checkGrids: GridCheck): Grid[][] {
  let hasPair = false;
  const partOf = (tap: unknown, part: number): unknown => {
    if (typeof tap === 'number') return part === 0 ? tap : 0;
    if (!Array.isArray(tap) || tap.length !== 2) throw check.invalid('a tap', 'a number or [real, imaginary]', tap);
    hasPair = true;
    return tap[part];
  };
  const isList = (taps: unknown): taps is ArrayLike<unknown> => Array.isArray(taps) || ArrayBuffer.isView(taps);
  const grids = [0, 1].map((part) =>
    checkGrids((taps) => (isList(taps) ? Array.from(taps, (tap) => partOf(tap, part)) : taps)),
  );
  if (hasPair) return grids;
  // A flat list could be real taps, or parts side by side.
  const advice = 'write each complex tap as [real, imaginary], or leave out complex for real taps';
  throw check.error('INVALID_ARGUMENT', `no tap is a pair: ${advice}`);
}

/** `a + i · b`, for images that are both real or both complex. */
const joining: PixelFunction = {
  name: 'convolve',
  compute({ at, inputs, result }) {
    const [a, b] = inputs.map((image) => image.pixel(at));
    return at.pick(a.length === 1 ? [a[0], b[0]] : [a[0].sub(b[1]), a[1].add(b[0])]).to(result.dtype);
  },
};

const total = ({ values }: Grid): number => values.reduce((sum, value) => sum + value);

export function convolveComplex<R extends DType>(
  check: Checks,
  image: Image,
  checkGrids: GridCheck,
  { expand, border, dtype: asked }: { readonly expand: boolean; readonly border: Border; readonly dtype?: R },
): Image<R> {
  if (image.channels > 1) checkComplex(check, 'image', image);
  const [real, imaginary] = checkComplexGrids(check, checkGrids);
  const dtype = check.choice('dtype', asked ?? floatDType([image.dtype]), FLOAT_DTYPES);
  const working = floatDType([image.dtype, dtype]);
  const isRealFill = typeof border === 'number' && image.channels === 2;
  let [result, outside] = [image, checkBorder(check, isRealFill ? [border, 0] : border, image)];
  for (const [pass, grid] of real.entries()) {
    const grids = [grid, imaginary[pass]];
    const inputs = grids.map((part) => convolveReal(check, result, [part], { expand, outside, dtype: working }));
    const [a, b = result.channels === 1 ? 0 : a] = outside.fill;
    const shape = { ...shapeOf(inputs[0]), channels: 2, dtype: pass === real.length - 1 ? dtype : working };
    result = pixelImage(joining, { shape, inputs });
    // The next pass meets what this one made of the fill.
    const [c, d] = grids.map(total);
    if (outside.rule === 'fill') outside = checkBorder(check, [a * c - b * d, a * d + b * c], result);
  }
  return result as Image<R>;
}
