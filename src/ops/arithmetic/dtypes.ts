// Which dtype a result has, and in which it is worked out.

import { bytesOf, DTYPES, type DType, isFloat, rangeOf } from '../../image/dtype.js';

/** The dtypes that hold every value of each. */
interface Holders {
  u8: 'u8' | 'u16' | 'i16' | 'u32' | 'i32' | 'f32' | 'f64';
  i8: 'i8' | 'i16' | 'i32' | 'f32' | 'f64';
  u16: 'u16' | 'u32' | 'i32' | 'f32' | 'f64';
  i16: 'i16' | 'i32' | 'f32' | 'f64';
  u32: 'u32' | 'f64';
  i32: 'i32' | 'f64';
  f32: 'f32' | 'f64';
  f64: 'f64';
}

type Smallest<Set, Order = ['u8', 'i8', 'u16', 'i16', 'u32', 'i32', 'f32']> = Order extends [
  infer First extends DType,
  ...infer Rest,
]
  ? First extends Set
    ? First
    : Smallest<Set, Rest>
  : 'f64';

type SmallestHolder<A extends DType, B extends DType> = A extends DType
  ? B extends DType
    ? Smallest<Holders[A] & Holders[B]>
    : never
  : never;

/** The smallest dtype that holds every value of two others. `never` stands for a number, which changes nothing. */
export type CommonDType<A extends DType, B extends DType> = [A] extends [never]
  ? B
  : [B] extends [never]
    ? A
    : SmallestHolder<A, B>;

/** The dtype of a quotient, a root and the like: f32, or f64 from 32-bit integers and f64. */
export type FloatDType<A extends DType, B extends DType = never> = CommonDType<CommonDType<A, 'f32'>, B>;

function holds(holder: DType, held: DType): boolean {
  if (isFloat(holder)) return holder === held || bytesOf(holder) > bytesOf(held);
  return rangeOf(holder).min <= rangeOf(held).min && rangeOf(holder).max >= rangeOf(held).max;
}

export function commonDType(dtypes: readonly DType[]): DType {
  if (dtypes.every((dtype) => dtype === dtypes[0])) return dtypes[0];
  return DTYPES.find((holder) => dtypes.every((dtype) => holds(holder, dtype))) as DType;
}

export function floatDType(dtypes: readonly DType[]): 'f32' | 'f64' {
  return dtypes.every((dtype) => holds('f32', dtype)) ? 'f32' : 'f64';
}
