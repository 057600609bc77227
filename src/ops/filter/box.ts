import { type Border, checkBorder, type Outside, type Routine, routineImage } from '../../engine/index.js';
import { type Area, mapped, readableAs, type Stencil } from '../../engine/stencil/plane.js';
import { runStencil } from '../../engine/stencil/run.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { argument } from '../../kernel/index.js';
import { type Mean, meanFor, meanOf, sumTypeOf } from './box-mean.js';
import { meanFromTable, suitsTable } from './box-table.js';
import { checkBlurSize, checkPerAxis, type PerAxis } from './options.js';
import { type Fold, foldedPlane, passAreas, termsOf } from './sliding.js';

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

const boxSum: Stencil<BoxPass> = {
  name: 'boxSum',
  build(source, { area, sum, mean }, machine) {
    const fold: Fold = { machine, stored: sum, work: sum, overlaps: false, combine: (a, b) => a.addInRange(b) };
    const sums = foldedPlane(termsOf(readableAs(source, sum, machine), area, fold), fold);
    if (!mean) return sums;
    const wholeWords = Math.max(sums.lanes, 4 / bytesOf(mean.dtype));
    return { ...mapped(sums, mean.dtype, (total) => meanOf(total, mean, argument)), lanes: wholeWords };
  },
};

const boxMean: Routine<{ width: number; height: number } & Outside> = {
  name: 'boxBlur',
  plan(plan, { width, height, rule, fill }) {
    const { dtype } = plan.shape;
    const count = width * height;
    const mean = meanFor(dtype, count);
    const areas = passAreas({ x: -(width >> 1), y: -(height >> 1), width, height });
    const passes = areas.map((area, at) =>
      at < areas.length - 1 ? { area, sum: sumTypeOf(dtype, height) } : { area, sum: sumTypeOf(dtype, count), mean },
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
  const settings = { width, height, ...checkBorder(check, border, image.dtype) };
  if (suitsTable(image, width, height)) return meanFromTable(image, width, height, border);
  return routineImage(boxMean, { shape: image, inputs: [image], settings });
}
