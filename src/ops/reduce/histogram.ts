import { type Numbers, type Routine, routineImage, runShapeOf } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber, roundUp } from '../../image/integers.js';
import { divisorArgument } from '../../kernel/index.js';
import { type Binning, binningOf, type Method } from './binning.js';
import { CPU_COPIES, countOnCpu, countOnGpu } from './counting.js';
import { GROUP_SIZE } from './group.js';
import { piecesFor } from './lines.js';
import { checkCompanion, nonZero } from './prepare.js';
import { cellLengthOf } from './runs.js';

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

/** Its inputs are the image, a mask of its shape if `masked`, and for a float method the range. */
const counting: Routine<{ method: Method; numbers: Numbers; masked: boolean }> = {
  name: 'histogram',
  fusedInputs: [0, 1],
  plan(plan, { method, numbers, masked }) {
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
    const isEmulated = traits.emulatesF64 && method === 'f64';
    const cells = isEmulated ? 1 : Math.min(run.length, hasTable && !run.ofElements ? 16 : 4);
    const imageCells = (image.rowPixels * height * channels) / cellLengthOf(channels);
    const isDense = image.rowPixels === width && imageCells % cells === 0;
    const runs = ceilDivide(imageCells, cells) + (imageCells % cells === 0 ? 0 : 1);
    const [fewest, most] = CHUNK_RUNS[traits.schedule];
    const fairShare = (runs * batch) / (isGpu ? traits.threads / GROUP_SIZE : piecesFor(traits));
    const chunkRuns = Math.ceil(Math.max(clampNumber(fairShare, fewest, most), hasTable ? (4 * slots) / cells : 0));
    const chunks = ceilDivide(runs, chunkRuns);

    const variant = { image: image.expression, mask: mask?.expression, method, cells, isDense, hasTable };
    const args = {
      ...{ ...image.arguments, ...mask?.arguments, ...numbers },
      ...{ target, pitch, bins, slots, imageCells, chunkRuns, byChunks: divisorArgument(chunks) },
      ...(isFloat(method) && { range: plan.inputAsStored(2).buffer }),
    };
    plan.fill(target, 0);
    if (isGpu) return plan.launch(countOnGpu, { ...variant, tableWords }, batch * chunks, args);
    const words = hasTable ? roundUp(slots + channels, 16) : 0;
    const tables = plan.temporary(4 * words * CPU_COPIES * traits.threads);
    const cost = 4 * Math.min(chunkRuns, runs) * cells;
    plan.forEach(countOnCpu, variant, batch * chunks, { ...args, tables, tableWords: words }, cost);
  },
};

export function countBins(image: Image, { bins, method, numbers, range }: Binning, mask?: Image): Image<'u32'> {
  // The second input is fused and the third is stored, so without a mask the range also fills the mask's place.
  const second = mask ? nonZero(mask, 255, shapeOf(image)) : range;
  return routineImage(counting, {
    shape: { ...shapeOf(image), dtype: 'u32', width: bins, height: 1 },
    inputs: [image, second, range].filter((input) => input !== undefined),
    settings: { method, numbers, masked: mask !== undefined },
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
  return countBins(image, binningOf(image, bins, isFloat(dtype) ? [min, max] : [low, high], mask), mask);
}
