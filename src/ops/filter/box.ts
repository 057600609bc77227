import {
  type Area,
  type Border,
  type BorderRule,
  checkBorder,
  defineStencil,
  mapped,
  param,
  readableAs,
  type StencilPlan,
  stencilImage,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { type Mean, meanFor, meanOf, sumTypeOf } from './box-mean.js';
import { meanFromTable, suitsTable } from './box-table.js';
import { withFill } from './fill.js';
import { checkBlurSize, checkPerAxis, type PerAxis } from './options.js';
import { type Fold, foldedPlane, partsOf, passAreas } from './sliding.js';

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
  readonly mean?: Mean;
}

const boxMean = defineStencil({
  name: 'boxBlur',
  parameters: { count: param.number, reciprocal: param.number },
  plan(
    plan: StencilPlan<{ fill: number }>,
    { width, height, rule }: { width: number; height: number; rule: BorderRule },
  ) {
    const { dtype } = plan.shape;
    const count = width * height;
    const areas = passAreas({ x: -(width >> 1), y: -(height >> 1), width, height });
    const passOf = (area: Area, isLast: boolean): BoxPass =>
      isLast
        ? { area, sum: sumTypeOf(dtype, count), mean: meanFor(dtype, count) }
        : { area, sum: sumTypeOf(dtype, height) };
    const passes = areas.map((area, at) => ({
      pass: passOf(area, at === areas.length - 1),
      fill: plan.numbers.map(({ fill }) => (at === 0 ? fill : fill * height)),
      arguments: { count, reciprocal: 1 / count },
    }));
    return { rule, passes };
  },
  build(source, { area, sum, mean }, machine, parameters) {
    const fold: Fold = { machine, stored: sum, work: sum, overlaps: false, combine: (a, b) => a.addInRange(b) };
    const sums = foldedPlane(partsOf(readableAs(source, sum, machine), area, fold), fold);
    if (!mean) return sums;
    const means = mapped(sums, mean.dtype, (total) =>
      meanOf(total, mean, (name, dtype) => parameters()[name].as(dtype)),
    );
    return { ...means, lanes: Math.max(sums.lanes, 4 / bytesOf(mean.dtype)) };
  },
});

/** The mean of each channel over a box. For integers it is exact, and rounded half to even. */
export function boxBlur<T extends DType>(image: Image<T>, options?: BoxOptions): Image<T> {
  const check = new Checks('boxBlur');
  check.image('image', image);
  const { size = 3, border = 'mirror' } = check.options(options, ['size', 'border']);
  const [width, height] = checkPerAxis(check, 'size', size, (name, value) => checkBlurSize(check, name, value));
  const { rule, fill } = checkBorder(check, border, image);
  if (suitsTable(image, width, height)) return meanFromTable(image, width, height, border);
  return withFill(image, fill, (input, fill) =>
    stencilImage(boxMean, { shape: input, input, settings: { width, height, rule }, numbers: { fill } }),
  );
}
