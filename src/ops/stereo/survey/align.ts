// alignRows. Landmarks give a first idea of the error, a coarse match then says where each of the left view's corners
// went, and tracking measures those precisely.

import { EVALUATION_OPTIONS, type EvaluationOptions, fromPixels, readImages } from '../../../engine/index.js';
import { Checks } from '../../../image/checks.js';
import type { DType } from '../../../image/dtype.js';
import type { Image, Pixels } from '../../../image/image.js';
import type { Point } from '../../../image/point.js';
import { toGray } from '../../color/gray.js';
import { gaussianBlur } from '../../filter/gaussian.js';
import { resize } from '../../geometry/resize.js';
import { warpAffine } from '../../geometry/warp.js';
import { levelsOf } from '../sgm/levels.js';
import { checkPair, coarseMatch } from './coarse-match.js';
import { cornersOf, LANDMARK_PIXELS, matchLandmarks } from './landmarks.js';
import { fitRowError, gapAt, MIN_GAPS, misfitOf, NO_ROW_ERROR, type RowError, type RowGap } from './row-error.js';
import { type Track, trackPatch } from './track.js';

/** What `alignRows` gives. */
export interface RowAlignment<T extends DType = DType> {
  /** The right view, moved in y only. It is the one given, if that was already good or nothing could be measured. */
  readonly right: Image<T>;
  /** Moves later frames of the same rig likewise, through `warpAffine`. */
  readonly matrix: number[];
  /** How many rows apart points lay in the two views, at the median; NaN if too few could be matched. */
  readonly before: number;
  /** The same once the view is moved. */
  readonly after: number;
}

type Size = Pick<Pixels, 'width' | 'height'>;
type Pair = readonly [left: Pixels, right: Pixels];

/** Larger images are measured on a copy of this size. */
const MEASURED_PIXELS = 2_000_000;

/** Noise and sharp edges would draw a tracked patch toward whole pixels. */
const BLUR = { sigma: 1, size: 5 };

/** No gap is known better than this, in square pixels: lenses and slanted surfaces see to that. */
const LEAST_VARIANCE = 0.05 ** 2;

/** Resampling blurs a little, so it must move some corner by this many pixels, and leave at most this share of the error. */
const WORTHWHILE = { pixels: 0.2, share: 0.8 };

/** The same point of an image of another size. */
function rescaled({ x, y }: Point, from: Size, to: Size): Point {
  return { x: ((x + 0.5) * to.width) / from.width - 0.5, y: ((y + 0.5) * to.height) / from.height - 0.5 };
}

/** As a `RowGap` gives its place. */
const fromCentre = (point: Point, size: Size): Point => rescaled(point, size, { width: 1, height: 1 });

function gapBetween(left: Point, right: Point, size: Size, full: Size, weight: number): RowGap {
  const gap = ((right.y - left.y) * full.height) / size.height;
  return { ...fromCentre({ x: right.x, y: left.y }, size), gap, weight };
}

/** The `warpAffine` matrix that removes the error from a copy of the right view of some size. */
function matrixFor(error: RowError, size: Size, full: Size): number[] {
  const gapIn = (x: number, y: number): number =>
    (gapAt(error, fromCentre({ x, y }, size)) * size.height) / full.height;
  const origin = gapIn(0, 0);
  const stretch = 1 + gapIn(0, 1) - origin;
  return [1, 0, 0, (origin - gapIn(1, 0)) / stretch, 1 / stretch, (0 - origin) / stretch];
}

/** Moves a right view by the matrix of `alignRows`, as that does. */
export function moveRows<T extends DType>(right: Image<T>, matrix: readonly number[]): Image<T> {
  const isIdentity = matrix[3] === 0 && matrix[4] === 1 && matrix[5] === 0;
  return isIdentity ? right : warpAffine(right, matrix, { interpolation: 'cubic', border: 'replicate' });
}

function roughError([left, right]: Pair, full: Size): RowError {
  const gaps = matchLandmarks(left, right).map((match) => gapBetween(match.left, match.right, left, full, 1));
  return gaps.length < MIN_GAPS ? NO_ROW_ERROR : fitRowError(gaps);
}

/** `copies` grow in size. `disparity` is of the first, smaller still, without the `rough` error. */
function measureGaps(copies: readonly Pair[], disparity: Pixels, rough: RowError, full: Size): RowGap[] {
  const [[small], [large]] = [copies[0], copies[copies.length - 1]];
  return cornersOf(small).flatMap((corner) => {
    const coarse = rescaled(corner, small, disparity);
    const shift = disparity.data[Math.round(coarse.y) * disparity.width + Math.round(coarse.x)];
    if (Number.isNaN(shift)) return [];
    const x = corner.x - (shift * small.width) / disparity.width;
    const y = corner.y + (gapAt(rough, fromCentre({ x, y: corner.y }, small)) * small.height) / full.height;
    let track: Track | undefined = { x, y, variance: 0 };
    for (const [at, [left, right]] of copies.entries()) {
      const guess = rescaled(track, copies[Math.max(at - 1, 0)][0], left);
      track = trackPatch(left, right, rescaled(corner, small, left), guess);
      if (!track) return [];
    }
    const weight = LEAST_VARIANCE / (LEAST_VARIANCE + track.variance);
    return [gapBetween(rescaled(corner, small, large), track, large, full, weight)];
  });
}

function isWorthRemoving(error: RowError, before: number, after: number): boolean {
  const [shift, acrossWidth, downHeight] = error.map(Math.abs);
  return shift + (acrossWidth + downHeight) / 2 >= WORTHWHILE.pixels && after <= WORTHWHILE.share * before;
}

/**
 * Measures how far the rows of a nearly rectified pair are apart, as a shift, a roll and a scale of up to several pixels,
 * and moves the right view to remove it. Disparities, and so depths, do not change.
 */
export async function alignRows<T extends DType>(
  left: Image,
  right: Image<T>,
  options?: EvaluationOptions,
): Promise<RowAlignment<T>> {
  const check = new Checks('alignRows');
  checkPair(check, left, right);
  if (left.batch > 1) throw check.invalid('left', 'one image, not a batch', left);
  const evaluation = check.options(options, EVALUATION_OPTIONS);

  const grays = [left, right].map((view) => toGray(view)).map((gray) => levelsOf(gray).toBytes(gray));
  const copiesOf = (pixels: number): Image[] => {
    const scale = Math.min(1, Math.sqrt(pixels / (left.width * left.height)));
    return grays.map((gray) => gaussianBlur(resize(gray, { scale }), BLUR));
  };
  const copies = await readImages(check, [...copiesOf(LANDMARK_PIXELS), ...copiesOf(MEASURED_PIXELS)], evaluation);
  const [small, large]: Pair[] = [0, 2].map((at) => [copies[at], copies[at + 1]]);

  const rough = roughError(small, left);
  const [ours, theirs] = small.map(({ data, width, height }) => fromPixels(data, { width, height }));
  const [, matched] = coarseMatch(ours, moveRows(theirs, matrixFor(rough, theirs, left)));
  const [disparity] = await readImages(check, [matched], evaluation);
  const gaps = measureGaps([small, large], disparity, rough, left);

  const unmoved = (gap: number): RowAlignment<T> => ({ right, matrix: [1, 0, 0, 0, 1, 0], before: gap, after: gap });
  if (gaps.length < MIN_GAPS) return unmoved(NaN);
  const error = fitRowError(gaps);
  const [before, after] = [misfitOf(gaps, NO_ROW_ERROR), misfitOf(gaps, error)];
  if (!isWorthRemoving(error, before, after)) return unmoved(before);
  const matrix = matrixFor(error, left, left);
  return { right: moveRows(right, matrix), matrix, before, after };
}
