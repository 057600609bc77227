// Finding each pair's true disparities, and scoring against them.

import { loadDisparity } from '../../files/disparity.js';
import type { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { multiply } from '../../ops/arithmetic/products.js';
import { resize } from '../../ops/geometry/resize.js';
import { type DisparityScore, scoreDisparity } from '../../ops/stereo/score.js';
import { findImage, keyOf, listImages, pathsIn } from '../pairs/listing.js';
import type { Pair, PairSource } from '../pairs/pair.js';
import type { StereoOptions } from './options.js';

export interface TrueMap {
  readonly path: string;
  readonly image: Image;
}

export interface Truth {
  readonly files: readonly string[];
  /** Nothing for a frame that has none. */
  load(pair: Pair): Promise<TrueMap | undefined>;
}

export async function findTruth(check: Checks, options: StereoOptions, source: PairSource): Promise<Truth | undefined> {
  const { truth: place, truthScale: scale } = options;
  if (place === undefined) return undefined;
  const load = async (path?: string): Promise<TrueMap | undefined> =>
    path === undefined ? undefined : { path, image: await loadDisparity(path, { scale }) };
  if (source.kind === 'still') return { files: [place], load: () => load(place) };

  const listing = await listImages(check, place);
  if (source.kind === 'folder' && !source.pairs.some(({ name }) => listing.has(keyOf(name)))) {
    throw check.error('INVALID_ARGUMENT', `no image in '${place}' has the name of one in '${source.folders[0]}'`);
  }
  if (source.kind !== 'folder' && ![...listing.keys()].some((name) => /^\d{6}$/.test(name))) {
    throw check.error('INVALID_ARGUMENT', `no image in '${place}' has the name of a frame, such as 000000`);
  }
  return { files: pathsIn(listing), load: async ({ name }) => load(findImage(check, listing, name)) };
}

/** For a map that --scale has shrunk. A mean across a depth edge would be true of neither side. */
function fittedTo({ width, height }: Image, truth: Image): Image {
  if (truth.width === width && truth.height === height) return truth;
  return multiply(resize(truth, { width, height, interpolation: 'nearest' }), width / truth.width);
}

/** The score, and a warning if the truth has the other sign, as it does in data sets that store a flow. */
export async function scoreAgainst(
  { path, image: given }: TrueMap,
  disparity: Image,
  { tolerance, truthScale }: StereoOptions,
): Promise<{ score: DisparityScore; warning?: string }> {
  const image = fittedTo(disparity, given);
  const score = await scoreDisparity(disparity, image, { tolerance });
  const isMostlyBad = score.bad > 0.5;
  const negated = isMostlyBad && (await scoreDisparity(disparity, multiply(image, -1), { tolerance }));
  if (!(negated && negated.meanError < score.meanError)) return { score };
  const remedy = `--truth-scale ${-(truthScale ?? 1)}`;
  return { score, warning: `the disparities in '${path}' look to be of the opposite sign; try ${remedy}` };
}
