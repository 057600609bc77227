// Computes a position's pixels a few at a time in a loop, where code for all of them at once would be too long.

import { Position } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import { constant, forRange, repeatAll, select, slice, type Value, variable } from '../../kernel/index.js';

/** Of the code for all of a portion's pixels. It keeps compiling short, and WebAssembly within its 50,000 locals. */
const MAX_CODE = 16384;

/** Fewer would leave vectors part empty. */
const MIN_PIXELS = 4;

function portionOf(at: Position, pixels: number, turn: Value): Position {
  const cut = (value: Value): Value => {
    if (value.lanes === 1) return value;
    const parts = times(at.pixels / pixels, (index) => slice(value, index * pixels, pixels));
    return parts.reduce((found, part, index) => select(turn.eq(index), part, found));
  };
  const { address } = at;
  const tile = address?.tile;
  return new Position(
    { x: cut(at.x), y: cut(at.y), batch: cut(at.batch) },
    pixels,
    at.channels.map((channel) => (typeof channel === 'number' ? channel : cut(channel))),
    address && { pixel: cut(address.pixel), tile: tile && ((...place) => tile(...place).map(cut)) },
  );
}

/** `size` is that of the code which `compute` emits for each pixel. */
export function inPortions(at: Position, size: number, dtype: DType, compute: (at: Position) => Value): Value {
  let pixels = at.pixels;
  while (pixels * size > MAX_CODE && pixels % (2 * MIN_PIXELS) === 0) pixels /= 2;
  if (pixels === at.pixels) return compute(at);
  const [turns, lanes] = [at.pixels / pixels, pixels * at.channels.length];
  const turnOfLane = constant(
    times(at.lanes, (lane) => Math.floor(lane / lanes)),
    'i32',
  );
  const result = variable(constant(0, dtype).splat(at.lanes));
  forRange(0, turns, (turn) => {
    const value = compute(portionOf(at, pixels, turn)).splat(lanes);
    result.set(select(turnOfLane.eq(turn), repeatAll(value, turns), result.get()));
  });
  return result.get();
}
