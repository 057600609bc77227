// From disparities to distances.

import { cameraOf, checkRectifiedRig, type RectifiedRig, type StereoCamera } from '../../camera/calibration.js';
import { type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { LARGEST_F32 } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { select, type Value } from '../../kernel/index.js';

/** Options of `disparityToDepth`. Both are in the baseline's unit, and a depth outside them becomes unknown. */
export interface DepthOptions {
  readonly minDepth?: number;
  readonly maxDepth?: number;
}

export const DEPTH_OPTIONS = ['minDepth', 'maxDepth'] as const;

const INFINITY_BITS = 0x7f800000;

/** By its bits, because a shader compiler may assume that NaN and infinity never occur. */
export function isPositiveAndFinite(value: Value): Value {
  const bits = value.bitcast('i32');
  return bits.gt(0).and(bits.lt(INFINITY_BITS));
}

const depthFunction: PixelFunction = {
  name: 'disparityToDepth',
  reads: 'same',
  cost: 10,
  compute({ at, inputs: [disparity], number }) {
    const parallax = disparity.at(at).to('f32').add(number('offset', 'f32'));
    const depth = number('scale', 'f32').div(parallax);
    const isWanted = depth.ge(number('nearest', 'f32')).and(depth.le(number('farthest', 'f32')));
    return select(isPositiveAndFinite(parallax).and(isWanted), depth, number('unknown', 'f32'));
  },
};

/**
 * Each pixel's distance along the optical axis, `focal · baseline / (disparity + disparityOffset)`, in the baseline's
 * unit. It is NaN where the disparity is unknown, or puts the point at infinity or behind the camera.
 */
export function disparityToDepth(disparity: Image, camera: RectifiedRig, options?: DepthOptions): Image<'f32'> {
  const check = new Checks('disparityToDepth');
  check.image('disparity', disparity, { channels: [1] });
  return depthOf(check, disparity, checkCameraFor(check, disparity, camera), check.options(options, DEPTH_OPTIONS));
}

export function checkCameraFor(check: Checks, disparity: Image, camera: unknown): StereoCamera {
  if (typeof camera === 'object' && camera !== null && ('raw' in camera || 'rectified' in camera)) {
    throw check.error('INVALID_ARGUMENT', 'camera must be the camera that rectify returns, but got a calibration');
  }
  const rig = checkRectifiedRig(check, 'camera', camera);
  if (rig.width !== undefined && (rig.width !== disparity.width || rig.height !== disparity.height)) {
    throw check.invalid('disparity', `the camera's size, ${rig.width}×${rig.height}`, disparity, 'SHAPE_MISMATCH');
  }
  return cameraOf(rig, disparity);
}

export function depthOf(check: Checks, disparity: Image, camera: StereoCamera, limits: DepthOptions): Image<'f32'> {
  const { minDepth = 0, maxDepth = Infinity } = limits;
  check.number('minDepth', minDepth, { min: 0 });
  if (!(check.anyNumber('maxDepth', maxDepth) > minDepth))
    throw check.invalid('maxDepth', `above ${minDepth}`, maxDepth);
  const [nearest, farthest] = [minDepth, maxDepth].map((limit) => Math.min(limit, LARGEST_F32));
  const { focal, baseline, disparityOffset: offset } = camera;
  return pixelImage(depthFunction, {
    shape: { ...shapeOf(disparity), dtype: 'f32' },
    inputs: [disparity],
    numbers: { scale: focal * baseline, offset, nearest, farthest, unknown: Number.NaN },
  });
}
