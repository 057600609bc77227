// What the formats share: camera and projection matrices, poses and image sizes.

import { isSameSize, type RawCamera, type RawRig, type Size, statedSize } from '../../camera/calibration.js';
import type { Pose } from '../../camera/layout.js';
import { isNear, isRotation } from '../../camera/matrix3.js';
import type { Fields, Names } from './fields.js';

export type Pinhole = Pick<RawCamera, 'fx' | 'fy' | 'cx' | 'cy' | 'skew'>;

/** A rectified view. `x` and `y` are its camera's place. */
export interface Projection extends Pinhole {
  readonly x: number;
  readonly y: number;
}

/** In pixels: what rounding in a file can explain. */
export const ROUNDING = 0.01;

/** Some data sets leave the last entry 0. */
function pinholeOf(fields: Fields, names: Names, [fx, skew, cx, below, fy, cy, x, y, last]: number[]): Pinhole {
  if (!(fx > 0 && fy > 0 && isNear([below, x, y, last || 1], [0, 0, 0, 1], 1e-6))) {
    throw fields.invalid(names, 'must have the rows [fx 0 cx], [0 fy cy] and [0 0 1], with fx and fy above 0');
  }
  return { fx, fy, cx, cy, ...(Math.abs(skew) > ROUNDING && { skew }) };
}

export function readPinhole(fields: Fields, names: Names): Pinhole {
  return pinholeOf(fields, names, fields.numbers(names, 9));
}

function leftSquare(matrix: readonly number[]): number[] {
  return matrix.filter((_, at) => at < 12 && at % 4 < 3);
}

export function readProjection(fields: Fields, names: Names): Projection {
  const matrix = fields.numbers(names, 12);
  const view = pinholeOf(fields, names, leftSquare(matrix));
  return { ...view, x: -matrix[3] / view.fx, y: -matrix[7] / view.fy };
}

export function readRotation(fields: Fields, names: Names): number[] {
  const matrix = fields.numbers(names, 9);
  if (!isRotation(matrix)) throw fields.invalid(names, 'is not a rotation matrix');
  return matrix;
}

/** From a 4×4 matrix. */
export function readPose(fields: Fields, names: Names): Pose {
  const matrix = fields.numbers(names, 16);
  const rotation = leftSquare(matrix);
  if (!isRotation(rotation)) throw fields.invalid(names, 'must start with a rotation matrix');
  return { rotation, translation: [matrix[3], matrix[7], matrix[11]] };
}

export const SIZE_NAMES = ['imageSize', 'imgSize', 'frameSize', 'resolution', 'size'];

/** The size under any of its usual names, if the file has one. */
export function readSize(fields: Fields): Size | undefined {
  const [widths, heights] = ['width', 'height'].map((side) => [
    ...['image', 'img', 'frame', 'left', 'camera', ...SIZE_NAMES].map((prefix) => `${prefix}_${side}`),
    side,
  ]);
  return sizeUnder(fields, widths, heights, SIZE_NAMES);
}

export function sizeUnder(fields: Fields, widths: Names, heights: Names, pairs: Names = []): Size | undefined {
  if (fields.has([...widths, ...heights])) return { width: fields.number(widths), height: fields.number(heights) };
  return fields.has(pairs) ? readSizePair(fields, pairs) : undefined;
}

export function readSizePair(fields: Fields, names: Names): Size {
  const [width, height] = fields.numbers(names, 2);
  return { width, height };
}

/** Two cameras, whose size becomes the rig's if they share it. */
export function rigOfCameras(left: RawCamera, right: RawCamera): RawRig {
  if (!isSameSize(left, right)) return { left, right };
  const unsized = { width: undefined, height: undefined };
  return { ...statedSize(left), left: { ...left, ...unsized }, right: { ...right, ...unsized } };
}
