// How far each disparity can be trusted: by how clearly it and its neighbours won, how well they lie on one plane, and
// whether the pictures there tell the winner from its rival without help from the paths.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { addAll, clamp, constant, min, select, type Value } from '../../../kernel/index.js';
import { withinReach } from '../sgm/census.js';
import { divideExactly, SUBPIXELS, UNKNOWN } from '../sgm/path-cost.js';
import type { Matching } from '../sgm/winners.js';
import { type DisparityMap, type Geometry, matchedColumn } from './maps.js';

/** Confidences are u16 that count up to this. */
const CERTAIN_BITS = 10;
const CERTAIN = 2 ** CERTAIN_BITS;

/** A margin is a share of this. The rival's cost is raised a little, so that a lead among tiny costs counts for less. */
const FULL_MARGIN = 64;
const COST_FLOOR = 16;

/** Each pixel hears 5×5 taps. */
const STEPS = [-4, -2, 0, 2, 4];
const TAPS = STEPS.flatMap((y) => STEPS.map((x) => [x, y] as const));

/** A pixel this far from the mean of two opposite taps is not on their plane at all. */
const MAX_BEND = 12;

/** Ceilings: where the pixel was filled in, and where the pictures are flat or repeat. */
const MOST_IF_FILLED = Math.floor(0.2 * CERTAIN);
const MOST_IF_UNSEEN = Math.floor(0.3 * CERTAIN);

/** Each census bit by which the taps prefer their winners lifts the ceiling by this. */
const WORTH_OF_BIT = 32;

/** Channel 0 is the winner's margin, or 0 if the map does not keep it. Channel 1 is its lead in census bits. */
const testimony: PixelFunction<{ stride: number }> = {
  name: 'stereoMatch',
  reads: ['same', 'same', 'same', 'same', 'many'],
  cost: 60,
  compute({ at, inputs: [map, checked, evidence, left, right], variant: { stride }, number }) {
    const here = at.withChannels([0]);
    const [winner, cost, rival, rivalCost] = evidence.pixel(at).map((value) => value.to('i32'));
    // Beyond the image its edge stands in. The neutral cost would make flat ground there look distinct.
    const bitsApart = (disparity: Value): Value => {
      const x = clamp(matchedColumn(at, disparity, number('minDisparity', 'i32'), stride), 0, right.width.sub(1));
      return left
        .at(here)
        .xor(right.at(here.move({ x })))
        .popcount()
        .to('i32');
    };
    const isKept = checked
      .at(here)
      .ne(UNKNOWN)
      .and(checked.at(here).absDiff(map.at(here)).le(SUBPIXELS));
    const margin = divideExactly(rivalCost.sub(cost).mul(FULL_MARGIN), rivalCost.add(COST_FLOOR));
    const lead = bitsApart(rival).sub(bitsApart(winner));
    return at.pick([select(isKept, margin, 0).fitTo('i16'), lead.fitTo('i16')]);
  },
};

const sumOf = (terms: readonly Value[]): Value => addAll(terms).to('i32');

const verdict: PixelFunction = {
  name: 'stereoMatch',
  reads: withinReach(Math.max(...STEPS)),
  cost: 150,
  compute({ at, inputs: [map, heard] }) {
    const [margin, lead] = [0, 1].map((channel) =>
      sumOf(TAPS.map(([x, y]) => heard.near(at.withChannels([channel]), x, y))),
    );
    const bends = TAPS.slice(0, TAPS.length >> 1).map(([x, y]) =>
      min(
        map
          .near(at, x, y)
          .average(map.near(at, -x, -y))
          .absDiff(map.near(at, 0, 0)),
        MAX_BEND,
      ),
    );
    const [fullMargin, fullBend] = [TAPS.length * FULL_MARGIN, bends.length * MAX_BEND];
    const support = margin
      .mul(constant(fullBend, 'i32').sub(sumOf(bends)))
      .mul(Math.floor((CERTAIN << 16) / (fullMargin * fullBend)))
      .shr(16);
    // Modest support already makes a match likely, so the doubt is cubed.
    const doubt = constant(CERTAIN, 'i32').sub(support);
    const earned = constant(CERTAIN, 'i32').sub(
      doubt
        .mul(doubt)
        .mul(doubt)
        .shr(2 * CERTAIN_BITS),
    );
    const ceiling = clamp(lead.mul(WORTH_OF_BIT), MOST_IF_UNSEEN, CERTAIN);
    return min(earned, select(heard.near(at, 0, 0).eq(0), MOST_IF_FILLED, ceiling)).fitTo('u16');
  },
};

/** For each pixel of `map`, which is `checked` or was filled from it. */
export function confidenceOf(
  map: DisparityMap,
  checked: DisparityMap,
  { evidence, left, right }: Required<Matching>,
  { minDisparity, stride }: Geometry,
): Image<'u16'> {
  const heard = pixelImage(testimony, {
    shape: { ...shapeOf(map), dtype: 'i16', channels: 2 },
    inputs: [map, checked, evidence, left, right],
    variant: { stride },
    numbers: { minDisparity },
  });
  return pixelImage(verdict, { shape: map, inputs: [map, heard] });
}

const asShare: PixelFunction = {
  name: 'stereoMatch',
  reads: 'same',
  compute: ({ at, inputs: [confidence, map] }) =>
    select(map.at(at).eq(UNKNOWN), 0, confidence.at(at))
      .to('f32')
      .mul(1 / CERTAIN),
};

/** From 0 to 1, and 0 where the map is unknown. */
export function toConfidences(confidence: Image<'u16'>, map: DisparityMap): Image<'f32'> {
  return pixelImage(asShare, { shape: { ...shapeOf(map), dtype: 'f32' }, inputs: [confidence, map] });
}

const keptIfConfident: PixelFunction = {
  name: 'stereoMatch',
  reads: 'same',
  compute: ({ at, inputs: [map, confidence], number }) =>
    select(confidence.at(at).lt(number('least', 'u16')), UNKNOWN, map.at(at)),
};

/** `least` is from 0 to 1. */
export function dropDoubtful(map: DisparityMap, confidence: Image<'u16'>, least: number): DisparityMap {
  const numbers = { least: Math.ceil(least * CERTAIN) };
  return pixelImage(keptIfConfident, { shape: map, inputs: [map, confidence], numbers });
}
