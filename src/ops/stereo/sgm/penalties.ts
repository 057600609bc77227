// Each pixel's large penalty P2 for arriving from each direction, a byte each. It is 0 where a path starts.

import { isOutside, type PixelFunction, pixelImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { chunksOf } from '../../../image/integers.js';
import { constant, interleave, max, select, type Value } from '../../../kernel/index.js';
import { grayAt, withinReach } from './census.js';
import { BACKWARD, FORWARD_STEPS } from './path-cost.js';

/** P2 lies this many sixteenths of the way up from P1: all on flat ground, two fewer for each grey level of an edge. */
const SHARE_BITS = 4;
const LEAST_SHARE = 1;

/** Keeps the transition costs of one straight and two diagonal paths within a byte together. */
const MAX_DIAGONAL_PENALTY = 79;

const largePenalties: PixelFunction = {
  name: 'stereoMatch',
  reads: withinReach(1),
  cost: 80,
  compute({ at, inputs: [guide], result, number }) {
    const arriving = (x: number, y: number): Value => {
      // Smoothing at right angles to the step quietens noise, and leaves an edge as sharp as it was.
      const acrossStep = (dx: number, dy: number): Value =>
        grayAt(guide, at, [dx - y, dy - x])
          .average(grayAt(guide, at, [dx + y, dy + x]))
          .average(grayAt(guide, at, [dx, dy]));
      const straight = (): Value => {
        const edge = acrossStep(0, 0).absDiff(acrossStep(-x, -y));
        const share = max(
          constant(2 ** SHARE_BITS, 'u8')
            .subSat(edge)
            .subSat(edge),
          LEAST_SHARE,
        );
        return share
          .to('u16')
          .mul(number('range', 'u16'))
          .shr(SHARE_BITS)
          .fitTo('u8')
          .addInRange(number('small', 'u8'));
      };
      const starts = isOutside(at.x.sub(x), result.width).or(isOutside(at.y.sub(y), result.height));
      return select(starts, 0, x !== 0 && y !== 0 ? number('diagonal', 'u8') : straight());
    };
    const penalties = [1, -1].flatMap((sign) => FORWARD_STEPS.map(({ x, y }) => arriving(sign * x, sign * y)));
    return at.pick(chunksOf(penalties, BACKWARD).map((bytes) => interleave(bytes).bitcast('u32')));
  },
};

/**
 * `guide` is the grey left image as u8. Diagonal paths cross edges too often to gain from seeing them: any change costs
 * them P1, which is as accurate and halves their work.
 */
export function penaltyImage(guide: Image, small: number, large: number): Image<'u32'> {
  const numbers = { small, range: large - small, diagonal: Math.min(small, MAX_DIAGONAL_PENALTY) };
  const shape = { ...shapeOf(guide), dtype: 'u32', channels: 2 } as const;
  return pixelImage(largePenalties, { shape, inputs: [guide], numbers });
}
