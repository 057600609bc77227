// The result dtypes of reductions and scans. This file is compiled, never run.

import {
  all,
  any,
  countNonZero,
  type Extremes,
  histogram,
  type Image,
  integral,
  max,
  mean,
  min,
  minMaxLoc,
  otsuLevel,
  product,
  scan,
  sum,
} from 'foveal';

declare const [u8, i16, u32, f32, f64]: [Image<'u8'>, Image<'i16'>, Image<'u32'>, Image<'f32'>, Image<'f64'>];

/** Compiles only if the two types are the same. */
declare function same<A>(value: A): <B>(other: B, ...proof: [A, B] extends [B, A] ? [] : [never]) => void;

same(sum(u8))(f64);
same(sum(f32, { axis: ['x', 'channel'], mask: u8, nan: 0 }))(f32);
same(product(i16))(f64);
same(min(i16))(i16);
same(max(f64, { axis: 'batch' }))(f64);
same(mean(u8, { weights: f64 }))(f32);
same(mean(u32))(f64);
same(countNonZero(f32))(u32);
same(any(f32))(u8);
same(all(i16))(u8);

same(scan(u8))(u32);
same(scan(i16, { op: 'product' }).dtype)('i32' as const);
same(scan(f32, { axis: 'y', exclusive: true, keys: u8 }))(f32);
same(scan(i16, { op: 'max' }))(i16);
same(scan(f64, { op: 'count' }))(u32);
same(scan(u8, { dtype: 'f64' }))(f64);
same(integral(u8, { squared: true }))(f64);
same(integral(u8, { dtype: 'u32' }))(u32);
same(histogram(f32, { bins: 10 }))(u32);

minMaxLoc(u8) satisfies Promise<Extremes | null>;
otsuLevel(u8) satisfies Promise<number>;

// @ts-expect-error: the result may be null
minMaxLoc(u8) satisfies Promise<Extremes>;
// @ts-expect-error: not an axis
sum(u8, { axis: 'z' });
// @ts-expect-error: only a mean has weights
sum(u8, { weights: f32 });
// @ts-expect-error: a scan goes along one axis
scan(u8, { axis: ['x', 'y'] });
// @ts-expect-error: the type that is wanted does not choose the dtype
scan(u8) satisfies Image<'f64'>;
// @ts-expect-error: too narrow for sums
integral(u8, { dtype: 'u8' });
