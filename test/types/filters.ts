// The result dtypes of the filters. This file is compiled, never run.

import { convolve, convolveSeparable, dilate, gaussianBlur, type Image, sobel } from 'foveal';

declare const [u8, i16, i32, f32]: [Image<'u8'>, Image<'i16'>, Image<'i32'>, Image<'f32'>];

/** Compiles only if the two types are the same. */
declare function same<A>(value: A): <B>(other: B, ...proof: [A, B] extends [B, A] ? [] : [never]) => void;

same(convolve(u8, [[1]]))(u8);
same(convolveSeparable(u8, [1], new Float32Array(3), { dtype: 'f32' }))(f32);
same(gaussianBlur(i16, { sigma: [1, 2] }))(i16);
same(dilate(f32))(f32);
same(sobel(u8, { axis: 'x' }))(i16);
same(sobel(i16, { axis: 'y' }))(i32);
same(sobel(u8, { axis: 'x', dtype: 'f32' }))(f32);

// @ts-expect-error: without `dtype`, a result is not of whatever type is wanted.
export const wrong: Image<'f32'> = convolve(u8, [[1]]);
