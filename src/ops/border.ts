// What lies outside an image: one idea for every operation that reads past an edge.

import type { Position, Source } from '../engine/index.js';
import type { Checks } from '../image/checks.js';
import { branch, clamp, min, select, type Value } from '../kernel/index.js';

/** `reflect` repeats the edge pixel, and `mirror` does not. A number fills the outside. */
export type Border = 'replicate' | 'reflect' | 'mirror' | 'wrap' | number;

/** The structural part of a border, for a variant. The number to fill with is an argument. */
export type BorderRule = Exclude<Border, number> | 'fill';

const NAMED_BORDERS = ['replicate', 'reflect', 'mirror', 'wrap'] as const;

export function checkBorder(check: Checks, border: unknown): { rule: BorderRule; fill: number } {
  if (typeof border === 'number') return { rule: 'fill', fill: border };
  const rule = NAMED_BORDERS.find((name) => name === border);
  if (!rule) throw check.invalid('border', "'replicate', 'reflect', 'mirror', 'wrap' or a number", border);
  return { rule, fill: 0 };
}

/** A remainder that is never negative. Division is slow, so it runs only for indices more than a period outside. */
function modulo(index: Value, period: Value): Value {
  const raise = (value: Value): Value => select(value.lt(0), value.add(period), value);
  const near = raise(select(index.ge(period), index.sub(period), index));
  return branch(
    isOutside(near, period).any(),
    () => raise(index.rem(period)),
    () => near,
  );
}

export function isOutside(index: Value, length: Value): Value {
  return index.to('u32').ge(length.to('u32'));
}

/** The index inside an axis that stands for any i32 index. Under `fill` it is only safe to read, not the answer. */
export function indexWithin(index: Value, length: Value, rule: BorderRule): Value {
  if (rule === 'replicate' || rule === 'fill') return clamp(index, 0, length.sub(1));
  if (rule === 'wrap') return modulo(index, length);
  const twice = length.mul(2);
  const period = rule === 'reflect' ? twice : select(length.eq(1), 1, twice.sub(2));
  const phase = modulo(index, period);
  return min(phase, period.sub(phase).sub(rule === 'reflect' ? 1 : 0));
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
  return branch(
    isOutside(at.x, image.width).any(),
    () => sampleAnywhere(image, at, rule, fill),
    () => {
      const value = image.at(at.move({ y: indexWithin(at.y, image.height, rule) }));
      return rule === 'fill' ? select(at.spread(isOutside(at.y, image.height)), fill, value) : value;
    },
  );
}
