// Fills a map's holes from the nearest trusted pixel in each of four directions, continuing the planes that those lie on.

import { type Input, isOutside, type PixelFunction, type Position, pixelImage } from '../../../engine/index.js';
import type { Image } from '../../../image/image.js';
import { branch, clamp, constant, max, min, select, type Value } from '../../../kernel/index.js';
import { divideExactly, SUBPIXELS, UNKNOWN } from '../sgm/path-cost.js';
import { type DisparityMap, type Geometry, matchedColumn, roundedTo } from './maps.js';
import { type Axis, distanceToMark, isTrusted, MAX_DISTANCE, marksAlong } from './marks.js';
import { weightedQuantile } from './quantile.js';

/** A hole between disparities this close lies within one surface, whatever their slopes. */
const SAME_SURFACE = 2 * SUBPIXELS;

/** A surface's slope comes from three points this many pixels apart, if they bend by no more than this. */
const SLOPE_SPACING = 8;
const MAX_BEND = 20;

/** Along a row, a bridge of up to this many pixels needs no second opinion from the column. */
const SHORT_BRIDGE = 32;

/** An end's vote weighs this, less the difference in grey from the pixel this far behind it. */
const FULL_VOTE = 24;
const VOTER_DEPTH = 4;

/** What a pixel in a hole can see. */
interface Surroundings {
  readonly at: Position;
  readonly map: Input;
  readonly gray: Input;
  readonly stride: number;
  /** The lanes that need an answer. */
  readonly wanted: Value;
}

/** Where a hole ends in one direction. All are i32, and `value` is unknown if it does not end. */
interface End {
  readonly distance: Value;
  readonly value: Value;
  /** By how much the surface there rises toward the hole, over twice the slope's spacing; 0 if it is no plane. */
  readonly rise: Value;
  vote(): Value;
}

const spacingAt = (stride: number): number => Math.max(2, SLOPE_SPACING / stride);

function endOf({ at, map, gray, stride, wanted }: Surroundings, marks: Input, axis: Axis, sign: 1 | -1): End {
  const distance = distanceToMark(marks, at, axis, sign, wanted);
  const length = axis === 'x' ? map.width : map.height;
  const behind = (steps: number): Value =>
    sign > 0 ? at[axis].add(distance.add(steps)) : at[axis].sub(distance.add(steps));
  const isMissing = distance.gt(MAX_DISTANCE);
  const [value, middle, far] = [0, 1, 2].map((point) => {
    const place = behind(point * spacingAt(stride));
    return select(isMissing.or(isOutside(place, length)), UNKNOWN, map.at(at.move({ [axis]: place })).to('i32'));
  });
  const isPlane = max(middle, far)
    .ne(UNKNOWN)
    .and(value.add(far).sub(middle.mul(2)).abs().le(MAX_BEND));
  const vote = (): Value => {
    const voter = at.move({ [axis]: clamp(behind(Math.ceil(VOTER_DEPTH / stride)), 0, length.sub(1)) });
    const difference = gray.at(voter).absDiff(gray.at(at)).to('i32');
    return select(isMissing, 0, max(constant(FULL_VOTE, 'i32').sub(difference), 1));
  };
  return { distance, value, rise: select(isPlane, value.sub(far), 0), vote };
}

/** Both ends of a hole along an axis, and the value between them if they lie on one surface. */
interface Crossing {
  readonly ends: readonly End[];
  readonly gap: Value;
  readonly isBridged: Value;
  readonly bridge: Value;
}

function crossingOf(around: Surroundings, marks: Input, axis: Axis): Crossing {
  const [before, after] = [endOf(around, marks, axis, -1), endOf(around, marks, axis, 1)];
  const [gap, climb] = [before.distance.add(after.distance), after.value.sub(before.value)];
  const spacing = spacingAt(around.stride);
  // An end's plane leads to the other end if it misses by at most half the climb.
  const leadsAcross = (rise: Value): Value =>
    rise
      .mul(gap)
      .sub(climb.mul(2 * spacing))
      .abs()
      .le(climb.abs().mul(spacing));
  const isOneSurface = climb.abs().le(SAME_SURFACE).or(leadsAcross(before.rise)).or(leadsAcross(after.rise.neg()));
  const climbed = divideExactly(climb.abs().mul(before.distance), max(gap, 1));
  return {
    ends: [before, after],
    gap,
    isBridged: isOneSurface.and(max(before.value, after.value).ne(UNKNOWN)),
    bridge: select(climb.lt(0), before.value.sub(climbed), before.value.add(climbed)),
  };
}

/** What each end of a row offers. With nothing opposite, as in the band that the right camera misses, its plane goes on. */
function rowOffers({ ends, isBridged, bridge }: Crossing, stride: number, highest: Value): Value[] {
  return ends.map(({ value, rise, distance }, side) => {
    const continued = clamp(value.add(rise.mul(distance).shr(Math.log2(2 * spacingAt(stride)))), 0, highest);
    const isAlone = ends[1 - side].value.eq(UNKNOWN).and(value.ne(UNKNOWN));
    return select(isBridged, bridge, select(isAlone, continued, value));
  });
}

/** Whether the right camera's view of the pixel is cut off, by its own edge or by the surface on the right. */
function isOccluded(
  { at, stride }: Surroundings,
  { ends: [left, right], isBridged }: Crossing,
  minDisparity: Value,
): Value {
  const isBeyondEdge = matchedColumn(at, right.value, minDisparity, stride).lt(0);
  const isShadowed = right.distance.mul(stride).sub(1).mul(SUBPIXELS).le(right.value.sub(left.value));
  return right.value.ne(UNKNOWN).and(select(left.value.eq(UNKNOWN), isBeyondEdge, isShadowed.and(isBridged.not())));
}

const filled: PixelFunction<{ stride: number }> = {
  name: 'stereoMatch',
  reads: 'many',
  cost: 300,
  compute({ at, inputs: [map, gray, rowMarks, columnMarks], variant: { stride }, number }) {
    const [own, minDisparity] = [map.at(at), number('minDisparity', 'i32')];
    const isHole = isTrusted(at, own, map.width, minDisparity, stride).not();
    const guess = (): Value => {
      const around = { at, map, gray, stride, wanted: isHole };
      const row = crossingOf(around, rowMarks, 'x');
      const offers = rowOffers(row, stride, number('highest', 'i32'));
      const isSettled = isOccluded(around, row, minDisparity).or(row.isBridged.and(row.gap.le(SHORT_BRIDGE / stride)));
      const wanted = isHole.and(isSettled.not());
      const voted = (): Value => {
        const column = crossingOf({ ...around, wanted }, columnMarks, 'y');
        const values = [...offers, ...column.ends.map(({ value }) => select(column.isBridged, column.bridge, value))];
        const votes = [...row.ends, ...column.ends].map((end, index) => ({ value: values[index], weight: end.vote() }));
        return select(
          wanted,
          weightedQuantile(votes, (total) => total.sub(1).shr(1)),
          min(...offers),
        );
      };
      const value = branch(wanted.any(), voted, () => min(...offers));
      return select(isHole, roundedTo(select(value.eq(UNKNOWN), 0, value).fitTo('u16'), number('unit', 'u16')), own);
    };
    return branch(isHole.any(), guess, () => own);
  },
};

/** `gray` is the left image as u8. Where no direction has a trusted pixel, the least disparity stands in. */
export function fillHoles(map: DisparityMap, gray: Image, geometry: Geometry): DisparityMap {
  const { minDisparity, disparities, stride, subpixel } = geometry;
  return pixelImage(filled, {
    shape: map,
    inputs: [map, gray, marksAlong('x', map, geometry), marksAlong('y', map, geometry)],
    variant: { stride },
    numbers: { minDisparity, highest: (disparities - 1) * SUBPIXELS, unit: subpixel ? 1 : SUBPIXELS },
  });
}
