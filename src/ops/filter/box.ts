import { type Routine, routineImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType, isFloat, rangeOf, saturateNumber } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { argument, select, type Value } from '../../kernel/index.js';
import { type Border, type BorderRule, checkBorder } from '../border.js';
import { weightedInterval, wholeTypeFor } from './precision.js';
import { checkBlurSize, checkPerAxis, type PerAxis } from './size.js';
import { type Fold, foldedPlane, passAreas, termsOf } from './sliding.js';
import type { Area, Stencil } from './stencil/plane.js';
import { runStencil } from './stencil/run.js';

/** Options of `boxBlur`. */
export interface BoxOptions {
  /** The box's side, or `[width, height]`; 3 by default. An even box reaches further left and up. */
  readonly size?: PerAxis;
  /** `'mirror'` by default. */
  readonly border?: Border;
}

interface BoxPass {
  readonly area: Area;
  readonly sum: DType;
  /** On the last pass. */
  readonly mean?: { readonly dtype: DType; readonly needsCorrection: boolean };
}

/** Below this, the error of a sum times an f32 reciprocal is too small to cross a half. */
const LARGEST_SAFE_SUM = 2 ** 21;

function meanOf(sum: Value, { dtype, needsCorrection }: Required<BoxPass>['mean']): Value {
  if (isFloat(sum.element)) return sum.div(argument('count', sum.element)).saturateTo(dtype);
  const estimate = sum.to('f32').mul(argument('reciprocal', 'f32'));
  if (!needsCorrection) return estimate.saturateTo(dtype);
  const [near, count] = [estimate.round().to('i32'), argument('count')];
  const excess = sum.to('i32').sub(near.mul(count)).mul(2);
  // An odd estimate gives way at a tie too.
  const isOff = excess.abs().add(near.and(1)).gt(count);
  return select(isOff, near.add(excess.shr(31).or(1)), near).fitTo(dtype);
}

const boxSum: Stencil<BoxPass> = {
  name: 'boxSum',
  build(source, { area, sum, mean }, machine) {
    const fold: Fold = { machine, stored: sum, work: sum, overlaps: false, combine: (a, b) => a.addInRange(b) };
    const finish = (total: Value): Value => (mean ? meanOf(total, mean) : total);
    return foldedPlane(termsOf(source, area, fold), fold, { dtype: mean?.dtype ?? sum, finish });
  },
};

const boxMean: Routine<{ width: number; height: number; rule: BorderRule; fill: number }> = {
  name: 'boxBlur',
  plan(plan, { width, height, rule, fill }) {
    const { dtype } = plan.shape;
    const count = width * height;
    const sumsOf = (terms: number) => weightedInterval(rangeOf(dtype), [terms]);
    const sumType = (terms: number): DType => {
      if (isFloat(dtype)) return dtype;
      const type = bytesOf(dtype) < 4 ? wholeTypeFor(sumsOf(terms)) : 'f64';
      // Unsigned lanes add without a guard against carries.
      return dtype === 'u8' && type === 'i16' ? 'u16' : type;
    };
    const mean = { dtype, needsCorrection: count % 2 === 0 || sumsOf(count).max >= LARGEST_SAFE_SUM };
    const areas = passAreas({ x: -(width >> 1), y: -(height >> 1), width, height });
    const passes = areas.map((area, at) =>
      at < areas.length - 1 ? { area, sum: sumType(height) } : { area, sum: sumType(count), mean },
    );
    const numbers = { count, reciprocal: 1 / count };
    runStencil(plan, { stencil: boxSum, passes, rule, fills: [fill, fill * height], arguments: numbers });
  },
};

/** The mean of each channel over a box. For integers it is exact, and rounded half to even. */
export function boxBlur<T extends DType>(image: Image<T>, options?: BoxOptions): Image<T> {
  const check = new Checks('boxBlur');
  check.image('image', image);
  const { size = 3, border = 'mirror' } = check.options(options, ['size', 'border']);
  const [width, height] = checkPerAxis(check, 'size', size, (name, value) => checkBlurSize(check, name, value));
  const { rule, fill } = checkBorder(check, border);
  const settings = { width, height, rule, fill: saturateNumber(fill, image.dtype) };
  return routineImage(boxMean, { shape: image, inputs: [image], settings });
}
