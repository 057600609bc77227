import {
  type Given,
  isEmulated,
  type Routine,
  type RoutinePlan,
  routineImage,
  runShapeOf,
  type Traits,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { type BINNING, type Binning, binningOf, type IntegerScale } from './binning.js';
import { type COUNTING, CPU_COPIES, countOnCpu, countOnGpu } from './counting.js';
import { GROUP_SIZE } from './group.js';
import { piecesFor } from './lines.js';
import { nonZero } from './prepare.js';
import { unitLengthOf } from './run-source.js';

/** Options of `histogram`. */
export interface HistogramOptions {
  /** How many equal parts the range has: 256 by default, and at most 2²⁴. */
  readonly bins?: number;
  /** Where the first bin starts. By default an integer dtype's smallest value, or the smallest finite float present. */
  readonly min?: number;
  /** Where the last bin ends, inclusive. By default 1 past an integer dtype's largest value, or the largest finite float. */
  readonly max?: number;
  /** Leaves out the elements where it is 0. It may have any dtype, and its axes of length 1 broadcast. */
  readonly mask?: Image;
}

const MAX_BINS = 2 ** 24;

/** The sizes that a GPU's table may have. A small one lets more groups run at once. */
const GPU_TABLE_WORDS = [1280, 4096, 12288];

const MAX_CPU_TABLE_WORDS = 2 ** 19;

/** Runs in a chunk: the fewest that pay for starting it, and on the CPU the most. */
const CHUNK_RUNS = { gpu: [4 * GROUP_SIZE, Number.POSITIVE_INFINITY], cpu: [2 ** 12, 2 ** 16] };

/** The smallest private table that holds so many words, if the device has one. */
function tableSizeFor(words: number, { schedule, sharedBytes }: Traits): number | undefined {
  if (schedule === 'gpu') return GPU_TABLE_WORDS.find((size) => size >= words && 4 * size <= sharedBytes);
  return words <= MAX_CPU_TABLE_WORDS ? roundUp(words, 16) : undefined;
}

/** The first input is the image, and if `masked` the second is a mask of its shape. */
function planCounting(plan: RoutinePlan, binning: Given<typeof BINNING>, masked: boolean): void {
  const { traits } = plan;
  const isGpu = traits.schedule === 'gpu';
  const [{ width, height, channels, batch }] = plan.inputShapes;
  const [image, mask] = [plan.fused(0), masked ? plan.fused(1) : undefined];
  const { buffer: counts, pitch, width: bins } = plan.outputAsStored();
  const slots = bins * channels;
  // A table has one more bin, for what is not counted. One that is larger than the image gains nothing.
  const tableWords = slots <= width * height * channels ? tableSizeFor(slots + channels, traits) : undefined;

  // Long runs pay only where an element takes a few instructions.
  const run = runShapeOf(image.expression, traits);
  const isSlow = binning.range && isEmulated(binning.range.dtype, traits);
  const units = isSlow ? 1 : Math.min(run.length, tableWords && !run.ofElements ? 16 : 4);
  const imageUnits = (image.rowPixels * height * channels) / unitLengthOf(channels);
  const isDense = image.rowPixels === width && imageUnits % units === 0;
  const runs = ceilDivide(imageUnits, units) + (imageUnits % units === 0 ? 0 : 1);
  const [fewest, most] = CHUNK_RUNS[traits.schedule];
  const evenShare = (runs * batch) / (isGpu ? traits.threads / GROUP_SIZE : piecesFor(traits));
  const chunkRuns = Math.ceil(Math.max(clampNumber(evenShare, fewest, most), tableWords ? (4 * slots) / units : 0));
  const chunksPerImage = ceilDivide(runs, chunkRuns);

  const result = { counts, slots, pitch };
  const counting: Given<typeof COUNTING> = {
    image,
    mask,
    binning,
    units,
    isDense,
    imageUnits,
    chunkRuns,
    chunksPerImage,
    result,
  };
  plan.fill(counts, 0);
  if (isGpu) {
    plan.launch(countOnGpu, tableWords, batch * chunksPerImage, { counting });
    return;
  }
  const tables = tableWords
    ? { counts: plan.temporary(4 * tableWords * CPU_COPIES * traits.threads), wordsEach: tableWords }
    : undefined;
  plan.forEach(
    countOnCpu,
    undefined,
    batch * chunksPerImage,
    { counting, tables },
    4 * Math.min(chunkRuns, runs) * units,
  );
}

const countingByScale: Routine<{ isExhaustive: boolean; masked: boolean }, IntegerScale> = {
  name: 'histogram',
  fusedInputs: [0, 1],
  plan(plan, { isExhaustive, masked }) {
    const { numbers } = plan;
    const scale = {
      low: numbers.get('low'),
      reach: numbers.get('reach'),
      factor: numbers.get('factor'),
      divisor: numbers.get('divisor'),
    };
    planCounting(plan, { bins: plan.shape.width, scale: isExhaustive ? undefined : scale }, masked);
  },
};

/** Its third input is the range. */
const countingByRange: Routine<{ masked: boolean }> = {
  name: 'histogram',
  fusedInputs: [0, 1],
  plan: (plan, { masked }) => planCounting(plan, { bins: plan.shape.width, range: plan.inputAsStored(2) }, masked),
};

export function countBins(image: Image, binning: Binning, mask?: Image): Image<'u32'> {
  const shape = { ...shapeOf(image), dtype: 'u32', width: binning.bins, height: 1 } as const;
  const [masked, fullMask] = [mask !== undefined, mask && nonZero(mask, 255, shapeOf(image))];
  if ('range' in binning) {
    // The second input is fused and the third is stored, so without a mask the range also fills the mask's place.
    const inputs = [image, fullMask ?? binning.range, binning.range];
    return routineImage(countingByRange, { shape, inputs, settings: { masked } });
  }
  const { isExhaustive, scale } = binning;
  const inputs = fullMask ? [image, fullMask] : [image];
  return routineImage(countingByScale, { shape, inputs, settings: { isExhaustive, masked }, numbers: scale });
}

export function defaultEndsOf(dtype: DType): [number, number] {
  return [rangeOf(dtype).min, rangeOf(dtype).max + 1];
}

/**
 * Counts the elements in each of `bins` equal parts of a range, for each channel and image. The result is `bins` wide and 1
 * high. A bin includes its start, and the last one also its end. NaN and elements outside the range are not counted.
 */
export function histogram(image: Image, options?: HistogramOptions): Image<'u32'> {
  const check = new Checks('histogram');
  const { dtype } = check.image('image', image);
  const { bins = 256, min, max, ...rest } = check.options(options, ['bins', 'min', 'max', 'mask']);
  check.integer('bins', bins, { min: 1, max: MAX_BINS });
  const [lowest, highest] = defaultEndsOf(dtype);
  const low = min === undefined ? lowest : check.number('min', min);
  const high = max === undefined ? highest : check.number('max', max);
  if (low >= high)
    throw max === undefined ? check.invalid('min', `below ${high}`, min) : check.invalid('max', `above ${low}`, max);
  const mask = check.companion('mask', rest.mask, 'image', image);
  return countBins(image, binningOf(image, bins, isFloat(dtype) ? [min, max] : [low, high], mask), mask);
}
