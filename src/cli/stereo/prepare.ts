// A pair's first step: from the cameras' pictures to the views that are matched.

import type { StereoCamera } from '../../camera/calibration.js';
import type { Device } from '../../devices/device.js';
import type { Image } from '../../image/image.js';
import type { Origin, RawViews } from '../pairs/pair.js';
import type { Job } from './job.js';

/** Rectified, if there is a calibration, and aligned if asked. */
export interface Views {
  readonly left: Image;
  readonly right: Image;
  readonly mask?: Image;
  readonly camera?: StereoCamera;
}

export async function prepareViews(
  { rig, aligner, options }: Job,
  raw: RawViews,
  origin: Origin,
  device: Device,
): Promise<Views> {
  const ordered = options.order === 'exchanged' ? { left: raw.right, right: raw.left } : raw;
  // A rig settles the order itself.
  const views = rig ? await rig.rectify(raw, origin, device) : ordered;
  return aligner ? { ...views, right: await aligner.align(views.left, views.right, device) } : views;
}
