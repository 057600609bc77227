// IEEE 754 arithmetic on f64, rounded to nearest even, with subnormals.

export const FLOAT_ARITHMETIC = /* wgsl */ `
fn f64_add(a: vec2u, b: vec2u) -> vec2u {
  let swap = u64_lt(f64_abs(a), f64_abs(b));
  let large = select(a, b, swap);
  let small = select(b, a, swap);
  let cancels = i64_is_negative(a ^ b);
  let aligned = u64_shr_sticky(i64_shl(f64_significand(small), 10u), u32(f64_exponent(large) - f64_exponent(small)));
  let sum = i64_add(i64_shl(f64_significand(large), 10u), i64_negate_if(aligned, cancels));
  let sign = f64_sign(select(large, a & b, u64_is_zero(sum)));
  let special = select(large, f64_infinity_or_nan(0u, true), cancels & !f64_is_finite(small));
  return select(special, f64_nearest(sign, sum, f64_exponent(large) - 10), f64_is_finite(large));
}

fn f64_sub(a: vec2u, b: vec2u) -> vec2u {
  return f64_add(a, f64_neg(b));
}

// Digits of 14 bits, so that a column of their products cannot overflow.
fn u64_digits(a: vec2u) -> vec4u {
  return vec4u(a.x, a.x >> 14u, (a.x >> 28u) | (a.y << 4u), a.y >> 10u) & vec4u(0x3fffu);
}

// The product of two 53-bit numbers, without its lowest 42 bits, which stick.
fn u64_sticky_product(a: vec2u, b: vec2u) -> vec2u {
  let p = u64_digits(a);
  let q = u64_digits(b);
  let c0 = p.x * q.x;
  let c1 = dot(p.xy, q.yx) + (c0 >> 14u);
  let c2 = dot(p.xyz, q.zyx) + (c1 >> 14u);
  let c3 = dot(p, q.wzyx) + (c2 >> 14u);
  let c4 = dot(p.yzw, q.wzy) + (c3 >> 14u);
  let c5 = dot(p.zw, q.wz) + (c4 >> 14u);
  let sticky = min((c0 | c1 | c2) & 0x3fffu, 1u);
  return vec2u(sticky | (c3 & 0x3fffu) | ((c4 & 0x3fffu) << 14u) | (c5 << 28u), (c5 >> 4u) + ((p.w * q.w) << 10u));
}

fn f64_mul(a: vec2u, b: vec2u) -> vec2u {
  let swap = u64_lt(f64_abs(a), f64_abs(b));
  let large = select(a, b, swap);
  let small = select(b, a, swap);
  // If the larger is subnormal too, the product is 0 whatever its bits.
  let deficit = f64_deficit(small);
  let product = u64_sticky_product(f64_significand(large), i64_shl(f64_significand(small), deficit));
  let sign = f64_sign(a ^ b);
  let finite = f64_nearest(sign, product, f64_exponent(a) + f64_exponent(b) + 42 - i32(deficit));
  return select(f64_infinity_or_nan(sign, f64_isNan(large) | f64_is_zero(small)), finite, f64_is_finite(large));
}

fn f64_polynomial(x: vec2u, coefficients: array<vec2u, 12>, count: i32) -> vec2u {
  var sum = coefficients[count - 1];
  for (var power = count - 2; power >= 0; power--) {
    sum = f64_add(f64_mul(sum, x), coefficients[power]);
  }
  return sum;
}

// Turns an estimate within 1 of the truth into its floor, with the lowest bit set if it is inexact.
fn u64_settle(estimate: vec2u, rest: vec2u) -> vec2u {
  return i64_sub(estimate, vec2u(rest.y >> 31u, 0u)) | vec2u(u32(!u64_is_zero(rest)), 0u);
}

// a × 2^56 / b for 53-bit numbers: long division, with each signed digit estimated in f32 and the rest kept exactly.
fn u64_sticky_quotient(a: vec2u, b: vec2u) -> vec2u {
  let scale = 16384.0 / f32(b.y);
  var quotient = vec2u();
  var rest = a;
  for (var step = 0; step < 4; step++) {
    let digit = i32_to_i64(i32(round(f32(i32(rest.y)) * scale)));
    rest = i64_sub(i64_shl(rest, 14u), i64_mul(digit, b));
    quotient = i64_add(i64_shl(quotient, 14u), digit);
  }
  return u64_settle(quotient, rest);
}

fn f64_div(a: vec2u, b: vec2u) -> vec2u {
  let deficits = vec2u(f64_deficit(a), f64_deficit(b));
  let quotient = u64_sticky_quotient(i64_shl(f64_significand(a), deficits.x), i64_shl(f64_significand(b), deficits.y));
  let exponent = f64_exponent(a) - f64_exponent(b) + i32(deficits.y - deficits.x) - 56;
  let sign = f64_sign(a ^ b);
  let finite = f64_nearest(sign, select(vec2u(), quotient, f64_is_finite(b)), exponent);
  let isNan = f64_isNan(a) | f64_isNan(b) | f64_is_zero(a | b) | !(f64_is_finite(a) | f64_is_finite(b));
  return select(finite, f64_infinity_or_nan(sign, isNan), isNan | f64_is_zero(b) | !f64_is_finite(a));
}

fn i64_roughly(a: vec2u) -> f32 {
  return f32(i32(a.y)) * 4294967296.0 + f32(a.x);
}

// The root of a × 2^60 for 53 or 54 bits: the f32 root, then three more signed digits, as in long division.
fn u64_sticky_root(a: vec2u) -> vec2u {
  var root = vec2u(u32(sqrt(i64_roughly(a))), 0u);
  var rest = i64_sub(a, i64_mul(root, root));
  for (var step = 0; step < 3; step++) {
    let digit = i32_to_i64(i32(round(512.0 * i64_roughly(rest) / i64_roughly(root))));
    rest = i64_sub(i64_shl(rest, 20u), i64_mul(digit, i64_add(i64_shl(root, 11u), digit)));
    root = i64_add(i64_shl(root, 10u), digit);
  }
  return u64_settle(root, rest);
}

fn f64_sqrt(a: vec2u) -> vec2u {
  let deficit = f64_deficit(a);
  let exponent = f64_exponent(a) - i32(deficit);
  let root = u64_sticky_root(i64_shl(f64_significand(a), deficit + u32(exponent & 1)));
  let positive = select(a, f64_nearest(0u, root, (exponent >> 1u) - 30), f64_is_finite(a));
  return select(select(positive, f64_infinity_or_nan(0u, true), i64_is_negative(a)), a, f64_is_zero(a));
}
`;
