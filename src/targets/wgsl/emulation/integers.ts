// 64-bit integers. WGSL takes the count of a 32-bit shift modulo 32, so `~count` stands for 31 − count.

export const INTEGERS = /* wgsl */ `
fn i64_add(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn i64_sub(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn i64_negate_if(a: vec2u, negate: bool) -> vec2u {
  return select(a, i64_sub(vec2u(), a), negate);
}

fn i64_is_negative(a: vec2u) -> bool {
  return a.y >= 0x80000000u;
}

fn i64_abs(a: vec2u) -> vec2u {
  return i64_negate_if(a, i64_is_negative(a));
}

fn i64_mul(a: vec2u, b: vec2u) -> vec2u {
  let low = vec2u(a.x, b.x) & vec2u(0xffffu);
  let high = vec2u(a.x, b.x) >> vec2u(16u);
  let first = high.x * low.y + ((low.x * low.y) >> 16u);
  let second = low.x * high.y + (first & 0xffffu);
  return vec2u(a.x * b.x, high.x * high.y + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

fn i64_div(a: vec2u, b: vec2u) -> vec2u {
  let divisor = i64_abs(b);
  var quotient = i64_abs(a);
  var rest = vec2u();
  for (var bit = 0; bit < 64; bit++) {
    rest = i64_shl(rest, 1u) | vec2u(quotient.y >> 31u, 0u);
    let fits = !u64_lt(rest, divisor);
    rest = select(rest, i64_sub(rest, divisor), fits);
    quotient = i64_shl(quotient, 1u) | vec2u(u32(fits), 0u);
  }
  return i64_negate_if(quotient, i64_is_negative(a ^ b));
}

fn i64_rem(a: vec2u, b: vec2u) -> vec2u {
  return i64_sub(a, i64_mul(i64_div(a, b), b));
}

fn i64_shl(a: vec2u, count: u32) -> vec2u {
  let low = a.x << count;
  return select(vec2u(low, (a.y << count) | ((a.x >> 1u) >> ~count)), vec2u(0u, low), count >= 32u);
}

fn u64_shr(a: vec2u, count: u32) -> vec2u {
  let high = a.y >> count;
  return select(vec2u((a.x >> count) | ((a.y << 1u) << ~count), high), vec2u(high, 0u), count >= 32u);
}

fn i64_shr(a: vec2u, count: u32) -> vec2u {
  let sign = vec2u(u32(i32(a.y) >> 31u));
  return u64_shr(a ^ sign, count) ^ sign;
}

// Takes any count, and sets the lowest bit if a set bit falls off, so that the result still rounds correctly.
fn u64_shr_sticky(a: vec2u, count: u32) -> vec2u {
  let capped = min(count, 63u);
  let below = ~(0xffffffffu << capped);
  let lost = select(a.x & below, a.x | (a.y & below), capped >= 32u);
  return u64_shr(a, capped) | vec2u(min(lost, 1u), 0u);
}

fn u64_leading_zeros(a: vec2u) -> u32 {
  return countLeadingZeros(select(a.y, a.x, a.y == 0u)) + select(0u, 32u, a.y == 0u);
}

fn i64_popcount(a: vec2u) -> vec2u {
  return vec2u(countOneBits(a.x) + countOneBits(a.y), 0u);
}

fn u64_is_zero(a: vec2u) -> bool {
  return (a.x | a.y) == 0u;
}

fn u64_lt(a: vec2u, b: vec2u) -> bool {
  return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn i64_lt(a: vec2u, b: vec2u) -> bool {
  return select(i32(a.y) < i32(b.y), a.x < b.x, a.y == b.y);
}

fn i64_le(a: vec2u, b: vec2u) -> bool {
  return !i64_lt(b, a);
}

fn i64_eq(a: vec2u, b: vec2u) -> bool {
  return all(a == b);
}

fn i64_ne(a: vec2u, b: vec2u) -> bool {
  return any(a != b);
}
`;
