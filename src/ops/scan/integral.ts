// Summed-area tables.

import {
  type FusedInput,
  MAX_UNROLLED_CHANNELS,
  type PixelFunction,
  type PlanBuffer,
  pixelImage,
  type Routine,
  type RoutinePlan,
  routineImage,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import {
  bitsOf,
  constant,
  divisorArgument,
  integerOf,
  isNarrow,
  lanePattern,
  select,
  type Value,
} from '../../kernel/index.js';
import { linesAlong, packedLines } from '../reduce/lines.js';
import { type BoundSource, fusedSource, readAheadOf, scratchSource } from '../reduce/runs.js';
import { BAND_STEP, integrateBand, integrateTiles, sumBandColumns } from './integral-kernels.js';
import { SCAN_GROUP_SIZE } from './kernels.js';
import { planScan, scanToScratch } from './passes.js';
import { type Arithmetic, fullTeamOf, runningTypeOf } from './running.js';
import { totalDTypesOf } from './scan.js';

/** Options of `integral`. */
export interface IntegralOptions<Result extends DType = DType> {
  /** Adds the squares of the elements. */
  readonly squared?: boolean;
  /** f64 by default, or f32. For an integer image, u32 and i32 are faster, and wrap. */
  readonly dtype?: Result;
}

/** Narrower images would leave most of a tile idle, and take two scans instead. */
const MIN_BANDED_WIDTH = 64;

const GPU_BAND_ROWS = { min: 16, max: 128 };

/** Whether coordinates are above 0. Of regular ones, only the least can be 0, so one scalar test does. */
function isPastFirst(coordinates: Value): Value {
  const pattern = lanePattern(coordinates);
  if (!pattern) return coordinates.gt(0);
  const least = Math.min(...pattern.offsets);
  const isLater = pattern.offsets.map((offset) => Number(offset > least));
  return constant(isLater, 'bool').or(pattern.base.add(least).gt(0));
}

/** The image moved right and down by one pixel, so that inclusive sums of it are the integral. */
const movedTerms: PixelFunction<{ squared: boolean }> = {
  name: 'integralTerms',
  reads: 'moved',
  cost: 4,
  compute({ at, inputs: [image], result, variant }) {
    const moved = image.at(at.move({ x: at.x.sub(1), y: at.y.sub(1) }));
    const term = select(at.spread(isPastFirst(at.x).and(at.y.gt(0))), moved, 0).to(result.dtype);
    return variant.squared ? term.mul(term) : term;
  },
};

const integrating: Routine = {
  name: 'integral',
  fusedInputs: [0],
  plan(plan) {
    const { shape, inputShapes, traits } = plan;
    const element = runningTypeOf('sum', inputShapes[0].dtype, shape.dtype, traits);
    const arithmetic = { operator: 'sum', element, identity: 0 } as const;
    const isBanded = shape.width >= MIN_BANDED_WIDTH && shape.channels <= MAX_UNROLLED_CHANNELS;
    const schedule = !isBanded ? planTwoScans : traits.schedule === 'gpu' ? planTiles : planBands;
    schedule(plan, plan.fused(0), arithmetic);
  },
};

function planTwoScans(plan: RoutinePlan, terms: FusedInput, arithmetic: Arithmetic): void {
  const along = (axis: 'x' | 'y', values: BoundSource) => {
    return { arithmetic, values, lines: linesAlong(plan.shape, [axis]), exclusive: false };
  };
  const columnSums = scanToScratch(plan, 'values', along('y', fusedSource(terms)));
  planScan(plan, along('x', columnSums)).launch(plan.outputAsStored().buffer, plan.shape.dtype);
}

/** What both passes need, and the way from the first one's column sums to the row above each band. */
function bandsOf(plan: RoutinePlan, terms: FusedInput, arithmetic: Arithmetic, bandRows: number) {
  const { height, channels, batch } = plan.shape;
  const { rowPixels } = terms;
  const bands = ceilDivide(height, bandRows);
  const size = { element: arithmetic.element, channels, count: batch * bands * rowPixels * channels };
  const columnSums = scratchSource(plan, 'values', size);
  const planTops = (): PlanBuffer => {
    const down = { values: columnSums, lines: packedLines(batch, bands, rowPixels * channels), exclusive: true };
    const values = scanToScratch(plan, 'values', { arithmetic, ...down });
    const lines = packedLines(batch * bands, rowPixels, channels);
    return scanToScratch(plan, 'tops', { arithmetic, values, lines, exclusive: false }).buffer;
  };
  const args = { ...terms.arguments, rowPixels, height, bandRows, byBands: divisorArgument(bands) };
  return { bandCount: batch * bands, args, columnSums: columnSums.buffer, planTops };
}

function planTiles(plan: RoutinePlan, terms: FusedInput, arithmetic: Arithmetic): void {
  const { traits, shape } = plan;
  const { element } = arithmetic;
  const [teamSize, pixels] = [fullTeamOf(traits), 128 / bitsOf(element)];
  const [rows, tiles] = [shape.height * shape.batch, ceilDivide(terms.rowPixels, teamSize * pixels)];
  const filling = clampNumber((2 * rows * tiles * teamSize) / traits.threads, GPU_BAND_ROWS.min, GPU_BAND_ROWS.max);
  const bands = bandsOf(plan, terms, arithmetic, roundUp(Math.min(filling, shape.height), BAND_STEP));

  const isHeavy = shape.channels > 1 || (traits.emulatesF64 && bitsOf(element) === 64);
  const readAhead = readAheadOf(fusedSource(terms).source, isHeavy ? 1 : BAND_STEP);
  const variant = { terms: terms.expression, arithmetic, pixels, teamSize, readAhead };
  const pieces = bands.bandCount * tiles;
  const groups = ceilDivide(pieces * teamSize, SCAN_GROUP_SIZE);
  const args = { ...bands.args, pieces, tiles, byTiles: divisorArgument(tiles) };
  const values = scratchSource(plan, 'values', {
    element,
    channels: shape.channels,
    count: rows * tiles * shape.channels,
  });
  plan.launch(integrateTiles, variant, groups, { ...args, columnSums: bands.columnSums, rowSums: values.buffer });

  const lines = packedLines(rows, tiles, shape.channels);
  const lefts = scanToScratch(plan, 'lefts', { arithmetic, values, lines, exclusive: true }).buffer;
  const buffers = { lefts, tops: bands.planTops(), target: plan.outputAsStored().buffer };
  plan.launch(integrateTiles, { ...variant, target: shape.dtype }, groups, { ...args, ...buffers });
}

function planBands(plan: RoutinePlan, terms: FusedInput, arithmetic: Arithmetic): void {
  const { traits, shape } = plan;
  const bandsInImage = traits.threads > 1 ? ceilDivide(2 * traits.threads, shape.batch) : 1;
  const bandRows = roundUp(shape.height / bandsInImage, BAND_STEP);
  const { bandCount, args, columnSums, planTops } = bandsOf(plan, terms, arithmetic, bandRows);
  const variant = { terms: terms.expression, arithmetic, pixels: shape.channels === 1 ? 16 : 4 };
  const cost = 4 * bandRows * terms.rowPixels * shape.channels;
  plan.forEach(sumBandColumns, variant, bandCount, { ...args, columnSums }, cost);
  const buffers = { tops: bandCount > shape.batch ? planTops() : columnSums, target: plan.outputAsStored().buffer };
  plan.forEach(integrateBand, { ...variant, target: shape.dtype }, bandCount, { ...args, ...buffers }, cost);
}

/** The narrowest dtype that holds the squares as exactly as the result can. */
function squareDTypeOf(source: DType, result: DType): DType {
  if (isNarrow(source)) return integerOf(2 * bitsOf(source), false) as DType;
  return !isFloat(result) || source === 'f32' ? result : 'f64';
}

/**
 * The summed-area table, one row and column larger than the image: element (x, y) is the sum of all the elements above and
 * to the left of it, for each channel. Integers are added exactly, and rounded once.
 */
export function integral<Result extends 'u32' | 'i32' | 'f32' | 'f64' = 'f64'>(
  image: Image,
  options?: IntegralOptions<Result>,
): Image<NoInfer<Result>> {
  const check = new Checks('integral');
  check.image('image', image);
  const { squared = false, dtype: wanted = 'f64' } = check.options(options, ['squared', 'dtype']);
  const dtype = check.choice('dtype', wanted, totalDTypesOf(image.dtype)) as Result;
  const shape = { ...shapeOf(image), width: image.width + 1, height: image.height + 1, dtype };
  check.withinLimit(shape);
  const terms = pixelImage(movedTerms, {
    shape: { ...shape, dtype: check.boolean('squared', squared) ? squareDTypeOf(image.dtype, dtype) : image.dtype },
    inputs: [image],
    variant: { squared },
  });
  return routineImage(integrating, { shape, inputs: [terms] });
}
