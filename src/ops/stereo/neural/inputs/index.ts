// The images from which the network's candidates and features come: a standard match, and another at half size.

import { type PixelContext, type PixelFunction, pixelImage } from '../../../../engine/index.js';
import type { DType } from '../../../../image/dtype.js';
import { type Image, shapeOf } from '../../../../image/image.js';
import { ceilDivide } from '../../../../image/integers.js';
import { clamp, min, type Value } from '../../../../kernel/index.js';
import type { CheckedOptions } from '../../options.js';
import { SUBPIXELS } from '../../sgm/path-cost.js';
import { stagesOf } from '../../stages.js';
import { leftCluesOf, ownFeaturesOf, rightCluesOf } from './clues.js';
import { type Fit, planesOf, planeValues } from './planes.js';
import { fieldsOf, type Surface, surfaceOf } from './surface.js';

const FITS: readonly Fit[] = [{ spacing: 2 }, { spacing: 6 }, { spacing: 15 }, { spacing: 5, seeksBackground: true }];
const HALF_SIZE_FITS: readonly Fit[] = [{ spacing: 4 }];

/** The winner, its rival, the half-size map and the planes. */
export const PROPOSALS = 3 + FITS.length + HALF_SIZE_FITS.length;

/** None takes more than 8 bytes for a pixel, so each fits a buffer wherever the standard matcher's images do. */
export interface RefinerInputs {
  readonly surface: Surface;
  /** The candidates that are not neighbours, a channel for each. */
  readonly proposals: readonly [Image<'u16'>, Image<'u16'>];
  readonly leftClues: Image<'u32'>;
  readonly ownFeatures: Image<'u32'>;
  readonly rightClues: Image<'u32'>;
}

const meanOfFour: PixelFunction = {
  name: 'neuralHalf',
  reads: 'many',
  compute({ at, inputs: [gray] }) {
    const levels = [0, 1].flatMap((dy) =>
      [0, 1].map((dx) => {
        const x = min(at.x.mul(2).add(dx), gray.width.sub(1));
        return gray.at(at.move({ x, y: min(at.y.mul(2).add(dy), gray.height.sub(1)) })).to('u16');
      }),
    );
    const sum = levels.reduce((total, level) => total.addInRange(level));
    return sum.addInRange(2).shr(2).fitTo('u8');
  },
};

function halved<T extends DType>(gray: Image<T>): Image<T> {
  const shape = { ...shapeOf(gray), width: ceilDivide(gray.width, 2), height: ceilDivide(gray.height, 2) };
  return pixelImage(meanOfFour, { shape, inputs: [gray] });
}

/** Halving quietens noise, and halves any error between the views' rows. */
function halfSizeSurface(left: Image, right: Image, options: CheckedOptions): Surface {
  const minDisparity = options.minDisparity >> 1;
  const disparities = ((options.minDisparity + options.disparities - 1) >> 1) - minDisparity + 1;
  const settings = { ...options, minDisparity, disparities, mask: undefined, speckleSize: options.speckleSize >> 2 };
  const stages = stagesOf(halved(left), halved(right), settings);
  return surfaceOf(stages, stages.gray);
}

function asProposals({ at, number }: PixelContext<undefined>, values: readonly Value[]): Value {
  return at.pick(values.map((value) => clamp(value, 0, number('highest', 'i32')).fitTo('u16')));
}

const otherMatches: PixelFunction = {
  name: 'neuralProposals',
  reads: ['same', 'many', 'many'],
  cost: 50,
  compute(context) {
    const { at, number } = context;
    const [evidence, half, halfPlanes] = context.inputs;
    const [winner, , rival] = evidence.pixel(at).map((field) => field.to('i32'));
    const atHalf = at.withChannels([0]).move({ x: at.x.shr(1), y: at.y.shr(1) });
    const ofHalf = [fieldsOf(half.at(atHalf)).value, ...planeValues(halfPlanes, HALF_SIZE_FITS, atHalf, half)];
    return asProposals(context, [winner, rival, ...ofHalf.map((value) => value.mul(2).sub(number('oddStart', 'i32')))]);
  },
};

const onPlanes: PixelFunction = {
  name: 'neuralProposals',
  reads: 'many',
  cost: 70,
  compute: (context) => asProposals(context, planeValues(context.inputs[0], FITS, context.at, context.result)),
};

export function highestValue({ disparities }: Pick<CheckedOptions, 'disparities'>): number {
  return (disparities - 1) * SUBPIXELS;
}

/** The options must ask for evidence, at a stride of 1. */
export function refinerInputsOf(left: Image, right: Image, options: CheckedOptions): RefinerInputs {
  const stages = stagesOf(left, right, options);
  const { gray, guide, rightGray, matching } = stages;
  const surface = surfaceOf(stages, guide);
  const half = halfSizeSurface(gray, rightGray, options);
  const shape = { ...shapeOf(gray), dtype: 'u16', channels: PROPOSALS / 2 } as const;
  const numbers = { oddStart: (options.minDisparity & 1) * SUBPIXELS, highest: highestValue(options) };
  const matches = [matching.evidence as Image, half, planesOf(half, HALF_SIZE_FITS)];
  return {
    surface,
    proposals: [
      pixelImage(otherMatches, { shape, inputs: matches, numbers }),
      pixelImage(onPlanes, { shape, inputs: [planesOf(surface, FITS)], numbers }),
    ],
    leftClues: leftCluesOf(stages, surface, options.minDisparity),
    ownFeatures: ownFeaturesOf(stages, surface, half),
    rightClues: rightCluesOf(stages),
  };
}
