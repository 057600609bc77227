// A pair's second step: from the views to the disparities.

import type { DisparityRange } from '../../camera/calibration.js';
import { keep } from '../../engine/run/keep.js';
import type { KeptImage } from '../../engine/run/kept.js';
import { read } from '../../engine/run/read.js';
import type { Pixels } from '../../image/image.js';
import { stereoMatch } from '../../ops/stereo/match.js';
import type { Job } from './job.js';
import type { Views } from './prepare.js';

/** Its images are on the device until it is disposed. */
export interface Match extends Views, Disposable {
  readonly disparity: KeptImage<'f32'>;
  /** The disparities on the host. */
  readonly pixels: Pixels<'f32'>;
  readonly range: DisparityRange;
  readonly milliseconds: number;
}

/** The views have been kept. `name` is the pair's, for warnings. */
export async function matchViews({ options, ranges }: Job, name: string, views: Views): Promise<Match> {
  const { paths, fill } = options;
  const { left, right, mask, camera } = views;
  const range = await ranges.choose(name, left, right, camera);
  const start = performance.now();
  const disparity = await keep(stereoMatch(left, right, { ...range, paths, fill, mask }));
  const pixels = await read(disparity);
  const milliseconds = Math.round(100 * (performance.now() - start)) / 100;
  return { ...views, disparity, pixels, range, milliseconds, [Symbol.dispose]: () => disparity.dispose() };
}
