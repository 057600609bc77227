// Summed-area tables.

import {
  type FusedInput,
  isEmulated,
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
  type Element,
  integerOf,
  isNarrow,
  lanePattern,
  select,
  type Value,
} from '../../kernel/index.js';
import { linesAlong, packedLines } from '../reduce/lines.js';
import { fusedSource, type RunSource, readAheadOf, scratchSource } from '../reduce/run-source.js';
import { BAND_STEP, integrateBand, integrateTiles, sumBandColumns, sumTiles } from './integral-kernels.js';
import { SCAN_GROUP_SIZE } from './kernels.js';
import { planScan, scanToScratch } from './passes.js';
import { fullTeamOf, runningTypeOf, sumOf } from './running.js';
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

const GPU_BAND_ROWS = { min: 16, max: 32 };

/** Whether coordinates are above 0. Of regular ones, only the least can be 0, so one scalar test does. */
function isPastFirst(coordinates: Value): Value {
  const pattern = lanePattern(coordinates);
  if (!pattern) return coordinates.gt(0);
  const least = Math.min(...pattern.offsets);
  const isLater = pattern.offsets.map((offset) => Number(offset > least));
  return constant(isLater, 'bool').or(pattern.base.add(least).gt(0));
}

/** The image moved right and down by one pixel, so that inclusive sums of it are the integral. */
const movedAddends: PixelFunction<{ squared: boolean }> = {
  name: 'integralAddends',
  reads: 'moved',
  cost: 4,
  compute({ at, inputs: [image], result, variant }) {
    const moved = image.at(at.move({ x: at.x.sub(1), y: at.y.sub(1) }));
    const addend = select(at.spread(isPastFirst(at.x).and(at.y.gt(0))), moved, 0).to(result.dtype);
    return variant.squared ? addend.mul(addend) : addend;
  },
};

const integrating: Routine = {
  name: 'integral',
  fusedInputs: [0],
  plan(plan) {
    const { shape, inputShapes, traits } = plan;
    const element = runningTypeOf('sum', inputShapes[0].dtype, shape.dtype, traits);
    const isBanded = shape.width >= MIN_BANDED_WIDTH && shape.channels <= MAX_UNROLLED_CHANNELS;
    const schedule = !isBanded ? planTwoScans : traits.schedule === 'gpu' ? planTiles : planBands;
    schedule(plan, plan.fused(0), element);
  },
};

function planTwoScans(plan: RoutinePlan, addends: FusedInput, element: Element): void {
  const along = (axis: 'x' | 'y', values: RunSource) => {
    return { arithmetic: sumOf(element), values, lines: linesAlong(plan.shape, [axis]), exclusive: false };
  };
  const columnSums = scanToScratch(plan, along('y', fusedSource(addends)));
  planScan(plan, along('x', columnSums)).launch({ buffer: plan.outputAsStored().buffer, element: plan.shape.dtype });
}

/** What both passes need, and the way from the first one's column sums to the row above each band. */
function bandsOf(plan: RoutinePlan, addends: FusedInput, element: Element, run: { pixels: number; bandRows: number }) {
  const { height, channels, batch } = plan.shape;
  const { rowPixels } = addends;
  const inImage = ceilDivide(height, run.bandRows);
  const [bandCount, arithmetic] = [batch * inImage, sumOf(element)];
  const columnSums = scratchSource(plan, { element, channels, count: bandCount * rowPixels * channels });
  const planTops = (): PlanBuffer => {
    const [down, across] = [
      packedLines(batch, inImage, rowPixels * channels),
      packedLines(bandCount, rowPixels, channels),
    ];
    const values = scanToScratch(plan, { arithmetic, values: columnSums, lines: down, exclusive: true });
    return scanToScratch(plan, { arithmetic, values, lines: across, exclusive: false }).buffer;
  };
  return { bands: { addends, element, ...run, byBands: inImage }, bandCount, columnSums: columnSums.buffer, planTops };
}

function planTiles(plan: RoutinePlan, addends: FusedInput, element: Element): void {
  const { traits, shape } = plan;
  const [teamSize, pixels] = [fullTeamOf(traits), 128 / bitsOf(element)];
  const [rows, tiles] = [shape.height * shape.batch, ceilDivide(addends.rowPixels, teamSize * pixels)];
  const filling = clampNumber((2 * rows * tiles * teamSize) / traits.threads, GPU_BAND_ROWS.min, GPU_BAND_ROWS.max);
  const bandRows = roundUp(Math.min(filling, shape.height), BAND_STEP);
  const { bands, bandCount, columnSums, planTops } = bandsOf(plan, addends, element, { pixels, bandRows });

  const isHeavy = shape.channels > 1 || isEmulated(element, traits);
  const variant = { teamSize, readAhead: readAheadOf(addends.expression, isHeavy ? 1 : BAND_STEP) };
  const tiled = { bands, tileCount: bandCount * tiles, byTiles: tiles };
  const groups = ceilDivide(tiled.tileCount * teamSize, SCAN_GROUP_SIZE);
  const rowSums = scratchSource(plan, { element, channels: shape.channels, count: rows * tiles * shape.channels });
  // The first pass only reads, so its threads take whole vectors of a narrow image, and a tile needs fewer of them.
  const widening = isHeavy ? 1 : Math.max(1, bitsOf(element) / bitsOf(plan.inputShapes[0].dtype));
  const summing = { ...tiled, bands: { ...bands, pixels: pixels * widening }, columnSums, rowSums: rowSums.buffer };
  plan.launch(sumTiles, { ...variant, teamSize: teamSize / widening }, ceilDivide(groups, widening), summing);

  const lines = packedLines(rows, tiles, shape.channels);
  const lefts = scanToScratch(plan, { arithmetic: sumOf(element), values: rowSums, lines, exclusive: true }).buffer;
  plan.launch(integrateTiles, variant, groups, { ...tiled, lefts, tops: planTops(), target: plan.outputAsStored() });
}

function planBands(plan: RoutinePlan, addends: FusedInput, element: Element): void {
  const { traits, shape } = plan;
  const bandsInImage = traits.threads > 1 ? ceilDivide(2 * traits.threads, shape.batch) : 1;
  const [pixels, bandRows] = [shape.channels === 1 ? 16 : 4, roundUp(shape.height / bandsInImage, BAND_STEP)];
  const { bands, bandCount, columnSums, planTops } = bandsOf(plan, addends, element, { pixels, bandRows });
  const cost = 4 * bandRows * addends.rowPixels * shape.channels;
  plan.forEach(sumBandColumns, undefined, bandCount, { bands, columnSums }, cost);
  const tops = bandCount > shape.batch ? planTops() : columnSums;
  plan.forEach(integrateBand, undefined, bandCount, { bands, tops, target: plan.outputAsStored() }, cost);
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
  const addends = pixelImage(movedAddends, {
    shape: { ...shape, dtype: check.boolean('squared', squared) ? squareDTypeOf(image.dtype, dtype) : image.dtype },
    inputs: [image],
    variant: { squared },
  });
  return routineImage(integrating, { shape, inputs: [addends] });
}
