// Taking an f64 apart and putting it together, comparing, and rounding to whole numbers.

export const FLOAT_PARTS = /* wgsl */ `
fn f64_sign(a: vec2u) -> u32 {
  return a.y & 0x80000000u;
}

fn f64_abs(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y & 0x7fffffffu);
}

fn f64_neg(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y ^ 0x80000000u);
}

fn f64_is_finite(a: vec2u) -> bool {
  return f64_abs(a).y < 0x7ff00000u;
}

fn f64_is_zero(a: vec2u) -> bool {
  return u64_is_zero(f64_abs(a));
}

fn f64_isNan(a: vec2u) -> bool {
  return (f64_abs(a).y | min(a.x, 1u)) > 0x7ff00000u;
}

fn f64_infinity_or_nan(sign: u32, isNan: bool) -> vec2u {
  return vec2u(0u, select(sign | 0x7ff00000u, 0x7ff80000u, isNan));
}

// A finite magnitude is its significand times two to its exponent.
fn f64_exponent(a: vec2u) -> i32 {
  return i32(max(f64_abs(a).y >> 20u, 1u)) - 1075;
}

fn f64_significand(a: vec2u) -> vec2u {
  return vec2u(a.x, (a.y & 0xfffffu) | select(0u, 0x100000u, f64_abs(a).y >= 0x100000u));
}

// How far left the significand must move to have 53 bits: 0 unless it is subnormal.
fn f64_deficit(a: vec2u) -> u32 {
  return u64_leading_zeros(f64_significand(a)) - 11u;
}

// The nearest f64 to bits × 2^exponent. Inexact bits are 55 or more, with the lowest set.
fn f64_nearest(sign: u32, bits: vec2u, exponent: i32) -> vec2u {
  let zeros = u64_leading_zeros(bits);
  let field = exponent + 1085 - i32(zeros);
  let guarded = u64_shr_sticky(i64_shl(bits, zeros), u32(9 - min(field, 0)));
  let rounded = u64_shr(i64_add(guarded, vec2u(1u + ((guarded.x >> 2u) & 1u), 0u)), 2u);
  // The leading bit, and a carry from rounding, add themselves to the exponent's field.
  let finite = vec2u(rounded.x, rounded.y + (u32(max(field, 0)) << 20u));
  return select(select(finite, vec2u(0u, 0x7ff00000u), field > 2045), vec2u(), zeros == 64u) | vec2u(0u, sign);
}

fn f64_eq(a: vec2u, b: vec2u) -> bool {
  return (all(a == b) & !f64_isNan(a)) | f64_is_zero(a | b);
}

fn f64_ne(a: vec2u, b: vec2u) -> bool {
  return !f64_eq(a, b);
}

// An i64 that sorts as the f64 does, with both zeros alike.
fn f64_rank(a: vec2u) -> vec2u {
  return i64_negate_if(f64_abs(a), i64_is_negative(a));
}

fn f64_lt(a: vec2u, b: vec2u) -> bool {
  return i64_lt(f64_rank(a), f64_rank(b)) & !f64_isNan(a) & !f64_isNan(b);
}

fn f64_le(a: vec2u, b: vec2u) -> bool {
  return i64_le(f64_rank(a), f64_rank(b)) & !f64_isNan(a) & !f64_isNan(b);
}

// The bits below the binary point, for a magnitude of 1 or more.
fn f64_fraction_mask(a: vec2u) -> vec2u {
  return u64_shr(vec2u(0xffffffffu, 0xfffffu), u32(min(f64_exponent(a) + 52, 52)));
}

// Adds to the fraction and then drops it. A magnitude below 1 has no such bits, and becomes 0 or 1 as told.
fn f64_whole(a: vec2u, increment: vec2u, smallIsOne: bool) -> vec2u {
  let small = vec2u(0u, f64_sign(a) | select(0u, 0x3ff00000u, smallIsOne));
  return select(i64_add(a, increment) & ~f64_fraction_mask(a), small, f64_abs(a).y < 0x3ff00000u);
}

fn f64_trunc(a: vec2u) -> vec2u {
  return f64_whole(a, vec2u(), false);
}

fn f64_floor(a: vec2u) -> vec2u {
  let away = i64_is_negative(a) & !f64_is_zero(a);
  return f64_whole(a, select(vec2u(), f64_fraction_mask(a), away), away);
}

fn f64_ceil(a: vec2u) -> vec2u {
  return f64_neg(f64_floor(f64_neg(a)));
}

fn f64_round(a: vec2u) -> vec2u {
  let mask = f64_fraction_mask(a);
  let isOdd = !u64_is_zero(a & i64_shl(mask, 1u) & ~mask);
  let increment = i64_add(u64_shr(mask, 1u), vec2u(u32(isOdd), 0u));
  return f64_whole(a, increment, u64_lt(vec2u(0u, 0x3fe00000u), f64_abs(a)));
}
`;
