// Weighted sums that take two 16-bit elements in each multiplication. They suit both passes of a Gaussian of bytes.

import { eachRow, type Machine, mapped, type Plane, type Window } from '../../engine/index.js';
import { bytesOf } from '../../image/dtype.js';
import { ceilDivide, times } from '../../image/integers.js';
import { addAll, constant, dot, interleave, type Value, weighPairs } from '../../kernel/index.js';
import { halfOf, rounded, truncated, type WeightedPass } from './weighted-pass.js';

/** Gives the pass's weights, inside a kernel. */
type Weights = () => Value[];

/** A GPU holds two sums in a word. They fit 16 bits, and nothing is negative, so neither carries into the other. */
function sumsInHalves(plane: Plane, pass: WeightedPass, weights: Weights): Plane {
  const { y, height } = pass.area;
  const rows = 8;
  const sumAt = (window: Window, row: number): Value => {
    const wordsAt = (tap: number): Value => window.at(0, y + row + tap).bitcast('i32');
    const tappedAt = (tap: number): Value =>
      pass.symmetric && 2 * tap + 1 < height ? wordsAt(tap).add(wordsAt(height - 1 - tap)) : wordsAt(tap);
    return addAll(
      times(pass.symmetric ? ceilDivide(height, 2) : height, (tap) => tappedAt(tap).mul(weights()[tap])),
    ).bitcast(pass.sum);
  };
  return {
    dtype: pass.result,
    lanes: 4,
    rows,
    reads: [{ plane, area: pass.area, as: 'u16' }],
    compute: ([window]) => eachRow(rows, (row) => sumAt(window, row)),
    finish: (total) => rounded(total, pass),
  };
}

/** The CPU's dot product is signed, so it holds its elements less this. */
const BIAS = 2 ** 15;

/** Along a row, each instruction takes two taps. */
function sumsOfPairs(source: Plane, pass: WeightedPass, { schedule }: Machine, weights: Weights): Plane {
  const { x, width } = pass.area;
  const onGpu = schedule === 'gpu';
  const plane = onGpu ? source : mapped(source, 'i16', (row) => row.xor(BIAS).bitcast('i16'));
  // V8 makes all the loads of a row first, and those of a longer one would not fit the registers.
  const [lanes, rows] = onGpu ? [16, 1] : [8, 4];

  const sumOver = (count: number, pairsAt: (tap: number) => Value): Value => {
    const bias = onGpu ? constant(0, 'i32') : addAll(weights()).mul(BIAS);
    let sum = bias.add(halfOf(pass)).splat(count);
    for (let tap = 0; tap < width; tap += 2) {
      const [first, second = constant(0, 'i32')] = weights().slice(tap);
      const both = first.or(second.shl(onGpu ? 8 : 16));
      sum = onGpu
        ? weighPairs(pairsAt(tap), both.to('u32'), sum.to('u32')).to('i32')
        : dot(pairsAt(tap), both.splat(count).bitcast('i16'), sum);
    }
    return sum;
  };
  const sumAt = (window: Window, row: number): Value => {
    const at = (tap: number): Value => window.at(x + tap, row);
    if (window.channels > 1) return sumOver(lanes, (tap) => interleave([at(tap), at(Math.min(tap + 1, width - 1))]));
    // With one channel a run is already pairs: those of the even results, or one further on, of the odd.
    return interleave([0, 1].map((parity) => sumOver(lanes / 2, (tap) => at(tap + parity))));
  };
  return {
    dtype: pass.result,
    lanes,
    rows,
    reads: [{ plane, area: { ...pass.area, width: width + (width % 2) }, as: plane.dtype }],
    compute: ([window]) => eachRow(rows, (row) => sumAt(window, row)),
    finish: (raised) => truncated(raised, pass),
  };
}

/** The plane of a pass whose weights are unrolled, if it is one of those that gain. */
export function packedSum(source: Plane, pass: WeightedPass, machine: Machine, weights: Weights): Plane | undefined {
  const { area, sum, hasByteWeights } = pass;
  if (!hasByteWeights) return undefined;
  const onGpu = machine.schedule === 'gpu';
  if (onGpu && source.dtype === 'u8' && bytesOf(sum) === 2 && area.width === 1 && pass.result === sum) {
    return sumsInHalves(source, pass, weights);
  }
  const takesPairs = source.dtype === 'u16' && sum === 'i32' && area.height === 1 && area.width > 1;
  return takesPairs && (!onGpu || machine.weighsPairs) ? sumsOfPairs(source, pass, machine, weights) : undefined;
}
