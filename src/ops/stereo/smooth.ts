// Steadies a video's disparities where its picture is still.

import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type Image, shapeOf } from '../../image/image.js';
import { constant, max, min, select, type Value } from '../../kernel/index.js';
import { minimum } from '../arithmetic/extremes.js';
import { convert } from '../arithmetic/products.js';
import { absdiff } from '../arithmetic/sums.js';
import { toGray } from '../color/gray.js';
import { boxBlur } from '../filter/box.js';
import { dilate } from '../morphology/morphology.js';
import { sum } from '../reduce/reductions.js';
import { STEREO_INPUT } from './sgm/census.js';
import { levelsOf } from './sgm/levels.js';

/** Options of `smoothOverTime`. */
export interface SmoothOptions {
  /** The picture whose pixels `disparity` has. */
  readonly left: Image;
  /** The same of the frame before. */
  readonly previousLeft: Image;
}

/** The picture moves where its mean change over a small square passes a limit, and as far around as a match can see. */
const CHANGE_SIZE = 5;
const MOTION_SIZE = 13;

/** The limit is twice the frame's noise, within these grey levels. Larger changes count as this much noise. */
const LIMIT = { least: 2, most: 16 };
const LOUDEST_NOISE = 12;

/** The camera itself moves if this many edges move for each that stays. Flat ground then moves too, though unseen. */
const MOVING_EDGES = 2;

/** Values are counted in these parts of a pixel, in which an f32 is exact as far as the largest. */
const PARTS = 4096;
const LARGEST = 4095;

/** A value holds its own doubt in its lowest parts, so that the previous map is all the state that there is. */
const DOUBT_BITS = 5;
const MAX_DOUBT = 2 ** DOUBT_BITS - 1;
const DOUBT_FROM = { agreement: -8, unknown: 1, disagreement: 4 };

/** A new value within this many parts agrees, and moves the old one a quarter of the way. */
const AGREEMENT = 2 * PARTS;
const BLEND_BITS = 2;

const withoutDoubt = (parts: Value): Value => parts.and(~MAX_DOUBT);
const rounded = (parts: Value): Value => withoutDoubt(parts.add(2 ** (DOUBT_BITS - 1)));

function partsOf(disparity: Value): { isKnown: Value; parts: Value } {
  const isKnown = disparity.isNan().not().and(disparity.abs().le(LARGEST));
  return { isKnown, parts: select(isKnown, disparity, 0).mul(PARTS).round().to('i32') };
}

const steadied: PixelFunction = {
  name: 'smoothOverTime',
  reads: 'same',
  compute({ at, inputs: [disparity, previous, change, limit, balance] }) {
    const [now, before] = [partsOf(disparity.at(at)), partsOf(previous.at(at))];
    const held = withoutDoubt(before.parts);
    const step = now.parts.sub(held);
    const agrees = now.isKnown.and(step.abs().le(AGREEMENT));
    const added = select(
      agrees,
      DOUBT_FROM.agreement,
      select(now.isKnown, constant(DOUBT_FROM.disagreement, 'i32'), DOUBT_FROM.unknown),
    );
    const doubt = max(before.parts.and(MAX_DOUBT).add(added), 0);
    const isStill = change.at(at).le(limit.at(at)).and(balance.at(at).le(0));
    const holds = before.isKnown.and(isStill).and(doubt.le(MAX_DOUBT));
    const kept = select(agrees, rounded(held.add(step.shr(BLEND_BITS))), held).add(doubt);
    const pixels = select(holds, kept, rounded(now.parts))
      .to('f32')
      .mul(1 / PARTS);
    return select(holds.or(now.isKnown), pixels, disparity.at(at));
  },
};

/** Each edge's vote on whether the camera moves. */
const edgeVotes: PixelFunction = {
  name: 'smoothOverTime',
  compute({ at, inputs: [detail, change, limit] }) {
    const vote = select(change.at(at).gt(limit.at(at)), constant(1, 'i8'), -MOVING_EDGES);
    return select(detail.at(at).gt(limit.at(at)), vote, 0);
  },
};

const limitForNoise: PixelFunction = {
  name: 'smoothOverTime',
  compute({ at, inputs: [total], number }) {
    const twiceTheNoise = total.at(at).to('f32').mul(number('twiceOverPixels', 'f32')).round().to('i32');
    return min(twiceTheNoise.add(LIMIT.least), LIMIT.most).fitTo('u8');
  },
};

/**
 * A frame's disparities, steadied by `previous`, which is this function's result for the frame before. Where the picture
 * is still, values are averaged, and outlast a few frames that lose or contradict them. Where it moves, and
 * everywhere if the camera does, they are new.
 */
export function smoothOverTime(disparity: Image<'f32'>, previous: Image<'f32'>, options: SmoothOptions): Image<'f32'> {
  const check = new Checks('smoothOverTime');
  const map = { dtypes: ['f32'], channels: [1] } as const;
  check.image('disparity', disparity, map);
  check.sameSize('previous', check.image('previous', previous, map), 'disparity', disparity);
  const given = check.options(options, ['left', 'previousLeft']);
  const left = check.image('left', given.left, STEREO_INPUT);
  const previousLeft = check.image('previousLeft', given.previousLeft, { ...STEREO_INPUT, dtypes: [left.dtype] });
  check.sameSize('left', left, 'disparity', disparity);
  check.sameSize('previousLeft', previousLeft, 'disparity', disparity);

  const gray = toGray(left);
  const { toBytes } = levelsOf(gray);
  const picture = toBytes(gray);
  const difference = absdiff(picture, toBytes(toGray(previousLeft)));
  const total = sum(minimum(difference, LOUDEST_NOISE));
  const limit = pixelImage(limitForNoise, {
    shape: { ...shapeOf(total), dtype: 'u8' },
    inputs: [total],
    numbers: { twiceOverPixels: 2 / (left.width * left.height) },
  });
  const change = dilate(boxBlur(difference, { size: CHANGE_SIZE }), { size: MOTION_SIZE });
  const detail = absdiff(picture, boxBlur(picture, { size: CHANGE_SIZE }));
  const votes = pixelImage(edgeVotes, { shape: { ...shapeOf(picture), dtype: 'i8' }, inputs: [detail, change, limit] });
  const balance = convert(sum(votes), 'i8');
  return pixelImage(steadied, { shape: disparity, inputs: [disparity, previous, change, limit, balance] });
}
