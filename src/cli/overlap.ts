// Keeping the device busy while other frames are decoded and written.

export interface Stages<Item, Loaded, Computed, Result> {
  load(item: Item): Promise<Loaded>;
  /** Runs for one item at a time, in order. */
  compute(item: Item, loaded: Loaded): Promise<Computed>;
  store(computed: Computed): Promise<Result>;
}

export type Outcome<Item, Result> = PromiseSettledResult<Result> & { readonly item: Item };

/**
 * Gives every item's outcome in order, with at most `depth` items under way. Stopping early waits for those. If the
 * items themselves fail, the error follows the outcomes of those that came before it.
 */
export async function* overlap<Item, Loaded, Computed, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  depth: number,
  { load, compute, store }: Stages<Item, Loaded, Computed, Result>,
): AsyncGenerator<Outcome<Item, Result>> {
  const underWay: Promise<Outcome<Item, Result>>[] = [];
  let previous: Promise<unknown> = Promise.resolve();
  try {
    for await (const item of items) {
      const loading = load(item);
      const computing = Promise.allSettled([loading, previous]).then(async () => compute(item, await loading));
      // Only its timing is kept, so that no chain holds on to the results.
      previous = Promise.allSettled([computing]).then(() => {});
      underWay.push(Promise.allSettled([computing.then(store)]).then(([outcome]) => ({ ...outcome, item })));
      if (underWay.length >= depth) yield* underWay.splice(0, 1);
    }
    yield* underWay;
  } catch (error) {
    yield* underWay;
    throw error;
  } finally {
    await Promise.all(underWay);
  }
}
