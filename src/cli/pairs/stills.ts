// Pairs from image files, and from folders of them.

import { join, parse } from 'node:path';
import { load } from '../../files/load.js';
import type { Checks } from '../../image/checks.js';
import { findImage, inNameOrder, listImages, pathsIn, underLeftNames } from './listing.js';
import { type Pair, type PairInputs, type StillSource, viewsOf } from './pair.js';

export function stillSource(check: Checks, inputs: PairInputs): StillSource {
  return { kind: 'still', pairs: [stillPair(check, inputs)], files: inputs.paths, folders: [] };
}

/** Every name in either folder is a pair. */
export async function folderSource(check: Checks, inputs: PairInputs): Promise<StillSource> {
  const { paths: folders, layout } = inputs;
  const lefts = await listImages(check, folders[0]);
  const listings = layout ? [lefts] : [lefts, underLeftNames(await listImages(check, folders[1]), lefts)];
  if (!listings.every((listing) => [...listing.keys()].some((name) => lefts.has(name)))) {
    throw check.error('INVALID_ARGUMENT', `no image in '${folders[1]}' has the name of one in '${folders[0]}'`);
  }
  const names = inNameOrder(new Set(listings.flatMap((listing) => [...listing.keys()])));
  const pairs = names.map((name): Pair => {
    const found = listings.map((listing) => listing.get(name)?.[0]);
    const present = (found[0] ?? found[1]) as string;
    const paths = found.map((path, side) => path ?? join(folders[side], parse(present).base));
    const pair = stillPair(check, { ...inputs, paths });
    return {
      ...pair,
      async load() {
        const absent = listings.map((listing) => findImage(check, listing, name)).indexOf(undefined);
        if (absent >= 0) throw check.error('BAD_FILE', `'${present}' has no partner in '${folders[absent]}'`);
        return pair.load();
      },
    };
  });
  return { kind: 'folder', pairs, files: listings.flatMap(pathsIn), folders };
}

function stillPair(check: Checks, inputs: PairInputs): Pair {
  const [left, right = left] = inputs.paths;
  return {
    name: parse(left).name,
    origin: { left, right },
    async load() {
      const loadings = inputs.paths.map((path) => load(path));
      // Settled first, so that the error is the same whichever file fails sooner.
      await Promise.allSettled(loadings);
      return viewsOf(check, inputs, await Promise.all(loadings));
    },
  };
}
