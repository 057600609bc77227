// Tells another character from another rendering.
//
// A small 6 is nearer to an 8 than an 8 is to itself after compression or other antialiasing. But those change every
// character, and another label leaves most of them alone. So at the template's own scale, the worst region is also
// compared with a typical region of text.

import { defineItemKernel, param, type Routine, routineImage } from '../../../engine/index.js';
import { times } from '../../../image/integers.js';
import { concat, constant, forRange, min, variable } from '../../../kernel/index.js';
import type { Pattern } from './pattern.js';
import { comparisonsOf, noiseOf, PATCHES, type RegionSettings, regionAt, regionGrid } from './regions.js';
import { type Candidate, DEFAULT_MIN_SCORE, mismatchOfScore, readOne, type Search } from './search.js';

/** The share of the detail that fits better than the typical region. */
const TYPICAL_SHARE = 0.35;

/** A mismatch of 1 is what moving text by part of a pixel leaves, plus this many times the typical region's. */
const LEAST_TOLERANCE = 0.16;
const TYPICAL_TOLERANCE = 10;

/** New colours also leave a difference wherever three of them meet. It is sought this many regions from the worst. */
const ELSEWHERE = { beyond: 3, tolerance: 5 };

/** A flawed candidate is still a close look-alike. */
const WORST_FLAW = mismatchOfScore(0.7);

/** Text is placed along its row to a fraction of a pixel. */
const FRACTIONS = 4;

const measureRegion = defineItemKernel({
  name: 'findFlaws',
  parameters: { patches: PATCHES, measures: param.output('f32'), noise: param.f32 },
  item(index, { patches, measures, noise }, ignoresColor: boolean) {
    const { edges, differenceAt } = regionAt(index, patches, ignoresColor);
    const least = variable(constant(Number.POSITIVE_INFINITY, 'f32'));
    forRange(-1, 2, (y) => {
      least.set(min(least.get(), differenceAt(1, y)));
      forRange(0, 2 * FRACTIONS, (step) => {
        const fraction = step.rem(FRACTIONS).to('f32').div(FRACTIONS);
        least.set(min(least.get(), differenceAt(step.div(FRACTIONS).sub(1), y, fraction)));
      });
    });
    const mismatch = least.get().div(edges.alongX.add(edges.alongY).add(noise));
    // A frame's straight edges have no detail.
    measures.store(index.mul(2), concat([mismatch, min(edges.alongX, edges.alongY)]));
  },
});

/** Gives a row with the mismatch and the detail of each region. */
const measuring: Routine<RegionSettings> = {
  name: 'findTemplate',
  plan(plan, settings) {
    const [seen, expected, target] = [plan.input(0), plan.input(1), plan.outputAsStored()];
    const { side, reach, ignoresColor } = settings;
    const patches = { seen, expected, locate: regionGrid(seen, settings), side, reach };
    const args = { patches, measures: target.buffer, noise: noiseOf(seen, settings) };
    plan.forEach(measureRegion, ignoresColor, target.width, args, 200 * side ** 2 * seen.channels);
  },
};

function flawOf(measures: Float32Array, across: number, ignoresColor: boolean): number {
  const regions = times(measures.length / 2, (at) => {
    return { x: at % across, y: Math.floor(at / across), mismatch: measures[2 * at], detail: measures[2 * at + 1] };
  }).sort((a, b) => a.mismatch - b.mismatch);
  const worst = regions[regions.length - 1];
  let remaining = TYPICAL_SHARE * regions.reduce((sum, { detail }) => sum + detail, 0);
  const typical = regions.find(({ detail }) => {
    remaining -= detail;
    return remaining < 0;
  });
  if (!typical) return 0;
  const far = regions.findLast(({ x, y }) => Math.max(Math.abs(x - worst.x), Math.abs(y - worst.y)) > ELSEWHERE.beyond);
  const ofColors = ignoresColor && far ? ELSEWHERE.tolerance * far.mismatch : 0;
  return Math.min(worst.mismatch / (LEAST_TOLERANCE + TYPICAL_TOLERANCE * typical.mismatch + ofColors), WORST_FLAW);
}

/** Of candidates at scale 1, those that fit far worse in one place than elsewhere, with the mismatch that this earns. */
export async function findFlaws(
  search: Search,
  pattern: Pattern,
  all: readonly Candidate[],
): Promise<Map<Candidate, number>> {
  const flaws = new Map<Candidate, number>();
  const doubtful = all.filter(({ mismatch }) => mismatch > 0 && mismatch < WORST_FLAW);
  for (const { candidates, inputs, settings } of await comparisonsOf(search, pattern, 1, doubtful)) {
    const { across, down } = regionGrid(inputs[0], settings);
    const shape = { dtype: 'f32', width: across * down * candidates.length, height: 1, channels: 2, batch: 1 } as const;
    const { data } = await readOne(search, routineImage(measuring, { shape, inputs, settings }));
    const length = 2 * across * down;
    for (const [at, candidate] of candidates.entries()) {
      const flaw = flawOf((data as Float32Array).subarray(at * length, (at + 1) * length), across, search.ignoresColor);
      if (flaw > mismatchOfScore(DEFAULT_MIN_SCORE)) flaws.set(candidate, Math.max(flaw, candidate.mismatch));
    }
  }
  return flaws;
}
