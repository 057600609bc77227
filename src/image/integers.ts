export function ceilDivide(value: number, divisor: number): number {
  return Math.ceil(value / divisor);
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export function nextPowerOfTwo(value: number): number {
  let power = value > 1 && value < 2 ** 30 ? 1 << (31 - Math.clz32(value)) : 1;
  while (power < value) power *= 2;
  return power;
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

export function leastCommonMultiple(a: number, b: number): number {
  return (a / greatestCommonDivisor(a, b)) * b;
}

export function clampNumber(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** `[make(0), make(1), …, make(count - 1)]`. */
export function times<T>(count: number, make: (index: number) => T): T[] {
  const items: T[] = [];
  for (let index = 0; index < count; index++) items.push(make(index));
  return items;
}

export function chunksOf<T>(items: readonly T[], size: number): T[][] {
  return times(ceilDivide(items.length, size), (chunk) => items.slice(chunk * size, (chunk + 1) * size));
}
