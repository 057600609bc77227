// Undoing lenses: for a stereo pair, and for one camera.

import {
  type Calibration,
  checkCalibration,
  checkCamera,
  type RawCamera,
  type StereoCamera,
} from '../../camera/calibration.js';
import {
  planRectification,
  planUndistortion,
  type Rectification,
  type ViewOptions,
} from '../../camera/rectification.js';
import { changesNothing } from '../../camera/views.js';
import { isSameData } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { full } from '../layout/generate.js';
import { type LensMap, lensMapOf, mappedImage, seenMask } from './lens-map.js';

/** What `rectify` gives. */
export interface RectifiedPair<Left extends DType = DType, Right extends DType = Left> {
  readonly left: Image<Left>;
  readonly right: Image<Right>;
  /** 255 where the left camera saw the pixel, and 0 elsewhere: the `mask` option of `stereoMatch`. */
  readonly mask: Image<'u8'>;
  /** For `disparityToDepth` and `toPointCloud`. */
  readonly camera: StereoCamera;
  /** Present for a rig whose first camera stands on the right: `left` is then made from the second image. */
  readonly swapped?: true;
  /** Present for a vertical rig, whose views are given a quarter turn: 1 clockwise, or -1. */
  readonly turns?: 1 | -1;
}

interface Prepared extends Omit<Rectification, 'mappings'> {
  /** None where the images are rectified already. */
  readonly maps: readonly LensMap[] | undefined;
}

/** A video gives the same calibration with every frame, and preparing it takes longer than a GPU takes to rectify. */
const latest = new WeakMap<Calibration, { readonly given: readonly unknown[]; readonly prepared: Prepared }>();

function preparedFor(
  check: Checks,
  calibration: Calibration,
  left: Image,
  right: Image,
  options?: ViewOptions,
): Prepared {
  const sizes = [left.width, left.height, left.batch, right.width, right.height, right.batch];
  const known = latest.get(calibration);
  if (known && isSameData(known.given, [calibration, sizes, options])) return known.prepared;
  const rig = checkCalibration(check, calibration);
  const hasOwnSizes = rig.raw?.left.width !== undefined || rig.raw?.right.width !== undefined;
  check.sameSize('right', right, 'left', hasOwnSizes ? { ...right, batch: left.batch } : left);
  const { mappings, ...rest } = planRectification(check, rig, [left, right], options);
  const prepared = { ...rest, maps: mappings.every(changesNothing) ? undefined : mappings.map(lensMapOf) };
  latest.set(calibration, { given: [rig, sizes, options && { ...options }], prepared });
  return prepared;
}

/**
 * Undoes the lenses' distortion and turns both views so that a point falls on the same row in each. The images come in
 * the calibration's order of cameras, and the views go out as `stereoMatch` needs them. Pixels that a camera did not
 * see are 0. Images that the calibration describes as already rectified pass through.
 */
export function rectify<Left extends DType, Right extends DType>(
  left: Image<Left>,
  right: Image<Right>,
  calibration: Calibration,
  options?: ViewOptions,
): RectifiedPair<Left, Right> {
  const check = new Checks('rectify');
  check.image('left', left);
  check.image('right', right);
  const { maps, camera, swapped, turns } = preparedFor(check, calibration, left, right, options);
  if (swapped && (left.dtype as DType) !== right.dtype) {
    throw check.invalid('right', `of dtype ${left.dtype} like left, as this rig's views change places`, right);
  }
  const [forLeft, forRight] = (swapped ? [right, left] : [left, right]) as [Image<Left>, Image<Right>];
  const rest = { camera: { ...camera }, ...(swapped && { swapped }), ...(turns !== 0 && { turns }) };
  if (!maps) {
    const { width, height, batch } = left;
    return { left: forLeft, right: forRight, mask: full(255, { dtype: 'u8', width, height, batch }), ...rest };
  }
  const [leftMap, rightMap] = maps;
  const mask = seenMask(leftMap, left.batch);
  return { left: mappedImage(forLeft, leftMap), right: mappedImage(forRight, rightMap), mask, ...rest };
}

/**
 * Undoes one lens's distortion, so that straight lines are straight. The result has the image's size and the camera's
 * `fx`, `fy`, `cx` and `cy`, unless an option zooms it. Pixels that the camera did not see are 0.
 */
export function undistort<T extends DType>(image: Image<T>, camera: RawCamera, options?: ViewOptions): Image<T> {
  const check = new Checks('undistort');
  check.image('image', image);
  const mapping = planUndistortion(check, checkCamera(check, 'camera', camera), image, options);
  return changesNothing(mapping) ? image : mappedImage(image, lensMapOf(mapping));
}
