// Canny's edges: each pixel's gradient, the ridges of its magnitude, and those of them that reach a strong pixel.

import { type Neighbourhood, type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, type ImageAmong, shapeOf } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { constant, max, select, type Value } from '../../kernel/index.js';
import { hysteresis, STRONG, WEAK } from './hysteresis.js';

/** Options of `canny`. Both levels are magnitudes of the unscaled 3×3 Sobel gradient, as in OpenCV. */
export interface CannyOptions {
  /** A pixel above this is an edge if it is connected to one above `high`. */
  readonly low: number;
  readonly high: number;
  /** Takes the magnitude as √(x² + y²), not |x| + |y|. */
  readonly l2?: boolean;
}

const AROUND: Neighbourhood['area'] = { x: -1, y: -1, width: 3, height: 3 };

/** A gradient is stored as its strength, with its direction in the two bits below. */
const DIRECTION = { across: 0, down: 1, falling: 2, rising: 3 };
const DIRECTION_BITS = 2;
const DIRECTION_MASK = 3;

/** tan 22.5° in 16 bits, as OpenCV rounds it. */
const TAN_22 = 27146;

/** No gradient of bytes is as long. */
const LARGEST_LEVEL = 2048;

interface Gradient {
  /** Without their signs. */
  readonly x: Value;
  readonly y: Value;
  readonly isRising: Value;
  /** The magnitude, or for `l2` its square. */
  readonly strength: Value;
}

function sobelGradient(near: (dx: number, dy: number) => Value, l2: boolean): Gradient {
  const smoothed = (at: (step: number) => Value): Value =>
    at(-1)
      .addInRange(at(1))
      .addInRange(at(0).addInRange(at(0)));
  const [left, right] = [-1, 1].map((dx) => smoothed((dy) => near(dx, dy)));
  const [above, below] = [-1, 1].map((dy) => smoothed((dx) => near(dx, dy)));
  const [x, y] = [left.absDiff(right), above.absDiff(below)];
  const square = (value: Value): Value => value.to('i32').mul(value.to('i32'));
  const isRising = signed(right)
    .lt(signed(left))
    .xor(signed(below).lt(signed(above)));
  return { x, y, isRising, strength: l2 ? square(x).add(square(y)) : signed(x.addInRange(y)) };
}

/** Wasm compares signed lanes in one instruction. */
function signed(value: Value): Value {
  return value.bitcast('i16');
}

function stronger(first: Gradient, second: Gradient): Gradient {
  const wins = second.strength.gt(first.strength);
  const pick = (field: keyof Gradient): Value => select(wins, second[field], first[field]);
  const isRising = wins.and(second.isRising).or(wins.not().and(first.isRising));
  return { x: pick('x'), y: pick('y'), isRising, strength: max(first.strength, second.strength) };
}

function directionOf({ x, y, isRising }: Gradient): Value {
  const shallow = x.mulHigh(TAN_22);
  // tan 67.5° is 2 more than tan 22.5°.
  const steep = shallow.addInRange(x).addInRange(x);
  const diagonal = select(isRising, constant(DIRECTION.rising, 'i16'), DIRECTION.falling);
  const notAcross = select(signed(y).gt(signed(steep)), DIRECTION.down, diagonal);
  return select(signed(y).gt(signed(shallow)), notAcross, DIRECTION.across);
}

const gradients: PixelFunction = {
  name: 'cannyGradient',
  reads: { area: AROUND, rule: 'replicate' },
  compute({ at, inputs: [image], result: { dtype } }) {
    // Alpha is the last of two or four channels.
    const gradient = times(image.channels < 3 ? 1 : 3, (channel) =>
      sobelGradient((dx, dy) => image.near(at.withChannels([channel]), dx, dy).to('u16'), dtype === 'i32'),
    ).reduce(stronger);
    return gradient.strength.shl(DIRECTION_BITS).or(directionOf(gradient).to(dtype));
  },
};

const ridges: PixelFunction = {
  name: 'cannyRidges',
  reads: { area: AROUND, rule: 'fill' },
  compute({ at, inputs: [gradient], number }) {
    const near = (dx: number, dy: number): Value => gradient.near(at, dx, dy);
    const [isOdd, isDiagonal] = [1, 2].map((bit) => near(0, 0).and(bit).eq(0).not());
    /** The neighbour along the gradient that comes before, or after, in row order. */
    const neighbour = (side: number): Value =>
      select(
        isDiagonal,
        select(isOdd, near(-side, side), near(side, side)),
        select(isOdd, near(0, side), near(side, 0)),
      );
    // With these bits cleared it exceeds only weaker neighbours, and with them set it also reaches equal ones.
    const [least, most] = [near(0, 0).and(~DIRECTION_MASK), near(0, 0).or(DIRECTION_MASK)];
    const outdoesNext = select(isDiagonal, least.sub(1), most).ge(neighbour(1));
    const isRidge = least.gt(max(neighbour(-1), number('low', gradient.dtype))).and(outdoesNext);
    const kind = select(least.gt(number('high', gradient.dtype)), constant(STRONG, gradient.dtype), WEAK);
    return select(isRidge, kind, 0).fitTo('u8');
  },
};

/**
 * Finds thin, connected edges in a u8 image, and gives a mask of 0 and 255 that equals OpenCV's with a 3×3 aperture. It does
 * not blur first. In a colour image each pixel takes the channel with the strongest gradient, and alpha is ignored.
 */
export function canny<T extends DType>(image: ImageAmong<T, 'u8'>, options: CannyOptions): Image<'u8'> {
  const check = new Checks('canny');
  check.image('image', image, { dtypes: ['u8'], channels: [1, 2, 3, 4] });
  const given = check.options(options, ['low', 'high', 'l2']);
  const low = check.number('low', given.low, { min: 0 });
  const high = check.number('high', given.high, { min: low });
  const l2 = check.boolean('l2', given.l2 ?? false);
  const stored = (level: number): number =>
    Math.floor(Math.min(level, LARGEST_LEVEL) ** (l2 ? 2 : 1)) << DIRECTION_BITS;
  const shape = { ...shapeOf(image), dtype: l2 ? 'i32' : 'i16', channels: 1 } as const;
  check.withinLimit(shape);
  return hysteresis(
    pixelImage(ridges, {
      shape: { ...shape, dtype: 'u8' },
      inputs: [pixelImage(gradients, { shape, inputs: [image] })],
      numbers: { low: stored(low), high: stored(high) },
    }),
  );
}
