// Gives the first few of very many in order, without sorting the rest.

/** A heap, made in place. */
export function* ascending(items: Int32Array, isBefore: (a: number, b: number) => boolean): Generator<number> {
  const sink = (item: number, from: number, length: number): void => {
    let place = from;
    for (let child = 2 * place + 1; child < length; child = 2 * place + 1) {
      if (child + 1 < length && isBefore(items[child + 1], items[child])) child++;
      if (!isBefore(items[child], item)) break;
      items[place] = items[child];
      place = child;
    }
    items[place] = item;
  };
  for (let place = (items.length >> 1) - 1; place >= 0; place--) sink(items[place], place, items.length);
  for (let length = items.length - 1; length >= 0; length--) {
    yield items[0];
    sink(items[length], 0, length);
  }
}

/** Up to `count` more items. The iterator stays open. */
export function take<T>(items: Iterator<T>, count: number): T[] {
  const taken: T[] = [];
  while (taken.length < count) {
    const { done, value } = items.next();
    if (done) break;
    taken.push(value);
  }
  return taken;
}
