// What lies outside an image: one idea for every operation that reads past an edge.

import type { Checks } from '../../image/checks.js';
import { checkPixelColor } from '../../image/color.js';
import type { Shape } from '../../image/image.js';
import { branch } from '../../kernel/control.js';
import { laneRange } from '../../kernel/lane-pattern.js';
import { clamp, max, min, select, type Value } from '../../kernel/value.js';
import type { BorderRule, PixelContext, Source } from './pixel-function.js';
import type { Position } from './position.js';

/**
 * `reflect` repeats the edge pixel, and `mirror` does not. A number fills the outside, and so does a colour: a number for
 * each of up to four channels, or three for an opaque RGBA.
 */
export type Border = 'replicate' | 'reflect' | 'mirror' | 'wrap' | number | readonly number[];

export interface Outside {
  readonly rule: BorderRule;
  /** One number for all channels, or one for each. */
  readonly fill: readonly number[];
}

const NAMED_BORDERS = ['replicate', 'reflect', 'mirror', 'wrap'] as const;

const MAX_COLOR_CHANNELS = 4;

/** What there is to fill with becomes elements of the image, as if the image had been padded with it. */
export function checkBorder(
  check: Checks,
  border: unknown,
  { dtype, channels }: Pick<Shape, 'dtype' | 'channels'>,
): Outside {
  if (typeof border === 'number' || (Array.isArray(border) && channels <= MAX_COLOR_CHANNELS)) {
    const color = checkPixelColor(check, 'border', border, { dtype, channels: Array.isArray(border) ? channels : 1 });
    return { rule: 'fill', fill: color.every((value) => Object.is(value, color[0])) ? [color[0]] : color };
  }
  const rule = NAMED_BORDERS.find((name) => name === border);
  if (rule) return { rule, fill: [0] };
  const expected = `'replicate', 'reflect', 'mirror', 'wrap' or a number, or a colour for up to ${MAX_COLOR_CHANNELS} channels`;
  throw check.invalid('border', expected, border);
}

/** For each lane of a pixel function that has an `Outside`'s `fill` among its numbers. */
export function fillAt({ at, result, numberList }: PixelContext<unknown>): Value {
  const fill = numberList('fill', result.dtype);
  return fill.length === 1 ? fill[0] : at.pick(fill);
}

export function isOutside(index: Value, length: Value): Value {
  return index.to('u32').ge(length.to('u32'));
}

/** Whether any lane is outside. A regular index needs only its least tested, against a shorter axis. */
function anyOutside(index: Value, length: Value): Value {
  const range = laneRange(index);
  return range ? isOutside(range.low, max(length.sub(range.span), 0)) : isOutside(index, length).any();
}

/** Of u32 lanes. Division is slow, so it runs only where an index is two periods or more from 0. */
function remainder(index: Value, period: Value): Value {
  const near = select(index.ge(period), index.sub(period), index);
  return branch(
    near.ge(period).any(),
    () => near.rem(period),
    () => near,
  );
}

/** The index inside an axis that stands for any i32 or u32 index. Under `fill` it is only safe to read, not the answer. */
export function indexWithin(index: Value, length: Value, rule: BorderRule): Value {
  const size = length.to('u32');
  if (rule === 'replicate' || rule === 'fill') return clamp(index, 0, length.to(index.element).sub(1)).to('i32');
  // Negative indices fold onto positive ones, as unsigned, so that no axis is too long for its period.
  const isNegative = index.lt(0);
  const folded = select(isNegative, rule === 'mirror' ? index.neg() : index.not(), index).to('u32');
  if (rule === 'wrap') {
    const phase = remainder(folded, size);
    return select(isNegative, size.sub(1).sub(phase), phase).to('i32');
  }
  const period = rule === 'reflect' ? size.mul(2) : select(size.eq(1), 1, size.mul(2).sub(2));
  const phase = remainder(folded, period);
  return min(phase, period.sub(phase).sub(rule === 'reflect' ? 1 : 0)).to('i32');
}

/** Reads at any x and y, with no branch. `fill` has the image's dtype, and is used under that rule only. */
export function sampleAnywhere(image: Source, at: Position, rule: BorderRule, fill: Value): Value {
  const value = image.at(
    at.move({ x: indexWithin(at.x, image.width, rule), y: indexWithin(at.y, image.height, rule) }),
  );
  if (rule !== 'fill') return value;
  return select(at.spread(isOutside(at.x, image.width).or(isOutside(at.y, image.height))), fill, value);
}

/** `sampleAnywhere` with a branch for the interior, where neighbouring pixels stay one wide load. */
export function sampleWithBorder(image: Source, at: Position, rule: BorderRule, fill: Value): Value {
  if (rule === 'fill') return sampleOrFill(image, at, fill);
  const [y, batch] = [indexWithin(at.y, image.height, rule), min(at.batch, image.batch.sub(1))];
  return branch(
    anyOutside(at.x, image.width),
    () => image.at(at.move({ x: indexWithin(at.x, image.width, rule), y })),
    () => image.within(at.move({ y, batch })),
  );
}

/** Reading outside an image is safe, so the edges keep the wide load too, and its stray lanes are replaced. */
function sampleOrFill(image: Source, at: Position, fill: Value): Value {
  const value = image.at(at.move({}));
  return branch(
    anyOutside(at.x, image.width).or(anyOutside(at.y, image.height)),
    () => select(at.spread(isOutside(at.x, image.width).or(isOutside(at.y, image.height))), fill, value),
    () => value,
  );
}
