// Rectifications that a file stores as projection matrices.

import {
  type Calibration,
  isSameSize,
  type RawRig,
  type RectifiedRig,
  type Size,
  statedSize,
} from '../../camera/calibration.js';
import { BASELINES, layoutAlong, shiftOf, storedPose } from '../../camera/layout.js';
import { isNear } from '../../camera/matrix3.js';
import type { Pair } from '../../camera/views.js';
import type { Fields } from './fields.js';
import { type Pinhole, type Projection, ROUNDING } from './matrices.js';

/** Images that pass through unchanged must already be as a `StereoCamera` describes them. */
export function requireAligned(fields: Fields, left: Pinhole, right: Pinhole): void {
  const { fx, cy } = left;
  if (left.skew || right.skew || !isNear([left.fy, right.fx, right.fy, right.cy], [fx, fx, fx, cy], ROUNDING)) {
    throw fields.error('the rectified views must share one focal length and one cy, but their matrices differ');
  }
}

function viewsOf(fields: Fields, [first, second]: Pair<Projection>) {
  const shift = [first.x - second.x, first.y - second.y];
  const layout = layoutAlong(shift);
  const [alongX, alongY] = BASELINES[layout];
  const baseline = alongX * shift[0] + alongY * shift[1];
  if (baseline === 0) {
    const remedy = 'calibrate the two cameras together, as a stereo pair';
    throw fields.error(`the projection matrices have no baseline; ${remedy}`);
  }
  const { fx: focal, cx, cy } = layout === 'left' ? second : first;
  const disparityOffset = 0 + alongX * (first.cx - second.cx) + alongY * (first.cy - second.cy);
  return { layout, rectified: { focal, cx, cy, baseline, disparityOffset } };
}

/** For images that come rectified. */
export function rectifiedRig(fields: Fields, views: Pair<Projection>): RectifiedRig {
  const { layout, rectified } = viewsOf(fields, views);
  if (layout !== 'right') {
    throw fields.error(`the projection matrices must put the second camera on the right, not ${layout}`);
  }
  requireAligned(fields, ...views);
  return rectified;
}

/** Both cameras have a `rectification`. The views are as large as the left view's camera, unless `size` is given. */
export function storedRig(fields: Fields, raw: RawRig, views: Pair<Projection>, size?: Size): Calibration {
  const { layout, rectified } = viewsOf(fields, views);
  const { left, right } = raw;
  // Only the translation can say that the cameras do not simply stand left and right.
  const pose = layout !== 'right' && storedPose(raw, shiftOf({ layout, ...rectified }));
  const ownSize = statedSize(size, layout === 'left' ? right : left, raw);
  // The frames of two unlike cameras say nothing of each other.
  const disparityOffset = isSameSize(left, right) ? rectified.disparityOffset : 0;
  return { raw: { ...raw, ...pose }, rectified: { ...ownSize, ...rectified, disparityOffset } };
}
