// Judges a candidate by its worst region.

import { defineItemKernel, param, type Routine, routineImage } from '../../../engine/index.js';
import { forStep, min, type Value, variable, when } from '../../../kernel/index.js';
import type { Pattern } from './pattern.js';
import {
  comparisonsOf,
  noiseOf,
  PATCHES,
  type RegionSettings,
  type Regions,
  regionAt,
  regionGrid,
  regionsFor,
} from './regions.js';
import { type Candidate, readOne, type Search } from './search.js';

const judgeRegion = defineItemKernel({
  name: 'findWorstRegion',
  parameters: {
    patches: PATCHES,
    worst: param.output('i32'),
    shiftStep: param.i32,
    edgeWeight: param.f32,
    noise: param.f32,
  },
  item(index, { patches, worst, shiftStep, edgeWeight, noise }, ignoresColor: boolean) {
    const { patch, edges, differenceAt } = regionAt(index, patches, ignoresColor);
    const explicable = edges.alongX.add(edges.alongY).mul(edgeWeight).add(noise);
    const least = variable(differenceAt(0, 0));
    const eachShift = (body: (shift: Value) => void): void =>
      forStep(patches.reach.neg(), patches.reach.add(1), shiftStep, body);
    // Shifting can only lower a region's mismatch, so it is not worth trying for one that is not the worst so far.
    const bitsOfMismatch = (): Value => least.get().div(explicable).bitcast('i32');
    when(bitsOfMismatch().gt(worst.load(patch)), () => {
      eachShift((y) => eachShift((x) => least.set(min(least.get(), differenceAt(x, y)))));
      worst.atomicMax(patch, bitsOfMismatch());
    });
  },
});

/** Gives a row with each patch's mismatch. */
const judging: Routine<RegionSettings, Pick<Regions, 'shiftStep' | 'unit'>> = {
  name: 'findTemplate',
  plan(plan, settings) {
    const [seen, expected, worst] = [plan.input(0), plan.input(1), plan.outputAsStored().buffer];
    const { side, reach, ignoresColor } = settings;
    const locate = regionGrid(seen, settings);
    const args = {
      patches: { seen, expected, locate, side, reach },
      worst,
      shiftStep: plan.numbers.get('shiftStep'),
      edgeWeight: plan.numbers.map(({ unit }) => unit ** 2),
      noise: noiseOf(seen, settings),
    };
    plan.fill(worst, 0);
    const count = locate.across * locate.down * seen.batch;
    plan.forEach(judgeRegion, ignoresColor, count, args, 10 * side ** 2 * seen.channels);
  },
};

/** The mismatch of the worst region of each candidate, all of one scale. */
export async function worstMismatches(
  search: Search,
  pattern: Pattern,
  scale: number,
  all: readonly Candidate[],
): Promise<Map<Candidate, number>> {
  const { shiftStep, unit } = regionsFor(scale);
  const worst = new Map(all.map((candidate) => [candidate, 0]));
  const doubtful = all.filter(({ mismatch }) => mismatch > 0);
  for (const { candidates, inputs, settings } of await comparisonsOf(search, pattern, scale, doubtful)) {
    const shape = { dtype: 'f32', width: candidates.length, height: 1, channels: 1, batch: 1 } as const;
    const row = routineImage(judging, { shape, inputs, settings, numbers: { shiftStep, unit } });
    const { data } = await readOne(search, row);
    for (const [at, candidate] of candidates.entries()) worst.set(candidate, data[at]);
  }
  return worst;
}

/** The candidates that still reach the search's score, given their worst regions. */
export function survivors({ maxMismatch }: Search, worst: Iterable<[Candidate, number]>): Candidate[] {
  const judged = Array.from(worst, ([candidate, mismatch]) => ({
    ...candidate,
    mismatch: Math.max(candidate.mismatch, mismatch),
  }));
  return judged.filter(({ mismatch }) => Number.isFinite(mismatch) && mismatch <= maxMismatch);
}
