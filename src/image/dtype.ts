/** The type of an image's elements. */
export type DType = 'u8' | 'i8' | 'u16' | 'i16' | 'u32' | 'i32' | 'f32' | 'f64';

interface TypedArrays {
  u8: Uint8Array;
  i8: Int8Array;
  u16: Uint16Array;
  i16: Int16Array;
  u32: Uint32Array;
  i32: Int32Array;
  f32: Float32Array;
  f64: Float64Array;
}

/** The typed array that holds elements of a dtype. */
export type ArrayOf<T extends DType = DType> = TypedArrays[T];

/** Any array that can hold pixels. */
export type PixelArray = ArrayOf | Uint8ClampedArray;

/** The dtype of a typed array's elements. */
export type DTypeOf<A extends PixelArray> = A extends Uint8ClampedArray
  ? 'u8'
  : { [T in DType]: A extends TypedArrays[T] ? T : never }[DType];

const ARRAYS = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  u32: Uint32Array,
  i32: Int32Array,
  f32: Float32Array,
  f64: Float64Array,
};

export const DTYPES = Object.keys(ARRAYS) as readonly DType[];

const RANGES: Record<DType, { min: number; max: number }> = {
  u8: { min: 0, max: 0xff },
  i8: { min: -0x80, max: 0x7f },
  u16: { min: 0, max: 0xffff },
  i16: { min: -0x8000, max: 0x7fff },
  u32: { min: 0, max: 0xffffffff },
  i32: { min: -0x80000000, max: 0x7fffffff },
  f32: { min: -Infinity, max: Infinity },
  f64: { min: -Infinity, max: Infinity },
};

export const FLOAT_DTYPES: readonly DType[] = ['f32', 'f64'];

export const LARGEST_F32 = 3.4028234663852886e38;

export function bytesOf(dtype: DType): number {
  return ARRAYS[dtype].BYTES_PER_ELEMENT;
}

export function rangeOf(dtype: DType): { readonly min: number; readonly max: number } {
  return RANGES[dtype];
}

export function isFloat(type: string): type is 'f32' | 'f64' {
  return type === 'f32' || type === 'f64';
}

export function newArray<T extends DType>(dtype: T, length: number): ArrayOf<T> {
  return new ARRAYS[dtype](length) as ArrayOf<T>;
}

/** Goes by the array's tag, because `instanceof` fails for arrays from another realm, such as a test sandbox. */
export function dtypeOfArray(data: unknown): DType | undefined {
  if (!ArrayBuffer.isView(data)) return undefined;
  const tag = (data as PixelArray)[Symbol.toStringTag];
  return tag === 'Uint8ClampedArray' ? 'u8' : DTYPES.find((dtype) => ARRAYS[dtype].name === tag);
}

export function bytesOfArray(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** The same memory, which must be aligned for the dtype. */
export function arrayOverBytes<T extends DType>(dtype: T, bytes: Uint8Array): ArrayOf<T> {
  return new ARRAYS[dtype](bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / bytesOf(dtype)) as ArrayOf<T>;
}

/** The number as an element of the dtype: rounded half to even and saturated, with NaN becoming an integer 0. */
export function saturateNumber(value: number, dtype: DType): number {
  if (dtype === 'f64') return value;
  if (dtype === 'f32') return Math.fround(value);
  const { min, max } = RANGES[dtype];
  const clamped = Math.min(Math.max(value, min), max);
  const rounded = Math.round(clamped);
  return (rounded - clamped === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded) || 0;
}
