import type { Checks } from '../../../image/checks.js';
import type { Image } from '../../../image/image.js';
import { type CheckedOptions, checkStereoOptions, type StereoOptions } from '../options.js';

const NAMES = ['disparities', 'minDisparity', 'mask', 'minConfidence'] as const;

/** Options of `neuralStereoMatch`: `disparities`, `minDisparity`, `mask` and `minConfidence`, as for `stereoMatch`. */
export type NeuralStereoOptions = Pick<StereoOptions, 'disparities' | 'minDisparity' | 'mask' | 'minConfidence'>;

/** The network knows only the maps that the matcher's other defaults give. */
export function checkNeuralOptions(
  check: Checks,
  options: NeuralStereoOptions | undefined,
  left: Image,
): CheckedOptions {
  return checkStereoOptions(check, { ...check.options(options, NAMES), fill: true, confidence: true }, left);
}
