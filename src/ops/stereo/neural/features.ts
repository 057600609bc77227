// What the network sees of a pixel, as signed bytes. Nothing here depends on absolute disparity.

import { isOutside, param, type Seen } from '../../../engine/index.js';
import {
  clamp,
  concat,
  constant,
  deinterleave,
  laneIndices,
  laneOf,
  min,
  select,
  shuffle,
  slice,
  type Value,
} from '../../../kernel/index.js';
import { NEUTRAL_COST, SUBPIXELS } from '../sgm/path-cost.js';
import { CANDIDATES, type Place } from './candidates.js';
import { LEVEL_BITS, rightFieldsOf, wordOfBytes } from './inputs/clues.js';

/** Each candidate has a word of four, and the pixel itself four words. */
export const FEATURES = 4 * (CANDIDATES + 4);

export const CLUE_SOURCES = param.group({
  left: param.inputImage,
  own: param.inputImage,
  right: param.inputImage,
  minDisparity: param.i32,
});

type Clues = Seen<typeof CLUE_SOURCES>;

const SUBPIXEL_BITS = Math.log2(SUBPIXELS);

/** Stands for the grey error of a match outside the right image. */
const UNSEEN = -64;

/** An i16 difference of disparities as a byte, about logarithmically: a quarter of the range goes to the first pixel. */
function squashed(difference: Value): Value {
  const within = (limit: number): Value => clamp(difference, -limit, limit);
  return within(16)
    .mul(2)
    .add(within(64).mul(16).add(within(256).mul(4)).add(within(992)).add(16).shr(5));
}

/** The right view's records at some columns of some rows. */
function rightRecords({ right }: Clues, columns: Value, rows: Value): Value[] {
  const pixels = rows.mul(right.rowPixels).add(clamp(columns, 0, right.width.sub(1)));
  return deinterleave(right.elements.gatherRuns(pixels.mul(2), 2), 2);
}

/** Costs 2 and 1 pixels to either side of a value, and on the rows above and below, each less the cost at the value. */
function costsAround(clues: Clues, { x, y, top }: Place, descriptor: Value, value: Value): Value {
  const [start, fraction] = [x.sub(clues.minDisparity), value.and(SUBPIXELS - 1)];
  const nearest = start.sub(value.add(SUBPIXELS / 2).shr(SUBPIXEL_BITS));
  const alongRow = start.sub(value.shr(SUBPIXEL_BITS)).add(2).sub(laneIndices(6));
  const rows = clamp(constant([0, 0, 0, 0, 0, 0, -1, 1], 'i32').add(y), 0, clues.right.height.sub(1));
  const [met] = rightRecords(clues, concat([alongRow, nearest, nearest]), rows.add(top));
  const costs = met.xor(descriptor).popcount().to('i32');
  const [lower, upper] = [shuffle([costs], [0, 1, 3, 4, 6, 7, 2, 2]), shuffle([costs], [1, 2, 4, 5, 6, 7, 3, 3])];
  const between = lower.mul(SUBPIXELS).add(upper.sub(lower).mul(fraction));
  return slice(between.sub(laneOf(between, 7)).shr(2), 0, 6);
}

/**
 * For each candidate: how far it lies from the first, its census cost, the error in grey of its match, and how far the
 * right view's winner there lies from it. Then come the pixel's own.
 */
export function featuresAt(clues: Clues, place: Place, values: Value): Value {
  const { left, own, right, minDisparity } = clues;
  const row = place.top.add(place.y);
  const firstWord = left.rowStart(row).add(place.x.mul(2));
  const record = left.elements.load(firstWord, 2);
  const [descriptor, expected] = [laneOf(record, 0), laneOf(record, 1).to('i32')];

  const whole = values.add(SUBPIXELS / 2).shr(SUBPIXEL_BITS);
  const columns = place.x.sub(minDisparity).sub(whole);
  const [met, fields] = rightRecords(clues, columns, row);
  const { winner, gray, slope } = rightFieldsOf(fields);
  const seen = gray.shl(SUBPIXEL_BITS).add(slope.mul(whole.shl(SUBPIXEL_BITS).sub(values)));
  const error = seen.shr(SUBPIXEL_BITS - LEVEL_BITS).sub(expected);
  const errorSize = min(error.abs(), 64).add(min(error.abs().shr(LEVEL_BITS), 63));
  const cost = met.xor(descriptor).popcount().to('i32').sub(NEUTRAL_COST).mul(6);
  const isUnseen = isOutside(columns, right.width);
  const byteOf = (difference: Value): Value => squashed(difference.fitTo('i16')).to('i32').and(0xff);
  const ofMatch = cost
    .and(0xff)
    .shl(8)
    .or(errorSize.shl(16))
    .or(byteOf(winner.sub(values)).shl(24));
  const words = byteOf(values.sub(laneOf(values, 0))).or(select(isUnseen, (UNSEEN & 0xff) << 16, ofMatch));

  const around = costsAround(clues, place, descriptor, laneOf(values, 0));
  // The error times the slope says which way a fraction of a pixel should go.
  const pull = clamp(laneOf(error, 0), -32, 32)
    .mul(clamp(laneOf(slope, 0), -8, 8))
    .shr(1);
  const inset = min(laneOf(columns, 0), right.width.sub(1).sub(laneOf(columns, 0)));
  const last = wordOfBytes([laneOf(around, 4), laneOf(around, 5), pull, min(inset, 16).mul(4).sub(64)]);
  const curve = slice(around, 0, 4).fitTo('i8').bitcast('u32');
  return concat([words.to('u32'), own.elements.load(firstWord, 2), curve, last]).bitcast('i8');
}
