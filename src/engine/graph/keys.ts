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
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    let list = '[';
    for (const item of value as unknown[]) list += `${keyOf(item)},`;
    return `${list}]`;
  }
  let key = '{';
  for (const name in value) key += `${name}:${keyOf((value as Record<string, unknown>)[name])},`;
  return `${key}}`;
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
