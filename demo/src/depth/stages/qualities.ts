// The matchers on offer. An entry here is all that another needs.

import { type DisparityRange, type StereoMaps, type StereoOptions, stereoMatch } from 'foveal';
import { VisitorError } from '../../page/explain.js';
import type { Views } from './views.js';

export type MatchOptions = DisparityRange & Omit<StereoOptions, 'quality' | 'mask'>;

interface Quality {
  readonly label: string;
  /** Whether it takes `fill`, the penalties and the checks' limits. */
  readonly isTunable: boolean;
  match(views: Views, options: MatchOptions): StereoMaps | Promise<StereoMaps>;
}

function semiGlobal(quality: StereoOptions['quality']): Quality['match'] {
  return ({ left, right, mask }, options) => stereoMatch(left, right, { ...options, quality, mask, confidence: true });
}

/** Its weights are downloaded only once it is chosen. */
const neural: Quality['match'] = async ({ left, right, mask }, { minDisparity, disparities, minConfidence }) => {
  const { neuralStereoMatch } = await import('foveal/neural').catch(() => {
    throw new VisitorError('The network could not be downloaded. Choose another quality, or load the page again.');
  });
  return neuralStereoMatch(left, right, { minDisparity, disparities, minConfidence, mask });
};

export const QUALITIES = {
  fast: { label: 'Fast', isTunable: true, match: semiGlobal('fast') },
  standard: { label: 'Standard', isTunable: true, match: semiGlobal('standard') },
  best: { label: 'Best (neural)', isTunable: false, match: neural },
} as const satisfies Record<string, Quality>;

export type QualityName = keyof typeof QUALITIES;
