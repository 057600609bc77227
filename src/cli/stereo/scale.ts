// --scale. Views shrink once they are rectified, so that the calibration is checked against the pictures as they came.

import { cameraOf, type RectifiedRig } from '../../camera/calibration.js';
import { scaleCalibration } from '../../camera/scale.js';
import { compare } from '../../ops/arithmetic/masks.js';
import { resize } from '../../ops/geometry/resize.js';
import type { Views } from './prepare.js';

export function scaleViews(views: Views, scale = 1): Views {
  if (scale === 1) return views;
  const { mask, camera } = views;
  const [left, right] = [views.left, views.right].map((view) => resize(view, { scale }));
  const { width, height } = views.left;
  const rig = camera && scaleCalibration({ rectified: { ...camera, width, height } }, scale).rectified;
  return {
    ...views,
    left,
    right,
    // A pixel that is partly unseen has black mixed in.
    mask: mask && compare(resize(mask, { scale }), '==', 255),
    camera: camera && cameraOf(rig as RectifiedRig, left),
  };
}
