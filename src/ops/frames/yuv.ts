// From planes of luma and subsampled chroma to RGB, in 20-bit fixed point.

import { type PixelFunction, Position, pixelImage, type Source } from '../../engine/index.js';
import type { Image, Shape } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { branch, constant, deinterleave, lanePattern, repeatEach, shuffle, type Value } from '../../kernel/index.js';

/** How the planes hold chroma. */
export type Packing = 'nv12' | 'nv21' | 'i420' | 'yuyv';

export interface ColorSpace {
  readonly matrix: 'bt601' | 'bt709';
  readonly range: 'limited' | 'full';
}

const FRACTION_BITS = 20;

/** The shares of red and blue in luma. */
const PRIMARIES = { bt601: { red: 0.299, blue: 0.114 }, bt709: { red: 0.2126, blue: 0.0722 } };

/** OpenCV's, from factors of three decimals. Its results are the ones that users compare with. */
const BT601_LIMITED = [1220542, 1673527, -409993, -852492, 2116026];

/** Of luma; then of V in red, U and V in green, and U in blue. */
function factorsOf({ matrix, range }: ColorSpace): number[] {
  if (matrix === 'bt601' && range === 'limited') return BT601_LIMITED;
  const { red, blue } = PRIMARIES[matrix];
  const green = 1 - red - blue;
  const [lumaGain, chromaGain] = range === 'limited' ? [255 / 219, 255 / 224] : [1, 1];
  const [redV, blueU] = [2 * (1 - red) * chromaGain, 2 * (1 - blue) * chromaGain];
  const factors = [lumaGain, redV, (-blueU * blue) / green, (-redV * red) / green, blueU];
  return factors.map((factor) => Math.round(factor * 2 ** FRACTION_BITS));
}

/** U and V of some pairs of pixels. */
function readChroma(planes: readonly Source[], packing: Packing, pair: Value, { y, batch }: Position): Value[] {
  const { lanes } = pair;
  if (packing === 'yuyv') {
    const x = repeatEach(pair.mul(2), 2).add(
      constant(
        times(2 * lanes, (lane) => lane % 2),
        'i32',
      ),
    );
    const rows = { y: y.lanes === 1 ? y : repeatEach(y, 2), batch: constant(0, 'i32') };
    return deinterleave(planes[0].at(new Position({ x, ...rows }, 2 * lanes, [1])), 2);
  }
  const at = new Position({ x: pair, y: y.shr(1), batch }, lanes, [0]);
  if (packing === 'i420') return [planes[1].at(at), planes[2].at(at)];
  return packing === 'nv12' ? planes[1].pixel(at) : planes[1].pixel(at).reverse();
}

/** Gets the pairs that some pixels belong to, and a function that turns a value for each pair into one for each pixel. */
type PairWork = (pair: Value, perPixel: (perPair: Value) => Value) => Value;

/** Along a row, each pair is read and weighed once, with one wide load whether the run starts on an odd x or an even. */
function overPairs(at: Position, work: PairWork): Value {
  const pattern = at.y.lanes === 1 ? lanePattern(at.x) : undefined;
  if (!pattern || at.x.lanes === 1) return work(at.x.shr(1).splat(at.pixels), (perPair) => perPair);
  const { base, offsets } = pattern;
  const startingAt = (parity: number) => (): Value => {
    const pairs = offsets.map((offset) => (offset + parity) >> 1);
    const distinct = [...new Set(pairs)].sort((a, b) => a - b);
    const lanes = pairs.map((pair) => distinct.indexOf(pair));
    return work(constant(distinct, 'i32').add(base.shr(1)), (perPair) => shuffle([perPair], lanes));
  };
  return base.instruction.multiple >= 2 ? startingAt(0)() : branch(base.and(1).eq(0), startingAt(0), startingAt(1));
}

const decoded: PixelFunction<Packing> = {
  name: 'fromFrame',
  reads: 'bordered',
  cost: 24,
  compute({ at: asked, inputs: planes, variant: packing, number, numberList }) {
    const at = asked.move({ batch: constant(0, 'i32') });
    const [gain, redV, greenU, greenV, blueU] = numberList('factors', 'i32');
    const luma = planes[0]
      .at(at.withChannels([0]))
      .subSat(number('black', 'u8'))
      .to('i32')
      .mul(gain);
    return overPairs(at, (pair, perPixel) => {
      const [u, v] = readChroma(planes, packing, pair, at).map((chroma) => chroma.to('i32').sub(128));
      const colors = [v.mul(redV), u.mul(greenU).add(v.mul(greenV)), u.mul(blueU)].map((term) =>
        luma
          .add(perPixel(term.add(2 ** (FRACTION_BITS - 1))))
          .shr(FRACTION_BITS)
          .saturateTo('u8'),
      );
      return at.pick([...colors, constant(255, 'u8')]);
    });
  },
};

/** RGB, or with four channels opaque RGBA. */
export function decodeYuv(
  planes: readonly Image[],
  packing: Packing,
  space: ColorSpace,
  shape: Shape<'u8'>,
): Image<'u8'> {
  const numbers = { factors: factorsOf(space), black: space.range === 'limited' ? 16 : 0 };
  return pixelImage(decoded, { shape, inputs: planes, variant: packing, numbers });
}
