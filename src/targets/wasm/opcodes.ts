// Instruction encodings, by the names of the WebAssembly specification.

import { internalError } from '../../image/errors.js';
import { unsignedLeb } from './module.js';

/** Consecutive opcodes from the key. A name that starts with a dot has the type of the one before it. */
type Runs = Record<number, string>;

const COMPARE_INTEGERS = '.ne .lt_s .lt_u .gt_s .gt_u .le_s .le_u';
const COMPARE_FLOATS = '.ne .lt .gt .le';
const INTEGER_MATH = '.ctz .popcnt .add .sub .mul .div_s .div_u .rem_s .rem_u .and .or .xor .shl .shr_s .shr_u';
const FLOAT_MATH = '.neg .ceil .floor .trunc .nearest .sqrt .add .sub .mul .div';
const SHIFTS_AND_SUMS = '.shr_s .shr_u .add .add_sat_s .add_sat_u .sub .sub_sat_s .sub_sat_u';

const CORE: Runs = {
  2: 'block loop if else',
  11: 'end br br_if',
  26: 'drop select',
  32: 'local.get .set .tee global.get .set',
  40: 'i32.load i64.load f32.load f64.load i32.load8_s .load8_u .load16_s .load16_u',
  54: 'i32.store i64.store f32.store f64.store i32.store8 .store16',
  65: 'i32.const i64.const f32.const f64.const',
  69: `i32.eqz .eq ${COMPARE_INTEGERS}`,
  80: `i64.eqz .eq ${COMPARE_INTEGERS}`,
  91: `f32.eq ${COMPARE_FLOATS}`,
  97: `f64.eq ${COMPARE_FLOATS}`,
  103: `i32.clz ${INTEGER_MATH}`,
  121: `i64.clz ${INTEGER_MATH}`,
  139: `f32.abs ${FLOAT_MATH}`,
  153: `f64.abs ${FLOAT_MATH}`,
  167: 'i32.wrap_i64',
  172: 'i64.extend_i32_s .extend_i32_u',
  178: 'f32.convert_i32_s .convert_i32_u .convert_i64_s .convert_i64_u .demote_f64',
  183: 'f64.convert_i32_s .convert_i32_u .convert_i64_s .convert_i64_u .promote_f32',
  188: 'i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64',
};

const SATURATING: Runs = {
  0: 'i32.trunc_sat_f32_s .trunc_sat_f32_u .trunc_sat_f64_s .trunc_sat_f64_u i64.trunc_sat_f32_s',
  6: 'i64.trunc_sat_f64_s',
};

const ATOMIC: Runs = { 30: 'i32.atomic.rmw.add', 51: 'i32.atomic.rmw.or', 72: 'i32.atomic.rmw.cmpxchg' };

const SIMD: Runs = {
  0: 'v128.load',
  9: 'v128.load32_splat',
  11: 'v128.store .const i8x16.shuffle .swizzle .splat i16x8.splat i32x4.splat i64x2.splat f32x4.splat f64x2.splat',
  21: 'i8x16.extract_lane_s .extract_lane_u .replace_lane i16x8.extract_lane_s .extract_lane_u .replace_lane',
  27: 'i32x4.extract_lane .replace_lane i64x2.extract_lane .replace_lane',
  31: 'f32x4.extract_lane .replace_lane f64x2.extract_lane .replace_lane',
  35: `i8x16.eq ${COMPARE_INTEGERS}`,
  45: `i16x8.eq ${COMPARE_INTEGERS}`,
  55: `i32x4.eq ${COMPARE_INTEGERS}`,
  65: `f32x4.eq ${COMPARE_FLOATS}`,
  71: `f64x2.eq ${COMPARE_FLOATS}`,
  77: 'v128.not .and .andnot .or .xor .bitselect .any_true',
  84: 'v128.load8_lane .load16_lane .load32_lane .load64_lane',
  88: 'v128.store8_lane .store16_lane .store32_lane .store64_lane .load32_zero .load64_zero',
  94: 'f32x4.demote_f64x2_zero f64x2.promote_low_f32x4 i8x16.abs .neg .popcnt',
  100: 'i8x16.bitmask',
  101: `i8x16.narrow_i16x8_s .narrow_i16x8_u f32x4.ceil .floor .trunc .nearest i8x16.shl ${SHIFTS_AND_SUMS}`,
  116: 'f64x2.ceil .floor i8x16.min_s .min_u .max_s .max_u f64x2.trunc i8x16.avgr_u',
  128: 'i16x8.abs',
  133: 'i16x8.narrow_i32x4_s .narrow_i32x4_u',
  135: 'i16x8.extend_low_i8x16_s .extend_high_i8x16_s .extend_low_i8x16_u .extend_high_i8x16_u',
  139: `i16x8.shl ${SHIFTS_AND_SUMS} f64x2.nearest i16x8.mul .min_s .min_u .max_s .max_u`,
  155: 'i16x8.avgr_u',
  160: 'i32x4.abs',
  167: 'i32x4.extend_low_i16x8_s .extend_high_i16x8_s .extend_low_i16x8_u .extend_high_i16x8_u .shl .shr_s .shr_u .add',
  177: 'i32x4.sub',
  181: 'i32x4.mul .min_s .min_u .max_s .max_u .dot_i16x8_s',
  190: 'i32x4.extmul_low_i16x8_u .extmul_high_i16x8_u i64x2.abs',
  199: 'i64x2.extend_low_i32x4_s .extend_high_i32x4_s .extend_low_i32x4_u .extend_high_i32x4_u .shl .shr_s .shr_u .add',
  209: 'i64x2.sub',
  213: 'i64x2.mul .eq .ne .lt_s .gt_s .le_s',
  222: 'i64x2.extmul_low_i32x4_u .extmul_high_i32x4_u f32x4.abs .neg',
  227: 'f32x4.sqrt .add .sub .mul .div .min .max .pmin .pmax f64x2.abs .neg',
  239: 'f64x2.sqrt .add .sub .mul .div .min .max .pmin .pmax',
  248: 'i32x4.trunc_sat_f32x4_s .trunc_sat_f32x4_u f32x4.convert_i32x4_s .convert_i32x4_u',
  252: 'i32x4.trunc_sat_f64x2_s_zero .trunc_sat_f64x2_u_zero f64x2.convert_low_i32x4_s .convert_low_i32x4_u',
  261: 'f32x4.relaxed_madd .relaxed_nmadd f64x2.relaxed_madd',
};

function* encodings(runs: Runs, prefix?: number): Generator<[string, number[]]> {
  for (const [first, names] of Object.entries(runs)) {
    let type = '';
    for (const [step, name] of names.split(' ').entries()) {
      const code = Number(first) + step;
      type = name.split('.')[0] || type;
      yield [name.startsWith('.') ? type + name : name, prefix ? [prefix, ...unsignedLeb(code)] : [code]];
    }
  }
}

const OPCODES = new Map([
  ...encodings(CORE),
  ...encodings(SATURATING, 0xfc),
  ...encodings(SIMD, 0xfd),
  ...encodings(ATOMIC, 0xfe),
]);

/** The encoding of the first of these names that exists. */
export function opcode(...names: string[]): number[] {
  for (const name of names) {
    const code = OPCODES.get(name);
    if (code) return code;
  }
  throw internalError(`Wasm has no ${names[0]}`);
}
