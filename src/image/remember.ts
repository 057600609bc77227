const CAPACITY = 16;

/** `compute`, with its latest results kept by their arguments, for work that a video loop would repeat in every frame. */
export function remembering<Args extends readonly (string | number | undefined)[], T>(
  compute: (...args: Args) => T,
): (...args: Args) => T {
  const latest: { readonly args: Args; readonly result: T }[] = [];
  return (...args) => {
    const known = latest.find((entry) => entry.args.every((arg, at) => Object.is(arg, args[at])));
    if (known) return known.result;
    const result = compute(...args);
    latest.length = Math.min(latest.unshift({ args, result }), CAPACITY);
    return result;
  };
}
