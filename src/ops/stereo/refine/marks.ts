// Which pixels a hole may be filled from, as bits along rows and along columns. The nearest is then a few words away.

import { type Input, isOutside, type PixelFunction, type Position, pixelImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { ceilDivide } from '../../../image/integers.js';
import { breakIf, constant, forRange, loop, max, min, select, type Value, variable } from '../../../kernel/index.js';
import { highestBit, lowestBit } from '../../blobs/spans.js';
import { UNKNOWN } from '../sgm/path-cost.js';
import { type DisparityMap, type Geometry, matchedColumn } from './maps.js';

export type Axis = 'x' | 'y';

const WORD_SHIFT = 5;
const WORD_BITS = 2 ** WORD_SHIFT;

/** A match this close to the right image's edge compared a clipped window. */
const EDGE_COLUMNS = 2;

/** Nothing is sought further away, which bounds the work for each pixel. */
export const MAX_DISTANCE = 1024;

export function isTrusted(at: Position, value: Value, width: Value, minDisparity: Value, stride: number): Value {
  const column = matchedColumn(at, value, minDisparity, stride);
  return value
    .ne(UNKNOWN)
    .and(column.ge(EDGE_COLUMNS))
    .and(column.lt(width.mul(stride).sub(EDGE_COLUMNS)));
}

const marking: PixelFunction<{ axis: Axis; stride: number }> = {
  name: 'stereoMatch',
  reads: 'many',
  cost: 300,
  compute({ at, inputs: [map], variant: { axis, stride }, number }) {
    const length = axis === 'x' ? map.width : map.height;
    const word = variable(constant(0, 'u32').splat(at.lanes));
    forRange(0, WORD_BITS, (bit) => {
      const place = at.move({ [axis]: at[axis].mul(WORD_BITS).add(bit) });
      const isMarked = isTrusted(place, map.at(place), map.width, number('minDisparity', 'i32'), stride);
      word.update((bits) => bits.or(select(isMarked.and(place[axis].lt(length)), constant(1, 'u32').shl(bit), 0)));
    });
    return word.get();
  },
};

/** A bit for each trusted pixel, with 32 along the axis in each word. */
export function marksAlong(axis: Axis, map: DisparityMap, { minDisparity, stride }: Geometry): Image<'u32'> {
  const length = axis === 'x' ? 'width' : 'height';
  const shape = { ...shapeOf(map), dtype: 'u32', [length]: ceilDivide(map[length], WORD_BITS) } as const;
  return pixelImage(marking, { shape, inputs: [map], variant: { axis, stride }, numbers: { minDisparity } });
}

/** How far it is to the nearest marked pixel in a direction, or over `MAX_DISTANCE`. Only `wanted` lanes are sought. */
export function distanceToMark(marks: Input, at: Position, axis: Axis, sign: 1 | -1, wanted: Value): Value {
  const [start, words] = [at[axis], axis === 'x' ? marks.width : marks.height];
  const wordAt = (index: Value): Value => select(isOutside(index, words), 0, marks.at(at.move({ [axis]: index })));
  const bit = start.and(WORD_BITS - 1);
  const ahead = sign > 0 ? constant(-1, 'u32').shl(bit) : constant(-1, 'u32').shr(bit.xor(WORD_BITS - 1));

  const first = start.shr(WORD_SHIFT);
  const last =
    sign > 0
      ? min(start.add(MAX_DISTANCE).shr(WORD_SHIFT), words.sub(1))
      : max(start.sub(MAX_DISTANCE), 0).shr(WORD_SHIFT);
  const bits = variable(wordAt(first).and(ahead).splat(at.lanes));
  const [sought, found] = [variable(first), variable(first.splat(at.lanes))];
  loop(() => {
    const index = sought.get().add(sign);
    const goesOn = wanted.and(bits.get().eq(0)).and(sign > 0 ? index.le(last) : index.ge(last));
    breakIf(goesOn.any().not());
    bits.update((old) => select(goesOn, wordAt(index), old));
    found.update((old) => select(goesOn, index, old));
    sought.set(index);
  });
  const place = found
    .get()
    .mul(WORD_BITS)
    .add((sign > 0 ? lowestBit : highestBit)(bits.get()));
  return select(bits.get().eq(0), MAX_DISTANCE + 1, sign > 0 ? place.sub(start) : start.sub(place));
}
