// A quick look at two views: the range to search, and how well they match.

import {
  alignRows,
  type DisparityRange,
  dilate,
  erode,
  estimateDisparityRange,
  type Image,
  keep,
  type Pixels,
  read,
  stereoMatch,
  subtract,
  threshold,
  toGray,
} from 'foveal';
import type { Views } from './views.js';

export type Span = readonly [low: number, high: number];

export interface Survey {
  readonly range: DisparityRange;
  /** The disparities of nearly all that matched. */
  readonly span: Span;
  /** The shares of the pixels with detail that match in front of the cameras, and behind them, where nothing can be. */
  readonly inFront: number;
  readonly behind: number;
  /** The share that lie in the same place in both views. */
  readonly unmoved: number;
  /** How many rows apart points lie in the views as they are matched. NaN if too few match. */
  readonly rowError: number;

  /** Lines up the right view's rows, where that was asked for. */
  readonly matrix?: readonly number[];
}

/** In grey levels, among a pixel and its neighbours. */
const LEAST_CONTRAST = 8;
/** A view counts as having this share of detail at least, so that a few chance matches in a blank one are few. */
const LEAST_DETAIL = 0.1;
const SAMPLES = 20_000;
const OUTLIERS = 0.02;

/** Far things scatter about infinity, by this many pixels. */
const SCATTER = 1;
const UNMOVED = 0.25;

/** Flat areas agree at any disparity, so they say nothing about a pair. */
function detailIn(view: Image<'u8'>): Image<'u8'> {
  const gray = toGray(view);
  return threshold(subtract(dilate(gray), erode(gray)), LEAST_CONTRAST);
}

/** The disparities of evenly spaced pixels that have detail, in order, and how many they are to be judged as. */
function sampleOf({ data }: Pixels<'f32'>, detail: Pixels): { sample: Float32Array; count: number } {
  const step = Math.ceil(data.length / SAMPLES);
  const sample = data.filter((_, at) => at % step === 0 && detail.data[at] > 0).sort();
  return { sample, count: Math.max(sample.length, (LEAST_DETAIL * data.length) / step) };
}

/** The black borders of rectified views can suggest disparities beyond infinity. */
function startingAt(first: number, range: DisparityRange): DisparityRange {
  const disparities = range.minDisparity + range.disparities - first;
  return first > range.minDisparity && disparities > 0 ? { minDisparity: first, disparities } : range;
}

export async function surveyOf({ mask, camera, ...views }: Views, isAligned: boolean): Promise<Survey> {
  using kept = await keep([views.left, views.right]);
  const [left] = kept;
  const alignment = await alignRows(left, kept[1]);
  const right = isAligned ? alignment.right : kept[1];
  const estimate = await estimateDisparityRange(left, right);
  const disparity = stereoMatch(left, right, { ...estimate, mask, quality: 'fast' });
  const [matches, detail] = await read([disparity, detailIn(left)]);

  const { sample, count } = sampleOf(matches, detail);
  const infinity = 0 - (camera?.disparityOffset ?? 0);
  const shareOf = (isCounted: (value: number) => boolean): number => sample.filter(isCounted).length / count;
  const behind = shareOf((value) => value < infinity - SCATTER);
  const inFront = shareOf((value) => value >= infinity - SCATTER);
  const range = camera && inFront > behind ? startingAt(Math.floor(infinity), estimate) : estimate;
  const [first, last] = [range.minDisparity, range.minDisparity + range.disparities];
  const inRange = sample.filter((value) => value >= first);
  const outliers = Math.floor(OUTLIERS * inRange.length);
  return {
    range,
    span: [Math.floor(inRange[outliers] ?? first), Math.floor(inRange.at(-1 - outliers) ?? last) + 1],
    inFront,
    behind,
    unmoved: shareOf((value) => Math.abs(value) < UNMOVED),
    rowError: isAligned ? alignment.after : alignment.before,

    matrix: isAligned ? alignment.matrix : undefined,
  };
}
