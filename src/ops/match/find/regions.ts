// Candidates as small overlapping regions, each beside the same region of the template.
//
// Over a whole template, another label differs no more than the same label drawn at another scale. So the template is
// pasted over the candidate, both are blurred a little, and each small region may shift a little to where it fits best,
// as glyphs do when they snap to another grid. What is left is compared with the difference that the region's own edges
// would make if they moved: little is tolerated on flat ground, and more where there is text.

import {
  type ImageView,
  type PixelFunction,
  param,
  pixelImage,
  type Seen,
  sampleWithBorder,
} from '../../../engine/index.js';
import { type Image, type Shape, shapeOf } from '../../../image/image.js';
import { ceilDivide, times } from '../../../image/integers.js';
import {
  constant,
  foldLanes,
  forRange,
  forStep,
  max,
  min,
  select,
  type Value,
  variable,
} from '../../../kernel/index.js';
import { gaussianBlur } from '../../filter/gaussian.js';
import { inBatches, patchesOf } from './patches.js';
import type { Pattern } from './pattern.js';
import { type Candidate, NOISE_LEVELS, type Search } from './search.js';

/** In pixels of the template or of the image, whichever are larger. */
const BLUR_SIGMA = 0.7;
const REGION_SIDE = 8;

/** Where colour is ignored, a region's contrast may differ from the whole candidate's by this factor. */
const CONTRAST_RANGE = 3;

/** In the image's pixels. */
export interface Regions {
  readonly side: number;
  /** Shifts go this far each way, in these steps. */
  readonly reach: number;
  readonly shiftStep: number;
  /** The larger of the two pixels. */
  readonly unit: number;
}

export function regionsFor(scale: number): Regions {
  const unit = Math.max(scale, 1);
  const shiftStep = Math.ceil(Math.round(unit) / 2);
  // At another scale, glyphs snap to another grid.
  const reach = shiftStep * (Math.round(unit / shiftStep) + Number(scale !== 1));
  return { unit, shiftStep, reach, side: 4 * Math.round((REGION_SIDE * unit) / 4) };
}

export type RegionSettings = Pick<Regions, 'side' | 'reach'> & Pick<Search, 'ignoresColor'>;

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

/** Some candidates, and the patches that are seen and expected at each. */
export interface Comparison {
  readonly candidates: readonly Candidate[];
  readonly inputs: readonly Image[];
  readonly settings: RegionSettings;
}

/** The candidates are all of one scale. */
export async function comparisonsOf(
  { image, ignoresColor }: Search,
  pattern: Pattern,
  scale: number,
  all: readonly Candidate[],
): Promise<Comparison[]> {
  const template = await pattern.at(scale);
  const { side, reach, unit } = regionsFor(scale);
  const [width, height] = [template.width, template.height].map((length) => Math.max(length, side) + 2 * reach);
  const [left, top] = [(width - template.width) >> 1, (height - template.height) >> 1];
  const numbers = { left, top, gain: 1 / pattern.level };
  const blur = { sigma: BLUR_SIGMA * unit, size: 2 * Math.ceil(2 * BLUR_SIGMA * unit) + 1 };
  return inBatches(all, { width, height }).map((candidates) => {
    const corners = candidates.map(({ x, y }) => ({ x: x - left, y: y - top }));
    const patches = template.inOwnColors(patchesOf(image, corners, { width, height }), { x: left, y: top });
    const shape = { ...shapeOf(patches), dtype: 'f32' } as const;
    const inputs = [[patches], [patches, template.colors, template.mask]].map((layers) =>
      gaussianBlur(pixelImage(pasted, { shape, inputs: layers, numbers }), blur),
    );
    return { candidates, inputs, settings: { side, reach, ignoresColor } };
  });
}

/** Regions overlap by half. */
export function regionGrid(
  { width, height }: Shape,
  { side, reach }: RegionSettings,
): { across: number; down: number } {
  const [across, down] = [width, height].map((length) => ceilDivide(length - 2 * reach - side, side / 2) + 1);
  return { across, down };
}

/** The squared difference that noise explains in a region. */
export function noiseOf({ channels }: Shape, { side }: RegionSettings): number {
  return NOISE_LEVELS ** 2 * side ** 2 * channels;
}

export const PATCHES = param.group({
  seen: param.inputImage,
  expected: param.inputImage,
  locate: param.grid,
  side: param.i32,
  reach: param.i32,
});

/** One region, as a kernel sees it. Differences are sums of squares. */
export interface Region {
  readonly patch: Value;
  /** From the template to itself, one pixel away. */
  readonly edges: { readonly alongX: Value; readonly alongY: Value };
  /** From the template to the candidate, moved by whole pixels and perhaps a fraction of one more along x. */
  differenceAt(x: Value | number, y: Value | number, fraction?: Value): Value;
}

/** What is left between two regions, given the sums over their pixels, once their means and contrasts agree. */
function shapeDifference([seen, expected, seenSquares, expectedSquares, products]: Value[], count: Value): Value {
  const centred = (product: Value, a: Value, b: Value): Value => product.sub(a.mul(b).div(count));
  const [spread, shared] = [max(centred(seenSquares, seen, seen), 1e-6), centred(products, seen, expected)];
  const gain = min(max(shared.div(spread), 1 / CONTRAST_RANGE), CONTRAST_RANGE);
  const removed = gain.mul(shared.mul(2).sub(gain.mul(spread)));
  return max(centred(expectedSquares, expected, expected).sub(removed), 0);
}

type Loader = (at: Value) => Value;

export function regionAt(index: Value, patches: Seen<typeof PATCHES>, ignoresColor: boolean): Region {
  const { seen, expected, locate, side, reach } = patches;
  const { width, height, channels, pitch } = seen;
  const { x: column, y: row, batch: patch } = locate(index);
  const corner = (at: Value, length: Value): Value => min(at.mul(side.shr(1)).add(reach), length.sub(side).sub(reach));
  const start = seen.rowStart(corner(row, height), patch).add(corner(column, width).mul(channels));
  const moved =
    ({ elements }: ImageView, offset: Value, fraction?: Value): Loader =>
    (at) => {
      const values = elements.load(at.add(offset), 4);
      return fraction ? elements.load(at.add(offset).add(channels), 4).sub(values).mulAdd(fraction, values) : values;
    };
  const sumsOf = (load: Loader, count: number, terms: (a: Value, b: Value) => Value[]): Value[] => {
    const sums = times(count, () => variable(constant(0, 'f32').splat(4)));
    forRange(0, side, (y) => {
      const rowStart = start.add(y.mul(pitch));
      forStep(rowStart, rowStart.add(side.mul(channels)), 4, (at) => {
        const values = terms(load(at), expected.elements.load(at, 4));
        for (const [term, sum] of sums.entries()) sum.set(sum.get().add(values[term]));
      });
    });
    return sums.map((sum) => foldLanes(sum.get(), (a, b) => a.add(b)));
  };
  const plainDifference = (load: Loader): Value => sumsOf(load, 1, (a, b) => [a.sub(b).mul(a.sub(b))])[0];
  const [alongX, alongY] = [channels, pitch].map((offset) => plainDifference(moved(expected, offset)));
  return {
    patch,
    edges: { alongX, alongY },
    differenceAt(x, y, fraction) {
      const load = moved(seen, pitch.mul(y).add(channels.mul(x)), fraction);
      if (!ignoresColor) return plainDifference(load);
      const moments = sumsOf(load, 5, (a, b) => [a, b, a.mul(a), b.mul(b), a.mul(b)]);
      return shapeDifference(moments, side.mul(side).to('f32'));
    },
  };
}
