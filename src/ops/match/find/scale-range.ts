// Searches a range of scales: a ladder of them on reduced images, then each candidate's own scale by bisection.

import { clampNumber } from '../../../image/integers.js';
import { resize } from '../../geometry/resize.js';
import { findCandidates, tileMinima } from './minima.js';
import { inBatches, patchesOf } from './patches.js';
import type { Pattern } from './pattern.js';
import { take } from './ranking.js';
import { type Candidate, groupBy, type Search } from './search.js';
import { suppressOverlaps, withoutOverlaps } from './suppress.js';
import { survivors, worstMismatches } from './verify.js';

export interface ScaleRange {
  readonly min: number;
  readonly max: number;
}

/** The template is reduced to this long side, unless that would take its short side below the other number. */
const COARSE_SIDES = { long: 48, short: 12 };

/** Shrunk to fewer pixels than a square of this side, a template would match any speck of its colour. */
const SMALLEST_SIDE = 8;

/** Between rungs, the reduced template's long side changes by this many pixels: half a pixel at each end at worst. */
const RUNG_PIXELS = 2;

/** A reduced image ranks candidates only roughly, so a limit leaves at least this many at each rung. */
const FEWEST_COARSE = 4096;

/** Displays scale in these steps. */
const DISPLAY_STEP = 0.25;

/** A scale that is likely in itself is accepted at this many times the cost of the best fit. */
const HANDICAP = 2;

/** By how much bisection may miss an occurrence's size. */
const SIZE_DOUBT = 0.08;

/** A candidate this far past the search's limit will not reach it at a neighbouring scale. */
const HOPELESS = 2;

/** A candidate, and the mismatch of its worst region. */
type Fit = [Candidate, number];

/** The whole window's mismatch changes smoothly with the scale, but only the worst region notices a corner out of place. */
const costOf = ([{ mismatch }, worst]: Fit): number => mismatch + worst;

const longSideOf = ({ width, height }: Pattern): number => Math.max(width, height);

/** The template's scale on the coarse level. */
function reductionOf(pattern: Pattern): number {
  const shortSide = Math.min(pattern.width, pattern.height);
  return Math.min(1, Math.max(COARSE_SIDES.long / longSideOf(pattern), COARSE_SIDES.short / shortSide));
}

function gapAbove(pattern: Pattern, scale: number): number {
  return (RUNG_PIXELS / longSideOf(pattern)) * Math.max(1, scale / reductionOf(pattern));
}

function ladderOf(pattern: Pattern, { min, max }: ScaleRange): number[] {
  const rungs: number[] = [];
  for (let scale = min; scale < max; scale += gapAbove(pattern, scale)) rungs.push(scale);
  return [...rungs, max];
}

/** A box of the pattern at a scale, about a centre. */
function centredAt(pattern: Pattern, scale: number, centreX: number, centreY: number) {
  const { width, height } = pattern.sizeAt(scale);
  return { x: Math.round(centreX - width / 2), y: Math.round(centreY - height / 2), width, height, scale };
}

async function searchCoarsely(search: Search, pattern: Pattern, scale: number): Promise<Candidate[]> {
  const coarseScale = Math.min(scale, reductionOf(pattern));
  const template = await pattern.at(coarseScale);
  const [width, height] = (['width', 'height'] as const).map((side) =>
    Math.max(template[side], Math.round((search.image[side] * coarseScale) / scale)),
  );
  const found = await findCandidates(search, resize(search.image, { width, height }), template, scale);
  const [xGain, yGain] = [search.image.width / width, search.image.height / height];
  return take(withoutOverlaps(found, pattern.isFlat), Math.max(search.enough, FEWEST_COARSE)).map((box) => ({
    ...box,
    ...centredAt(pattern, scale, (box.x + box.width / 2) * xGain, (box.y + box.height / 2) * yGain),
  }));
}

/** For each candidate, the best position at a scale within a margin of its centre. */
async function locate(
  search: Search,
  pattern: Pattern,
  scale: number,
  near: readonly Candidate[],
  margin: number,
): Promise<Candidate[]> {
  const { image } = search;
  const template = await pattern.at(scale);
  const [width, height] = (['width', 'height'] as const).map((side) =>
    Math.min(template[side] + 2 * margin, image[side]),
  );
  const located: Candidate[] = [];
  for (const batch of inBatches(near, { width, height })) {
    const corners = batch.map((box) => ({
      x: clampNumber(Math.round(box.x + (box.width - width) / 2), 0, image.width - width),
      y: clampNumber(Math.round(box.y + (box.height - height) / 2), 0, image.height - height),
    }));
    const maps = template.errorsIn(patchesOf(image, corners, { width, height }));
    const { errors, places } = await tileMinima(search, maps, { width: maps.width, height: maps.height });
    for (const [at, { x, y }] of corners.entries()) {
      const box = { x: x + places[2 * at], y: y + places[2 * at + 1], ...pattern.sizeAt(scale) };
      located.push({ ...box, scale, mismatch: template.mismatchOf(errors[at]) });
    }
  }
  return located;
}

/** Tries each candidate at the scale proposed for it, if any, and keeps whichever fits better. */
async function improve(
  search: Search,
  pattern: Pattern,
  fits: Fit[],
  propose: (candidate: Candidate, index: number) => number | undefined,
  handicap = 1,
): Promise<void> {
  const trials = fits.flatMap(([candidate], index) => {
    const scale = propose(candidate, index);
    return scale === undefined ? [] : [{ candidate, index, scale }];
  });
  for (const [scale, group] of groupBy(trials, (trial) => trial.scale)) {
    const margin = Math.ceil(scale / reductionOf(pattern)) + 2;
    const near = group.map(({ candidate }) => candidate);
    const located = await locate(search, pattern, scale, near, margin);
    const hopeful = located.filter(({ mismatch }) => mismatch <= HOPELESS * search.maxMismatch);
    const worst = await worstMismatches(search, pattern, scale, hopeful);
    for (const [at, { candidate, index }] of group.entries()) {
      const fit: Fit = [located[at], worst.get(located[at]) ?? Number.POSITIVE_INFINITY];
      const allowance = survivors(search, [fit]).length > 0 ? handicap : 1;
      const isLargerCopy = costOf(fit) === 0 && scale > candidate.scale;
      if (isLargerCopy || costOf(fit) < allowance * costOf(fits[index])) fits[index] = fit;
    }
  }
}

/** Verified candidates, which may overlap. */
export async function searchRange(search: Search, pattern: Pattern, range: ScaleRange): Promise<Candidate[]> {
  const longSide = longSideOf(pattern);
  const min = Math.max(range.min, Math.min(1, SMALLEST_SIDE / Math.sqrt(pattern.width * pattern.height)));
  const max = Math.min(range.max, search.image.width / pattern.width, search.image.height / pattern.height);
  if (max < min) return [];
  const rungs: Candidate[][] = [];
  for (const scale of ladderOf(pattern, { min, max })) rungs.push(await searchCoarsely(search, pattern, scale));
  const fits = suppressOverlaps(rungs.flat(), pattern.isFlat).map(
    (candidate): Fit => [candidate, Number.POSITIVE_INFINITY],
  );

  // Scales that give the long side a whole number of pixels.
  const scaleOf = (pixels: number): number => clampNumber(Math.round(pixels) / longSide, min, max);
  await improve(search, pattern, fits, ({ scale }) => scaleOf(scale * longSide));
  let steps = fits.map((fit) =>
    Number.isFinite(costOf(fit)) ? Math.ceil(gapAbove(pattern, fit[0].scale) * longSide) : 0,
  );
  while (steps.some((step) => step > 0)) {
    const centres = fits.map(([{ scale }]) => scale);
    for (const sign of [1, -1]) {
      await improve(search, pattern, fits, (_, index) => {
        const scale = scaleOf(centres[index] * longSide + sign * steps[index]);
        return scale === centres[index] || steps[index] === 0 ? undefined : scale;
      });
    }
    steps = steps.map((step) => (step > 1 ? Math.ceil(step / 2) : 0));
  }

  const nearestDisplay = ({ scale }: Candidate): number | undefined => {
    const display = Math.round(scale / DISPLAY_STEP) * DISPLAY_STEP;
    return display !== scale && display >= min && display <= max ? display : undefined;
  };
  await improve(search, pattern, fits, nearestDisplay, HANDICAP);
  // An occurrence that lies between pixels tells its size poorly, and most likely shares that of the clearest one.
  const [clearest] = suppressOverlaps(survivors(search, fits), false);
  const shared = ({ scale }: Candidate): number | undefined =>
    clearest && scale !== clearest.scale && Math.abs(scale / clearest.scale - 1) < SIZE_DOUBT
      ? clearest.scale
      : undefined;
  await improve(search, pattern, fits, shared, HANDICAP);
  return survivors(search, fits);
}
