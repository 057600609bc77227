import { type Border, type BorderRule, checkBorder } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { remembering } from '../../image/remember.js';
import { Correlation, centredTaps } from './correlate.js';

/** Options of `sobel`. */
export interface SobelOptions<T extends DType = DType> {
  /** The direction of the derivative. */
  readonly axis: 'x' | 'y';
  /** 3 by default. */
  readonly size?: 3 | 5 | 7;
  /** `'mirror'` by default. */
  readonly border?: Border;
  readonly dtype?: T;
}

const GRADIENT_DTYPES = {
  u8: 'i16',
  i8: 'i16',
  u16: 'i32',
  i16: 'i32',
  u32: 'f64',
  i32: 'f64',
  f32: 'f32',
  f64: 'f64',
} as const;

/** The default dtype of `sobel`: a signed one that holds any 3×3 or 5×5 gradient. */
export type GradientDType<T extends DType> = (typeof GRADIENT_DTYPES)[T];

const TAPS = {
  3: { slope: [-1, 0, 1], smooth: [1, 2, 1] },
  5: { slope: [-1, -2, 0, 2, 1], smooth: [1, 4, 6, 4, 1] },
  7: { slope: [-1, -4, -5, 0, 5, 4, 1], smooth: [1, 6, 15, 20, 15, 6, 1] },
};

/** The first derivative of each channel, unscaled as in OpenCV: positive where values rise to the right, or downward. */
export function sobel<T extends DType, R extends DType = GradientDType<T>>(
  image: Image<T>,
  options: SobelOptions<R>,
): Image<NoInfer<R>> {
  const check = new Checks('sobel');
  check.image('image', image);
  const given = check.options(options, ['axis', 'size', 'border', 'dtype']);
  const axis = check.choice('axis', given.axis, ['x', 'y']);
  const size = check.choice('size', given.size ?? 3, [3, 5, 7]);
  const dtype = check.dtype('dtype', given.dtype ?? GRADIENT_DTYPES[image.dtype]) as R;
  const { rule, fill } = checkBorder(check, given.border ?? 'mirror', image);
  const shape = { ...shapeOf(image), dtype };
  check.withinLimit(shape);
  return sobelFilter(image.dtype, dtype, rule, axis, size).applyTo(image, shape, fill);
}

const sobelFilter = /* @__PURE__ */ remembering(
  (source: DType, result: DType, rule: BorderRule, axis: 'x' | 'y', size: keyof typeof TAPS): Correlation => {
    const { slope, smooth } = TAPS[size];
    return new Correlation(
      source,
      result,
      axis === 'x' ? centredTaps(slope, smooth) : centredTaps(smooth, slope),
      rule,
    );
  },
);
