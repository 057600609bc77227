// From planes of luma and subsampled chroma to RGB, in fixed point.

import { type PixelFunction, Position, pixelImage, type Source } from '../../engine/index.js';
import type { Image, Shape } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { branch, constant, deinterleave, lanePattern, repeatEach, shuffle, type Value } from '../../kernel/index.js';
import { isInterleaved, lumaChannel, type SampleType, type YuvPacking } from './formats.js';

export interface ColorSpace {
  readonly matrix: 'bt601' | 'bt709' | 'bt2020';
  readonly range: 'limited' | 'full';
}

/** A u16 sample has its 10 bits at the top. A fraction is as long as a sum of 32 bits allows. */
const DEPTHS = {
  u8: { bits: 8, unusedBits: 0, fractionBits: 20, white: 255 },
  u16: { bits: 10, unusedBits: 6, fractionBits: 13, white: 65535 },
};

/** The shares of red and blue in luma. */
const PRIMARIES = {
  bt601: { red: 0.299, blue: 0.114 },
  bt709: { red: 0.2126, blue: 0.0722 },
  bt2020: { red: 0.2627, blue: 0.0593 },
};

/** OpenCV's, from factors of three decimals. Its results are the ones that users compare with. */
const BT601_LIMITED = [1220542, 1673527, -409993, -852492, 2116026];

/** Of luma; then of V in red, U and V in green, and U in blue. */
function factorsOf({ matrix, range }: ColorSpace, dtype: SampleType): number[] {
  if (dtype === 'u8' && matrix === 'bt601' && range === 'limited') return BT601_LIMITED;
  const { red, blue } = PRIMARIES[matrix];
  const green = 1 - red - blue;
  const { bits, fractionBits, white } = DEPTHS[dtype];
  const [lumaGain, chromaGain] = [219, 224].map(
    (levels) => white / (range === 'limited' ? levels << (bits - 8) : 2 ** bits - 1),
  );
  const [redV, blueU] = [2 * (1 - red) * chromaGain, 2 * (1 - blue) * chromaGain];
  const factors = [lumaGain, redV, (-blueU * blue) / green, (-redV * red) / green, blueU];
  return factors.map((factor) => Math.round(factor * 2 ** fractionBits));
}

/** U and V of some of a row's chroma samples. */
function readChroma(planes: readonly Source[], packing: YuvPacking, pair: Value, { y, batch }: Position): Value[] {
  const { lanes } = pair;
  if (isInterleaved(packing)) {
    const x = repeatEach(pair.mul(2), 2).add(
      constant(
        times(2 * lanes, (lane) => lane % 2),
        'i32',
      ),
    );
    const rows = { y: y.lanes === 1 ? y : repeatEach(y, 2), batch: constant(0, 'i32') };
    return deinterleave(planes[0].at(new Position({ x, ...rows }, 2 * lanes, [1 - lumaChannel(packing)])), 2);
  }
  const at = new Position({ x: pair, y: packing.down === 2 ? y.shr(1) : y, batch }, lanes, [0]);
  if (packing.chroma === 'planes') return [planes[1].at(at), planes[2].at(at)];
  return packing.chroma === 'uv' ? planes[1].pixel(at) : planes[1].pixel(at).reverse();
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

const decoded: PixelFunction<YuvPacking> = {
  name: 'fromFrame',
  reads: 'bordered',
  cost: 24,
  compute({ at: asked, inputs: planes, variant: packing, number, numberList }) {
    const at = asked.move({ batch: constant(0, 'i32') });
    const [gain, redV, greenU, greenV, blueU] = numberList('factors', 'i32');
    const { bits, unusedBits, fractionBits, white } = DEPTHS[packing.dtype];
    const level = (sample: Value): Value => (unusedBits > 0 ? sample.shr(unusedBits) : sample);
    const luma = level(planes[0].at(at.withChannels([lumaChannel(packing)])))
      .subSat(number('black', packing.dtype))
      .to('i32')
      .mul(gain);
    const work: PairWork = (pair, perPixel) => {
      const [u, v] = readChroma(planes, packing, pair, at).map((chroma) =>
        level(chroma)
          .to('i32')
          .sub(2 ** (bits - 1)),
      );
      const colors = [v.mul(redV), u.mul(greenU).add(v.mul(greenV)), u.mul(blueU)].map((term) =>
        luma
          .add(perPixel(term.add(2 ** (fractionBits - 1))))
          .shr(fractionBits)
          .saturateTo(packing.dtype),
      );
      return at.pick([...colors, constant(white, packing.dtype)]);
    };
    return packing.across === 2 ? overPairs(at, work) : work(at.x.splat(at.pixels), (own) => own);
  },
};

/** RGB, or with four channels opaque RGBA. */
export function decodeYuv(
  planes: readonly Image[],
  packing: YuvPacking,
  space: ColorSpace,
  shape: Shape<SampleType>,
): Image<SampleType> {
  const black = space.range === 'limited' ? 16 << (DEPTHS[packing.dtype].bits - 8) : 0;
  const numbers = { factors: factorsOf(space, packing.dtype), black };
  return pixelImage(decoded, { shape, inputs: planes, variant: packing, numbers });
}
