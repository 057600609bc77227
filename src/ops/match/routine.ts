// Puts the stages of a match together.

import type { Routine } from '../../engine/index.js';
import { internalError } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import { rowsPerTemplate } from './bands.js';
import { Correlator } from './correlation.js';
import { matchDirectly } from './direct.js';
import { type Band, bandOf, type Match, sumTypeOf } from './job.js';
import { isCorrelation, type Method } from './methods.js';
import { type Pairing, sumPairs } from './pairings.js';
import { type Channels, newSums, type Planes, type Sums, type TemplatePlanes } from './planes.js';
import { scoreBand } from './scores.js';
import { scoreBySliding } from './sliding-scores.js';
import { splitImage, splitTemplate } from './split.js';
import { pairingsOf, type Strategy, strategiesFor, type Way } from './strategy.js';
import { sumTemplate } from './template-sums.js';
import { TileCorrelator } from './tiles.js';
import { sumWindows } from './window-sums.js';

export interface MatchSettings {
  readonly method: Method;
  /** Overrides the cost model, for testing and for fitting it. A GPU has no `tiles`, and takes `transform` for them. */
  readonly way?: Way;
}

function sumMarks(match: Match, band: Band, marks: Planes, groups: readonly Channels[]): Sums {
  const sums = newSums(match, band, 'i32');
  for (const channels of groups) sumWindows(match, band, marks, sums, channels);
  return sums;
}

/** What fills the slots of some pairings in a band's sums. */
interface Pairer {
  correlate(band: Band, pairings: readonly Pairing[], planes: Planes, sums: Sums): void;
}

function pairersFor(match: Match, strategy: Strategy, template: TemplatePlanes, groups: readonly Channels[]): Pairer[] {
  if (strategy.way === 'tiles') return [new TileCorrelator(match, template, strategy.layout)];
  if (strategy.way === 'transform') {
    return groups.map((group) => new Correlator(match, template, sumTypeOf(match), strategy.bits, group));
  }
  const correlate: Pairer['correlate'] = (band, pairings, planes, sums) => {
    for (const pairing of pairings) sumPairs(match, band, pairing, { planes, template, sums });
  };
  return [{ correlate }];
}

/** For one template of the batch. */
function matchBySums(match: Match, strategy: Strategy, batch: number): void {
  const { plan, method, image, mask } = match;
  const { bandRows, channelsAtOnce } = strategy;
  const type = sumTypeOf(match);
  const template = splitTemplate(match, batch);
  const templateSums = sumTemplate(match, template, type);
  const groups = times(image.channels / channelsAtOnce, (at) => ({
    first: at * channelsAtOnce,
    count: channelsAtOnce,
  }));
  const pairers = pairersFor(match, strategy, template, groups);
  const pairings = pairingsOf(match);
  const slides = !mask && isCorrelation(method) && (method !== 'ccorr' || type === 'f64');
  const imageIndex = image.batch > 1 ? batch : 0;
  const rows = rowsPerTemplate(match);

  for (let row = 0; row < rows; row += bandRows) {
    const band = bandOf(match, imageIndex * image.height + row, Math.min(bandRows, rows - row));
    const { planes, survey } = splitImage(match, band, type === 'f64');
    const sums = newSums(match, band, type);
    for (const pairer of pairers) pairer.correlate(band, pairings, planes, sums);
    if (slides && type !== 'f64' && plan.traits.schedule === 'cpu') {
      scoreBySliding(match, band, { planes, sums, templateSums }, batch - imageIndex);
      continue;
    }
    if (slides) for (const channels of groups) sumWindows(match, band, planes, sums, channels);
    const evidence = survey && { planes, peaks: survey.peaks, markSums: sumMarks(match, band, survey.marks, groups) };
    scoreBand(match, band, { sums, templateSums, channels: image.channels, evidence }, batch - imageIndex);
  }
}

/** Its inputs are the image, the template, and perhaps a mask of the template's shape. */
export const matching: Routine<MatchSettings> = {
  name: 'matchTemplate',
  plan(plan, { method, way }) {
    const [image, template, mask] = plan.inputShapes.map((_, index) => plan.input(index));
    const match = { plan, method, image, template, mask, target: plan.output() };
    const wanted = way === 'tiles' && plan.traits.schedule === 'gpu' ? 'transform' : way;
    const strategy = strategiesFor(match).find((option) => option.way === (wanted ?? option.way));
    if (!strategy) throw internalError(`${method} of ${image.dtype} cannot take the way ${way}`);
    if (strategy.way === 'direct') {
      matchDirectly(match, false);
      return;
    }
    for (let batch = 0; batch < template.batch; batch++) matchBySums(match, strategy, batch);
    if (sumTypeOf(match) === 'f64') matchDirectly(match, true);
  },
};
