import {
  type Numbers,
  type PixelFunction,
  pixelImage,
  type Routine,
  routineImage,
  runShapeOf,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { AXES, type Image, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { constant, divisorArgument, min as lesser, select, type Value } from '../../kernel/index.js';
import { type Binning, integerBinning } from './binning.js';
import { CPU_COPIES, countOnCpu, countOnGpu } from './counting.js';
import { GROUP_SIZE } from './group.js';
import { piecesFor } from './lines.js';
import { reduce } from './reductions.js';
import { cellLengthOf } from './runs.js';
import { checkCompanion, nonZero } from './terms.js';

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

/** Its inputs are the image, a mask of its shape if `masked`, and for floats the range. */
const counting: Routine<{ binning: Binning; numbers: Numbers; masked: boolean }> = {
  name: 'histogram',
  fusedInputs: [0, 1],
  plan(plan, { binning, numbers, masked }) {
    const { traits } = plan;
    const [{ width, height, channels, batch }] = plan.inputShapes;
    const [image, mask] = [plan.fused(0), masked ? plan.fused(1) : undefined];
    const { buffer: target, pitch, width: bins } = plan.outputAsStored();
    // A table has one more bin, for what is not counted.
    const slots = bins * channels;
    const isGpu = traits.schedule === 'gpu';
    const sizes = isGpu ? GPU_TABLE_WORDS.filter((words) => 4 * words <= traits.sharedBytes) : [MAX_CPU_TABLE_WORDS];
    const tableWords = sizes.find((words) => words >= slots + channels) ?? 0;
    const hasTable = tableWords > 0 && slots <= width * height * channels;

    // Long runs pay only where an element takes a few instructions.
    const run = runShapeOf(image.expression, traits);
    const isEmulated = traits.emulatesF64 && (binning === 'exact' || binning === 'f64');
    const cells = isEmulated ? 1 : Math.min(run.length, hasTable && !run.ofElements ? 16 : 4);
    const imageCells = (image.rowPixels * height * channels) / cellLengthOf(channels);
    const isDense = image.rowPixels === width && imageCells % cells === 0;
    const runs = ceilDivide(imageCells, cells) + (imageCells % cells === 0 ? 0 : 1);
    const [fewest, most] = CHUNK_RUNS[traits.schedule];
    const fairShare = (runs * batch) / (isGpu ? traits.threads / GROUP_SIZE : piecesFor(traits));
    const chunkRuns = Math.ceil(Math.max(clampNumber(fairShare, fewest, most), hasTable ? (4 * slots) / cells : 0));
    const chunks = ceilDivide(runs, chunkRuns);

    const variant = { image: image.expression, mask: mask?.expression, binning, cells, isDense, hasTable };
    const args = {
      ...{ ...image.arguments, ...mask?.arguments, ...numbers },
      ...{ target, pitch, bins, slots, imageCells, chunkRuns, byChunks: divisorArgument(chunks) },
      ...(isFloat(binning) && { range: plan.inputAsStored(2).buffer }),
    };
    plan.fill(target, 0);
    if (isGpu) return plan.launch(countOnGpu, { ...variant, tableWords }, batch * chunks, args);
    const words = hasTable ? roundUp(slots + channels, 16) : 0;
    const tables = plan.temporary(4 * words * CPU_COPIES * traits.threads);
    const cost = 4 * Math.min(chunkRuns, runs) * cells;
    plan.forEach(countOnCpu, variant, batch * chunks, { ...args, tables, tableWords: words }, cost);
  },
};

function largestOf(dtype: DType): number {
  return dtype === 'f32' ? 3.4028234663852886e38 : Number.MAX_VALUE;
}

/** Four channels: where the bins start and end, a power of two that shrinks values, and the bins in one shrunk unit. */
const describingRange: PixelFunction<{ given: readonly boolean[] }> = {
  name: 'histogramRange',
  reads: 'same',
  cost: 32,
  compute({ at, inputs, result: { dtype }, variant: { given }, number, numberList }) {
    const measured = [...inputs];
    const [low, high] = given.map((isGiven, end) =>
      isGiven ? numberList('ends', dtype)[end] : (measured.shift()?.pixel(at)[0] as Value),
    );
    const [start, end] = [low, high].map((value) => value.to('f64'));
    // A huge range would overflow, and its scale would be subnormal.
    const shrink = select(end.sub(start).gt(1e30), constant(2 ** -8, 'f64'), 1);
    const span = end.mul(shrink).sub(start.mul(shrink));
    const scale = select(span.gt(0), number('bins', 'f64').div(span), 0);
    return at.pick([low, high, shrink.to(dtype), lesser(scale, largestOf(dtype)).to(dtype)]);
  },
};

const keepingFinite: PixelFunction = {
  name: 'finite',
  reads: 'same',
  compute({ at, inputs: [image] }) {
    const value = image.at(at);
    return select(value.abs().le(largestOf(image.dtype)), value, Number.NaN);
  },
};

/** The range of a histogram of floats. An end that is not given is that of the finite elements. */
export function floatRange(image: Image, { bins, min, max, mask }: HistogramOptions & { bins: number }): Image {
  const { dtype } = image;
  const finite = (): Image => pixelImage(keepingFinite, { shape: image, inputs: [image] });
  const given = [min !== undefined, max !== undefined];
  const unknown = (['min', 'max'] as const).filter((_, end) => !given[end]);
  return pixelImage(describingRange, {
    shape: { dtype, width: 1, height: 1, channels: 4, batch: 1 },
    inputs: unknown.map((end) => reduce(end, { image: finite(), axes: AXES, mask }, dtype)),
    variant: { given },
    numbers: { bins, ends: [min, max].map((end = 0) => clampNumber(end, -largestOf(dtype), largestOf(dtype))) },
  });
}

/** `range` is `floatRange`'s for floats, and the two ends for integers. */
export function countBins(image: Image, bins: number, range: Image | [number, number], mask?: Image): Image<'u32'> {
  const rule = Array.isArray(range)
    ? integerBinning(image.dtype, bins, ...range)
    : { binning: image.dtype as Binning, numbers: {} };
  // The range is always the third input, which is stored. An unused second one holds the mask's place.
  const second = mask ? [nonZero(mask, 255, shapeOf(image))] : [];
  return routineImage(counting, {
    shape: { ...shapeOf(image), dtype: 'u32', width: bins, height: 1 },
    inputs: Array.isArray(range) ? [image, ...second] : [image, second[0] ?? range, range],
    settings: { ...rule, masked: mask !== undefined },
  });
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
  const mask = checkCompanion(check, 'mask', rest.mask, image);
  return countBins(image, bins, isFloat(dtype) ? floatRange(image, { bins, min, max, mask }) : [low, high], mask);
}
