// The operands and result dtypes of users' own operations. This file is compiled, never run.

import { constant, defineOperation, type Image, loop, type Traced } from 'foveal';

declare const [u8, i16, f32, loaded]: [Image<'u8'>, Image<'i16'>, Image<'f32'>, Image];
declare const value: Traced;

/** Compiles only if the two types are the same. */
declare function same<A>(value: A): <B>(other: B, ...proof: [A, B] extends [B, A] ? [] : [never]) => void;

const scaled = defineOperation((a, b) => a.mul(b));
same(scaled(u8, 2))(u8);
same(scaled(2, i16))(i16);
same(scaled([1, 2, 3], f32))(f32);
same(scaled(i16, u8))(i16);
same(scaled(loaded, u8))(loaded);
same(defineOperation((a) => [a, 1], { dtype: 'f32', border: 0 })(u8))(f32);
same(defineOperation((a) => a.at(1, 0), { border: 'wrap' })(u8))(u8);

const total = defineOperation((...all) => all.reduce((a, b) => a.add(b)));
same(total(u8, 1, f32))(u8);
same(total(...[i16, i16].map((image) => image)))(i16);

same(loop(3, 0, (sum, turn) => sum.add(turn)))(value);
same(loop({ from: -1, to: 1 }, [0, constant(1)], ([a, b]) => [b, a])[1])(value);

// @ts-expect-error: an operand is missing.
scaled(u8);
// @ts-expect-error: there is one too many.
scaled(u8, 1, 2);
// @ts-expect-error: text is no operand.
scaled(u8, '2');
// @ts-expect-error: a value has no such method.
defineOperation((a) => a.plus(1));
// @ts-expect-error: a value is not a number.
defineOperation((a) => a * 2);
// @ts-expect-error: nothing is returned.
defineOperation(() => {});
// @ts-expect-error: without `dtype`, a result is not of whatever type is wanted.
export const wrong: Image<'f32'> = scaled(u8, 2);
