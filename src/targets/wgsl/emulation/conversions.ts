// Conversions to and from the 64-bit types. Floats truncate to integers, and round to nearest even otherwise.

export const CONVERSIONS = /* wgsl */ `
fn i32_to_i64(a: i32) -> vec2u {
  return vec2u(u32(a), u32(a >> 31u));
}

fn u32_to_i64(a: u32) -> vec2u {
  return vec2u(a, 0u);
}

fn i64_to_i32(a: vec2u) -> i32 {
  return i32(a.x);
}

fn i64_to_u32(a: vec2u) -> u32 {
  return a.x;
}

// bits × 2^exponent, which must be 0 or a normal f64.
fn f64_exactly(sign: u32, bits: u32, exponent: i32) -> vec2u {
  let zeros = countLeadingZeros(bits);
  let top = bits << zeros;
  let high = (top >> 11u) + (u32(exponent + 1053 - i32(zeros)) << 20u);
  return vec2u(top << 21u, sign | select(high, 0u, bits == 0u));
}

fn u32_to_f64(a: u32) -> vec2u {
  return f64_exactly(0u, a, 0);
}

fn i32_to_f64(a: i32) -> vec2u {
  return f64_exactly(u32(a) & 0x80000000u, u32(abs(a)), 0);
}

fn i64_to_f64(a: vec2u) -> vec2u {
  return f64_nearest(f64_sign(a), i64_abs(a), 0);
}

fn f32_to_f64(a: f32) -> vec2u {
  let bits = bitcast<u32>(a);
  let field = (bits >> 23u) & 0xffu;
  let significand = (bits & 0x7fffffu) | select(0u, 0x800000u, field > 0u);
  // The all-ones field of infinity and NaN becomes the wider all-ones field.
  return f64_exactly(bits & 0x80000000u, significand, select(i32(max(field, 1u)) - 150, 1001, field == 0xffu));
}

fn f64_to_f32(a: vec2u) -> f32 {
  let field = f64_exponent(a) + 178;
  let guarded = u64_shr_sticky(f64_significand(a), u32(27 - min(field, 0))).x;
  let rounded = ((guarded + 1u + ((guarded >> 2u) & 1u)) >> 2u) + (u32(max(field, 0)) << 23u);
  let special = select(0x7f800000u, 0x7fc00000u, f64_isNan(a));
  return bitcast<f32>(f64_sign(a) | select(rounded, special, field > 253));
}

fn f64_to_i64(a: vec2u) -> vec2u {
  let whole = u64_shr(i64_shl(f64_significand(a), 11u), u32(11 - f64_exponent(a)));
  return i64_negate_if(select(whole, vec2u(), f64_abs(a).y < 0x3ff00000u), i64_is_negative(a));
}

fn f64_to_u32(a: vec2u) -> u32 {
  let top = 0x80000000u | (a.y << 11u) | (a.x >> 21u);
  return select(top >> (1054u - (a.y >> 20u)), 0u, f64_abs(a).y < 0x3ff00000u);
}

fn f64_to_i32(a: vec2u) -> i32 {
  let magnitude = i32(f64_to_u32(f64_abs(a)));
  return select(magnitude, -magnitude, i64_is_negative(a));
}

fn f32_to_i64(a: f32) -> vec2u {
  return f64_to_i64(f32_to_f64(a));
}

// Bits that an f64 cannot hold are made to stick first, so that only the last step rounds.
fn i64_to_f32(a: vec2u) -> f32 {
  let stuck = vec2u((a.x | ((a.x & 0x7ffu) + 0x7ffu)) & ~0x7ffu, a.y);
  return f64_to_f32(i64_to_f64(select(a, stuck, i64_abs(a).y >= 0x200000u)));
}
`;
