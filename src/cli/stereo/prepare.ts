// A pair's first step: from the cameras' pictures to the views that are matched.

import type { StereoCamera } from '../../camera/calibration.js';
import type { Image } from '../../image/image.js';
import { rectify } from '../../ops/stereo/rectify.js';
import type { RawViews } from '../pairs/pair.js';
import type { Job } from './job.js';

/** Rectified, if there is a calibration. */
export interface Views {
  readonly left: Image;
  readonly right: Image;
  readonly mask?: Image;
  readonly camera?: StereoCamera;
}

export async function prepareViews({ calibration }: Job, { left, right }: RawViews): Promise<Views> {
  return calibration ? rectify(left, right, calibration) : { left, right };
}
