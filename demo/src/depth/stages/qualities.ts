// The matchers on offer. An entry here is all that another needs.

import { type DisparityRange, type StereoMaps, type StereoOptions, stereoMatch } from 'foveal';
import type { Views } from './views.js';

export type MatchOptions = DisparityRange & Omit<StereoOptions, 'quality' | 'mask'>;

interface Quality {
  readonly label: string;
  match(views: Views, options: MatchOptions): StereoMaps | Promise<StereoMaps>;
}

function semiGlobal(quality: StereoOptions['quality']): Quality['match'] {
  return ({ left, right, mask }, options) => stereoMatch(left, right, { ...options, quality, mask, confidence: true });
}

export const QUALITIES = {
  fast: { label: 'Fast', match: semiGlobal('fast') },
  standard: { label: 'Standard', match: semiGlobal('standard') },
} as const satisfies Record<string, Quality>;

export type QualityName = keyof typeof QUALITIES;
