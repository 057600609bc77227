// Cache keys for plain data. Unlike JSON, they tell NaN, the infinities and −0 apart.

/** Data that already has a key. */
export abstract class Keyed {
  abstract readonly key: string;
}

export function keyOf(value: unknown): string {
  // The length marks the end of a string, so nothing in it needs escaping.
  if (typeof value === 'string') return `${value.length}'${value}`;
  // Closures with one text can differ in what they captured.
  if (typeof value === 'function') return `function ${identityOf(value)}`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (value instanceof Keyed) return value.key;
  if (isList(value)) {
    let list = '[';
    for (const item of value) list += `${keyOf(item)},`;
    return `${list}]`;
  }
  let key = '{';
  for (const name in value) key += `${name}:${keyOf((value as Record<string, unknown>)[name])},`;
  return `${key}}`;
}

/** Whether two values have the same key, without making it. */
export function isSameData(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (a instanceof Keyed || b instanceof Keyed) return a instanceof Keyed && b instanceof Keyed && a.key === b.key;
  if (isList(a) || isList(b)) return isList(a) && isList(b) && areSameLists(a, b);
  let unmatched = 0;
  for (const name in a) {
    if (!(name in b && isSameData(a[name as keyof object], b[name as keyof object]))) return false;
    unmatched++;
  }
  for (const _ in b) unmatched--;
  return unmatched === 0;
}

/** From the end, where a graph's list has its results, which differ soonest. */
export function areSameLists(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  for (let at = a.length - 1; at >= 0; at--) if (!Object.is(a[at], b[at]) && !isSameData(a[at], b[at])) return false;
  return true;
}

function isList(value: object): value is unknown[] {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

const identities = new WeakMap<object, number>();
let identityCount = 0;

/** A number that stands for a definition or a function. */
export function identityOf(definition: object): number {
  let identity = identities.get(definition);
  if (identity === undefined) {
    identity = identityCount++;
    identities.set(definition, identity);
  }
  return identity;
}
