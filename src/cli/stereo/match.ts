// A pair's second step: from the views to the disparities.

import type { DisparityRange } from '../../camera/calibration.js';
import { keep } from '../../engine/run/keep.js';
import type { KeptImage } from '../../engine/run/kept.js';
import { read } from '../../engine/run/read.js';
import type { Image, Pixels } from '../../image/image.js';
import { stereoMatch } from '../../ops/stereo/match.js';
import type { Job } from './job.js';
import type { StereoOptions } from './options.js';
import type { Views } from './prepare.js';

/** Its images are on the device until it is disposed. */
export interface Match extends Views, Disposable {
  readonly disparity: KeptImage<'f32'>;
  /** Only with --confidence. */
  readonly confidence?: Image<'f32'>;
  /** The disparities on the host. */
  readonly pixels: Pixels<'f32'>;
  readonly range: DisparityRange;
  readonly milliseconds: number;
}

/** The disparities, then the confidences if they are an output. */
async function mapsOf(
  { left, right, mask }: Views,
  range: DisparityRange,
  options: StereoOptions,
): Promise<Image<'f32'>[]> {
  const { quality, paths, fill, minConfidence } = options;
  if (quality === 'best') {
    // Only this quality waits for the weights to load.
    const { neuralStereoMatch } = await import('../../ops/stereo/neural/match.js');
    const { disparity, confidence } = neuralStereoMatch(left, right, { ...range, minConfidence, mask });
    return options.confidence === undefined ? [disparity] : [disparity, confidence];
  }
  const settings = { ...range, quality, paths, fill, minConfidence, mask };
  if (options.confidence === undefined) return [stereoMatch(left, right, settings)];
  const { disparity, confidence } = stereoMatch(left, right, { ...settings, confidence: true });
  return [disparity, confidence];
}

/** The views have been kept. `name` is the pair's, for warnings. */
export async function matchViews({ options, ranges, smoother }: Job, name: string, views: Views): Promise<Match> {
  const { left, right, camera } = views;
  const range = await ranges.choose(name, left, right, camera);
  const start = performance.now();
  const maps = await keep(await mapsOf(views, range, options));
  const [matched, confidence] = maps;
  const disparity = smoother ? await smoother.next(matched, left) : matched;
  const pixels = await read(disparity);
  const milliseconds = Math.round(100 * (performance.now() - start)) / 100;
  return { ...views, disparity, confidence, pixels, range, milliseconds, [Symbol.dispose]: maps[Symbol.dispose] };
}
