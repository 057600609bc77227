// The CPU's innermost loop. It multiplies 16-bit lanes: a pair of channels is repeated across a vector, and meets the
// weights of four results.

import { isOutside } from '../../../../engine/index.js';
import { clamp, constant, dot, type Memory, repeatAll, select, type Value } from '../../../../kernel/index.js';
import { type LayerView, scaled } from './convolution.js';

/** The results that are summed together. */
export const BLOCK = 32;

/** The channels of one turn, whose pairs take half of x64's vector registers. */
export const TURN = 16;

export const SUM_LANES = 4;
const BYTE_LANES = 16;

export function clearBlock(sums: Memory, start: Value): void {
  sums.store(start, constant(0, 'i32').splat(BLOCK));
}

/**
 * Adds a turn's products to a block. The weights lie by pair of channels and then by result. The sums stay in memory
 * because V8 then computes them in the order written: in registers, it loads all the weights first, and spills them.
 */
export function addTurn(
  sums: Memory,
  start: Value,
  pairs: readonly Value[],
  weights: Memory,
  firstWeight: Value,
): void {
  for (let result = 0; result < BLOCK; result += SUM_LANES) {
    const factorsOf = (pair: number): Value =>
      weights.load(firstWeight.add(2 * (pair * BLOCK + result)), 2 * SUM_LANES);
    const total = pairs.reduce(
      (sum, pair, at) => dot(repeatAll(pair, SUM_LANES), factorsOf(at), sum),
      sums.load(start.add(result), SUM_LANES),
    );
    sums.store(start.add(result), total);
  }
}

/** Finishes a column's block of results, which starts at `first`. */
export function storeResults(
  layer: LayerView,
  row: Value,
  column: Value,
  first: Value,
  sumsAt: (result: number, count: number) => Value,
): void {
  const { target, least } = layer;
  const isBorder = isOutside(column.sub(1), target.layout.width);
  const [low, high] = [select(isBorder, 0, least), select(isBorder, 0, constant(127, 'i32'))].map((limit) =>
    limit.to('i8'),
  );
  for (let at = 0; at < BLOCK; at += BYTE_LANES) {
    const results = scaled(layer, first.add(at), sumsAt(at, BYTE_LANES)).saturateTo('i8');
    target.bytes.store(target.start(row, column).add(first).add(at), clamp(results, low, high));
  }
}
