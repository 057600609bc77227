// Judges a candidate by its worst region.
//
// Over a whole template, another label differs no more than the same label drawn at another scale. So the template is
// pasted over the candidate, both are blurred a little, and each small region may shift a little to where it fits best,
// as glyphs do when they snap to another grid. What is left is compared with the difference that the region's own edges
// would make if they moved: little is tolerated on flat ground, and more where there is text.

import {
  defineItemKernel,
  type ImageView,
  type PixelFunction,
  param,
  pixelImage,
  type Routine,
  routineImage,
  sampleWithBorder,
} from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { ceilDivide } from '../../../image/integers.js';
import {
  constant,
  foldLanes,
  forRange,
  forStep,
  min,
  select,
  type Value,
  variable,
  when,
} from '../../../kernel/index.js';
import { gaussianBlur } from '../../filter/gaussian.js';
import { inBatches, patchesOf } from './patches.js';
import type { Pattern, ScaledPattern } from './pattern.js';
import { type Candidate, NOISE_LEVELS, readOne, type Search } from './search.js';

/** In pixels of the template or of the image, whichever are larger. */
const BLUR_SIGMA = 0.7;
const REGION_SIDE = 8;

/** In the image's pixels. */
interface Regions {
  readonly side: number;
  /** Shifts go this far each way, in these steps. */
  readonly reach: number;
  readonly shiftStep: number;
  /** The larger of the two pixels. */
  readonly unit: number;
}

/** Brighter pixels are as wrong as these, and their squares stay finite. */
const LARGEST_LEVEL = 1e6;

const inLevels = (value: Value, gain: Value): Value => {
  const levels = value.to(gain.element).mul(gain).to('f32');
  return select(levels.isNan().or(levels.abs().gt(LARGEST_LEVEL)), LARGEST_LEVEL, levels);
};

/** In 8-bit levels, with the template pasted on if it is among the inputs. */
const pasted: PixelFunction = {
  name: 'findPaste',
  reads: ['same', 'many', 'many'],
  compute({ at, inputs: [patches, colors, mask], number }) {
    const gain = number('gain', patches.dtype === 'f64' ? 'f64' : 'f32');
    if (!colors) return inLevels(patches.at(at), gain);
    const [x, y] = [at.x.sub(number('left', 'i32')), at.y.sub(number('top', 'i32'))];
    const inTemplate = at.move({ x, y, batch: constant(0, 'i32') });
    const isCovered = sampleWithBorder(mask, inTemplate, 'fill', constant(0, 'u8')).ne(0);
    const [seen, expected] = [patches.at(at), colors.at(inTemplate)].map((value) => inLevels(value, gain));
    // Resampling and compression blend the outermost pixels with whatever lies around them, so those count half.
    const isRim = min(x, y, colors.width.sub(1).sub(x), colors.height.sub(1).sub(y)).eq(0);
    return select(isCovered, select(at.spread(isRim), seen.add(expected).mul(0.5), expected), seen);
  },
};

const judgeRegion = defineItemKernel({
  name: 'findWorstRegion',
  parameters: {
    seen: param.inputImage,
    expected: param.inputImage,
    worst: param.output('i32'),
    locate: param.grid,
    regions: param.group({ side: param.i32, reach: param.i32, shiftStep: param.i32 }),
    edgeWeight: param.f32,
    noise: param.f32,
  },
  item(index, { seen, expected, worst, locate, regions: { side, reach, shiftStep }, edgeWeight, noise }) {
    const { width, height, channels, pitch } = seen;
    const { x: column, y: row, batch: patch } = locate(index);
    const corner = (at: Value, length: Value): Value =>
      min(at.mul(side.shr(1)).add(reach), length.sub(side).sub(reach));
    const start = seen.rowStart(corner(row, height), patch).add(corner(column, width).mul(channels));
    /** Against the pasted template's region. */
    const squaredDifference = ({ elements }: ImageView, offset: Value): Value => {
      const sums = variable(constant(0, 'f32').splat(4));
      forRange(0, side, (y) => {
        const rowStart = start.add(y.mul(pitch));
        forStep(rowStart, rowStart.add(side.mul(channels)), 4, (at) => {
          const difference = elements.load(at.add(offset), 4).sub(expected.elements.load(at, 4));
          sums.set(difference.mulAdd(difference, sums.get()));
        });
      });
      return foldLanes(sums.get(), (a, b) => a.add(b));
    };

    const edges = squaredDifference(expected, channels).add(squaredDifference(expected, pitch));
    const explicable = edges.mul(edgeWeight).add(noise);
    const least = variable(squaredDifference(seen, constant(0, 'i32')));
    // Shifting can only lower a region's mismatch, so it is not worth trying for one that is not the worst so far.
    const bitsOfMismatch = (): Value => least.get().div(explicable).bitcast('i32');
    when(bitsOfMismatch().gt(worst.load(patch)), () => {
      forStep(reach.neg(), reach.add(1), shiftStep, (y) => {
        forStep(reach.neg(), reach.add(1), shiftStep, (x) => {
          least.set(min(least.get(), squaredDifference(seen, y.mul(pitch).add(x.mul(channels)))));
        });
      });
      worst.atomicMax(patch, bitsOfMismatch());
    });
  },
});

/** Gives a row with each patch's mismatch. Regions overlap by half. */
const judging: Routine<Pick<Regions, 'side' | 'reach'>, Pick<Regions, 'shiftStep' | 'unit'>> = {
  name: 'findTemplate',
  plan(plan, { side, reach }) {
    const [seen, expected, worst] = [plan.input(0), plan.input(1), plan.outputAsStored().buffer];
    const { width, height, channels, batch } = seen;
    const [across, down] = [width, height].map((length) => ceilDivide(length - 2 * reach - side, side / 2) + 1);
    const args = {
      seen,
      expected,
      worst,
      locate: { across, down },
      regions: { side, reach, shiftStep: plan.numbers.get('shiftStep') },
      edgeWeight: plan.numbers.map(({ unit }) => unit ** 2),
      noise: NOISE_LEVELS ** 2 * side ** 2 * channels,
    };
    plan.fill(worst, 0);
    plan.forEach(judgeRegion, undefined, across * down * batch, args, 10 * side ** 2 * channels);
  },
};

function regionsFor(scale: number): Regions {
  const unit = Math.max(scale, 1);
  const shiftStep = Math.ceil(Math.round(unit) / 2);
  // At another scale, glyphs snap to another grid.
  const reach = shiftStep * (Math.round(unit / shiftStep) + Number(scale !== 1));
  return { unit, shiftStep, reach, side: 4 * Math.round((REGION_SIDE * unit) / 4) };
}

function worstRegions(
  patches: Image,
  template: ScaledPattern,
  { side, reach, shiftStep, unit }: Regions,
  numbers: Record<string, number>,
): Image {
  const shape = { ...shapeOf(patches), dtype: 'f32' } as const;
  const sigma = BLUR_SIGMA * unit;
  const inputs = [[patches], [patches, template.colors, template.mask]].map((layers) =>
    gaussianBlur(pixelImage(pasted, { shape, inputs: layers, numbers }), { sigma, size: 2 * Math.ceil(2 * sigma) + 1 }),
  );
  const row = { dtype: 'f32', width: patches.batch, height: 1, channels: 1, batch: 1 } as const;
  return routineImage(judging, { shape: row, inputs, settings: { side, reach }, numbers: { shiftStep, unit } });
}

/** The mismatch of the worst region of each candidate, all of one scale. */
export async function worstMismatches(
  search: Search,
  pattern: Pattern,
  scale: number,
  candidates: readonly Candidate[],
): Promise<Map<Candidate, number>> {
  const template = await pattern.at(scale);
  const regions = regionsFor(scale);
  const [width, height] = [template.width, template.height].map(
    (side) => Math.max(side, regions.side) + 2 * regions.reach,
  );
  const [left, top] = [(width - template.width) >> 1, (height - template.height) >> 1];
  const worst = new Map(candidates.map((candidate) => [candidate, 0]));
  const doubtful = candidates.filter(({ mismatch }) => mismatch > 0);
  for (const batch of inBatches(doubtful, { width, height })) {
    const corners = batch.map(({ x, y }) => ({ x: x - left, y: y - top }));
    const patches = patchesOf(search.image, corners, { width, height });
    const { data } = await readOne(
      search,
      worstRegions(patches, template, regions, { left, top, gain: 1 / pattern.level }),
    );
    for (const [at, candidate] of batch.entries()) worst.set(candidate, data[at]);
  }
  return worst;
}

/** The candidates that still reach the search's score, given their worst regions. */
export function survivors({ maxMismatch }: Search, worst: Iterable<[Candidate, number]>): Candidate[] {
  const judged = Array.from(worst, ([candidate, mismatch]) => ({
    ...candidate,
    mismatch: Math.max(candidate.mismatch, mismatch),
  }));
  return judged.filter(({ mismatch }) => Number.isFinite(mismatch) && mismatch <= maxMismatch);
}
