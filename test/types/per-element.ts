// The result dtypes of the per-element functions. This file is compiled, never run.

import {
  abs,
  absdiff,
  add,
  addWeighted,
  bitwiseAnd,
  bitwiseNot,
  type CommonDType,
  cartToPolar,
  clamp,
  compare,
  convert,
  type DType,
  divide,
  exp,
  type Image,
  inRange,
  isNan,
  type KeptImage,
  log,
  magnitude,
  maximum,
  minimum,
  multiply,
  phase,
  polarToCart,
  pow,
  sqrt,
  subtract,
  threshold,
  where,
} from 'foveal';

type Same<A, B> = [A, B] extends [B, A] ? true : false;

/** Compiles only if the image's dtype is exactly `Expected`. */
declare function dtypeIs<Expected extends DType>(): <Actual extends DType>(
  image: Image<Actual>,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [never]
) => void;

declare const u8: Image<'u8'>;
declare const i8: Image<'i8'>;
declare const u16: Image<'u16'>;
declare const i16: Image<'i16'>;
declare const u32: Image<'u32'>;
declare const i32: Image<'i32'>;
declare const f32: Image<'f32'>;
declare const f64: Image<'f64'>;
declare const kept: KeptImage<'u16'>;
declare const loaded: Image<'u8' | 'u16'>;
declare const anything: Image;
declare const number: number;

// @ts-expect-error The check itself can fail,
dtypeIs<'u8'>()(i8);
// @ts-expect-error also on a type that is too wide.
dtypeIs<'u8'>()(loaded);

dtypeIs<'u8'>()(add(u8, u8));
dtypeIs<'u8'>()(add(u8, 1.5));
dtypeIs<'i16'>()(subtract([1, 2, 3], i16));
dtypeIs<'u16'>()(absdiff(kept, u8));
dtypeIs<'f32'>()(add(u8, u8, { dtype: 'f32' }));
dtypeIs<'u8' | 'u16'>()(add(loaded, 1));
dtypeIs<DType>()(add(anything, anything));

dtypeIs<'i16'>()(add(u8, i8));
dtypeIs<'i32'>()(minimum(u16, i8));
dtypeIs<'u32'>()(maximum(u32, u16));
dtypeIs<'f32'>()(multiply(u8, f32, { scale: 2 }));
dtypeIs<'f64'>()(multiply(i32, f32));
dtypeIs<'f64'>()(add(u32, i8));
dtypeIs<'f32'>()(addWeighted(u8, 0.05, f32, 0.95));
dtypeIs<'u8'>()(addWeighted(u8, 0.05, f32, 0.95, { dtype: 'u8', gamma: 1 }));
dtypeIs<'i8'>()(abs(i8));
dtypeIs<'u8'>()(pow(u8, 2));
dtypeIs<'f32'>()(pow(u8, f32));
dtypeIs<'u8'>()(clamp(u8, 0, [1, 2]));
dtypeIs<'i16'>()(clamp(u8, i8, 9));
dtypeIs<'i8'>()(convert(f64, 'i8', { scale: 2 }));
dtypeIs<'f32'>()(bitwiseNot(f32));
dtypeIs<'u16'>()(bitwiseAnd(u16, 0xff));

dtypeIs<'f32'>()(divide(u8, u8));
dtypeIs<'f32'>()(divide(1, i16));
dtypeIs<'f64'>()(divide(u8, i32));
dtypeIs<'f32'>()(divide(u16, i16));
dtypeIs<'u8'>()(divide(u8, u8, { dtype: 'u8' }));
dtypeIs<'f32'>()(sqrt(u16));
dtypeIs<'f64'>()(exp(u32));
dtypeIs<'f32' | 'f64'>()(log(anything));
dtypeIs<'f32'>()(magnitude(i16, i16, { squared: true }));
dtypeIs<'f64'>()(phase(f32, f64));
dtypeIs<'u16'>()(cartToPolar(f32, f32, { degrees: true, dtype: 'u16' }).angle);
dtypeIs<'f32'>()(polarToCart(1, f32).x);

dtypeIs<'u8'>()(compare(f64, '<', 1));
dtypeIs<'f32'>()(isNan(f64, { dtype: 'f32' }));
dtypeIs<'u8'>()(inRange(f32, 0, [1, 2, 3]));
dtypeIs<'u8'>()(threshold(f32, 0.5));
dtypeIs<'u8'>()(threshold(f32, f64, { mode: 'binaryInverse' }));
dtypeIs<'u16'>()(threshold(f32, 0.5, { value: 900, dtype: 'u16' }));
dtypeIs<'i16'>()(threshold(i16, 0, { mode: 'toZero' }));
dtypeIs<'f32'>()(threshold(u8, f32, { mode: 'truncate' }));

dtypeIs<'i8'>()(where(f64, i8, 0.5));
dtypeIs<'i16'>()(where(f64, u8, i8));
dtypeIs<'u8'>()(where(f32, 0, 255));
dtypeIs<'u8'>()(where(f32, [255, 0, 10], 199));
dtypeIs<'f32'>()(where(u8, 0, 256));
dtypeIs<'f32'>()(where(u8, -1, 0.5));
dtypeIs<'u8' | 'f32'>()(where(u8, number, 0));
dtypeIs<'i32'>()(where(u8, 0, 1, { dtype: 'i32' }));

export function doubled<T extends DType>(image: Image<T>): Image<CommonDType<T, T>> {
  return add(image, image);
}

// @ts-expect-error The type that a result is assigned to does not choose its dtype.
export const widened: Image<'f32'> = add(u8, u8);
// @ts-expect-error There is no such dtype.
add(u8, u8, { dtype: 'u64' });
// @ts-expect-error There is no such relation.
compare(u8, '=', 1);
// @ts-expect-error A mask is an image.
where(1, u8, u8);

// @ts-expect-error: a third image is not the options.
add(u8, u8, u8);
