// Which path a team has, and the pixels on it. A diagonal wraps around, so that all paths of a kind are equally long.

import { isOutside, param, type Seen } from '../../../../engine/index.js';
import { times } from '../../../../image/integers.js';
import { constant, groupIndex, localIndex, min, type Operand, select, type Value } from '../../../../kernel/index.js';
import { BAND } from '../bands.js';
import { BACKWARD, FORWARD_STEPS } from '../path-cost.js';
import { AXES, type Gait, volumesOf } from './gaits.js';
import { GROUP_SIZE } from './teams.js';

export const FIELD = param.group({ band: BAND, width: param.divisor, rowPixels: param.i32, allRows: param.i32 });

export interface Route {
  /** Among those of its kind. */
  readonly volume: Value;
  /** Forward, if the path is paired. */
  readonly direction: Value;
  /** Among its direction's paths, in every band. */
  readonly index: Value;
  /** Spare teams in the last groups repeat the last path, because every thread must take part in exchanges. */
  readonly isSpare: Value;
  readonly length: Value;
  /** A segment's pixels in the band, from a step on. They are unspecified beyond either end of the path. */
  pixelsFrom(step: Value): Value[];
}

/** Neighbouring groups take each direction in turn. Those that advance together find each other's costs in the cache. */
export function routeOf(gait: Gait, firstGroup: Value, { band, width, rowPixels }: Seen<typeof FIELD>): Route {
  const { kind, shape, isPaired, steps } = gait;
  const [group, volumes] = [groupIndex().sub(firstGroup), volumesOf(gait)];
  const volume = group.and(volumes - 1);
  const axis = volume.shr(isPaired ? 0 : 1).add(AXES[kind][0]);
  const isBackward = isPaired ? constant(0, 'bool') : volume.and(1).ne(0);
  const wanted = group.shr(Math.log2(volumes)).mul(GROUP_SIZE).add(localIndex()).shr(Math.log2(shape.size));
  const [count, length] = kind === 'rows' ? [band.rows, width.value] : [width.value, band.rows];
  const index = min(wanted, count.sub(1));

  const sign = select(isBackward, constant(-1, 'i32'), 1);
  const [falling, rising] = AXES.diagonals;
  const slope = select(axis.eq(falling), constant(FORWARD_STEPS[falling].x, 'i32'), FORWARD_STEPS[rising].x);
  const moved = (x: Value, way: Value, distance: Operand): Value => {
    const next = x.add(way.mul(distance));
    return select(isOutside(next, width.value), next.sub(way.mul(width.value)), next);
  };
  const pixelsFrom = (step: Value): Value[] => {
    const first = select(isBackward, length.sub(1).sub(step), step);
    const places = times(steps, (at) => first.add(sign.mul(at)));
    if (kind === 'rows') return places.map((x) => index.mul(rowPixels).add(x));
    let x = kind === 'columns' ? index : moved(index, slope, width.divide(band.firstRow.add(first)).remainder);
    return places.map((y, at) => {
      if (kind === 'diagonals' && at > 0) x = moved(x, slope.mul(sign), 1);
      return y.mul(rowPixels).add(x);
    });
  };
  const direction = select(isBackward, axis.add(BACKWARD), axis);
  return { volume, direction, index, isSpare: wanted.ge(count), length, pixelsFrom };
}
