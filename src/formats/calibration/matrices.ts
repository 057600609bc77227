// What the formats share: camera and projection matrices, lens models and image sizes.

import type { RawCamera, RectifiedRig } from '../../camera/calibration.js';
import { isNear, isRotation } from '../../camera/matrix3.js';
import { describeValue } from '../../image/checks.js';
import type { Fields, Names } from './fields.js';

export type Pinhole = Pick<RawCamera, 'fx' | 'fy' | 'cx' | 'cy'>;

/** A rectified view. `x` is its place along the baseline. */
export interface Projection extends Pinhole {
  readonly x: number;
}

export interface Size {
  readonly width?: number;
  readonly height?: number;
}

const SUPPORTED_MODELS = /^(plumb.?bob|rational.?polynomial|radial.?tangential|rad.?tan|pinhole|none|)$/i;

/** In pixels: what rounding in a file can explain. */
const ROUNDING = 0.01;

function pinholeOf(fields: Fields, names: Names, [fx, skew, cx, below, fy, cy, ...lastRow]: number[]): Pinhole {
  if (!(fx > 0 && fy > 0 && isNear([below, ...lastRow], [0, 0, 0, 1], 1e-6))) {
    throw fields.invalid(names, 'must have the rows [fx 0 cx], [0 fy cy] and [0 0 1], with fx and fy above 0');
  }
  if (Math.abs(skew) > ROUNDING) throw fields.invalid(names, `has a skew of ${skew}; calibrate without skew`);
  return { fx, fy, cx, cy };
}

export function readPinhole(fields: Fields, names: Names): Pinhole {
  return pinholeOf(fields, names, fields.numbers(names, 9));
}

export function readProjection(fields: Fields, names: Names): Projection {
  const matrix = fields.numbers(names, 12);
  const square = matrix.filter((_, at) => at % 4 < 3);
  if (matrix[3] === 0 && matrix[7] !== 0) {
    throw fields.invalid(names, 'is of a rig with one camera above the other; the cameras must be side by side');
  }
  return { ...pinholeOf(fields, names, square), x: -matrix[3] / matrix[0] };
}

export function readRotation(fields: Fields, names: Names): number[] {
  const matrix = fields.numbers(names, 9);
  if (!isRotation(matrix)) throw fields.invalid(names, 'is not a rotation matrix');
  return matrix;
}

export function readDistortion(fields: Fields, names: Names): number[] {
  for (const key of ['distortion_model', 'camera_model', 'lens_model']) {
    const model = fields.text([key]);
    if (model !== undefined && !SUPPORTED_MODELS.test(model)) {
      const supported = 'only pinhole cameras with plumb_bob, rational_polynomial or radial-tangential distortion are';
      throw fields.invalid([key], `${describeValue(model)} is not supported; ${supported}`);
    }
  }
  return fields.numbers(names, 0, 4, 5, 8, 12, 14);
}

/** The size under any of its usual names, if the file has one. */
export function readSize(fields: Fields): Size {
  const pair = ['imageSize', 'imgSize', 'frameSize', 'resolution', 'size'];
  const [widths, heights] = ['width', 'height'].map((side) => [
    ...['image', 'img', 'frame', 'left', 'camera', ...pair].map((prefix) => `${prefix}_${side}`),
    side,
  ]);
  if (fields.has(widths) || fields.has(heights))
    return { width: fields.number(widths), height: fields.number(heights) };
  if (!fields.has(pair)) return {};
  const [width, height] = fields.numbers(pair, 2);
  return { width, height };
}

/** The size of two cameras' images, which must be the same. */
export function sharedSize(fields: Fields, left: Size, right: Size): Size {
  if (left.width !== right.width || left.height !== right.height) {
    const [first, second] = [left, right].map(({ width, height }) => (width ? `${width}×${height}` : 'not given'));
    throw fields.error(`the cameras' image sizes must be the same, but are ${first} and ${second}`);
  }
  return left;
}

/** Images that pass through unchanged must already be as a `StereoCamera` describes them. */
export function requireAligned(fields: Fields, left: Pinhole, right: Pinhole): void {
  if (!isNear([left.fy, right.fx, right.fy, right.cy], [left.fx, left.fx, left.fx, left.cy], ROUNDING)) {
    throw fields.error('the rectified views must share one focal length and one cy, but their matrices differ');
  }
}

export function rigOf(fields: Fields, left: Projection, right: Projection): RectifiedRig {
  const baseline = right.x - left.x;
  if (baseline === 0) {
    throw fields.error(
      'the projection matrices have no baseline; calibrate the two cameras together, as a stereo pair',
    );
  }
  if (baseline < 0) throw fields.error('the projection matrices put the right camera on the left; swap the cameras');
  return { focal: left.fx, cx: left.cx, cy: left.cy, baseline, disparityOffset: right.cx - left.cx };
}
