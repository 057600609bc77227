// The files of the Middlebury and KITTI data sets, and of others in KITTI's layout.

import { isSameSize, type RawCamera, type RectifiedRig } from '../../camera/calibration.js';
import { mapPair, type Pair } from '../../camera/views.js';
import type { Fields } from './fields.js';
import { readDistortion } from './lenses.js';
import { readPinhole, readProjection, readRotation, readSize, readSizePair, rigOfCameras } from './matrices.js';
import type { CalibrationOptions } from './options.js';
import { metresByCustom, type Reading } from './reading.js';
import { rectifiedRig, requireAligned } from './stored.js';

const MIDDLEBURY_MARKS = ['doffs', 'ndisp'];
const KITTI_MARKS = ['P0', 'P3', 'calib_time', 'S_00', 'K_02'];

export function isMiddlebury(fields: Fields): boolean {
  return fields.has(MIDDLEBURY_MARKS) || fields.text(['cam0', 'cam1'])?.[0] === '[';
}

export function readMiddlebury(fields: Fields): Reading {
  const [left, right] = [readPinhole(fields, ['cam0']), readPinhole(fields, ['cam1'])];
  requireAligned(fields, left, right);
  const baseline = fields.number(['baseline']);
  const disparityOffset = fields.numberOr(['doffs'], right.cx - left.cx);
  const { fx: focal, cx, cy } = left;
  const calibration = {
    rectified: { ...readSize(fields), focal, cx, cy, baseline, disparityOffset },
    disparityRange: fields.has(['ndisp']) ? { minDisparity: 0, disparities: fields.number(['ndisp']) } : undefined,
  };
  return { calibration, unit: 'mm' };
}

/** The cameras that have a `P_rect`, in ascending order. */
function numbersOfCameras(fields: Fields): number[] {
  const numbers = fields.all.flatMap(({ name }) => /^P_rect_(\d{2,6})$/i.exec(name)?.slice(1) ?? []);
  return [...new Set(numbers.map(Number))].sort((a, b) => a - b);
}

/** OpenCV files may number their cameras from 0 too, but then have camera matrices beside the projections. */
export function isKitti(fields: Fields): boolean {
  const isMarked = fields.has(KITTI_MARKS) || numbersOfCameras(fields).length > 0;
  return isMarked && !fields.has(['K0', 'M0', 'cameraMatrix0']);
}

/** KITTI's cameras 0 and 1 are grey, and 2 and 3 colour. Other data sets number theirs as they like. */
function chooseCameras(fields: Fields, { cameras, kittiCameras }: CalibrationOptions): Pair<number> {
  if (cameras) return cameras;
  if (kittiCameras) return kittiCameras === 'color' ? [2, 3] : [0, 1];
  const [first, second, ...others] = numbersOfCameras(fields);
  if (second !== undefined && others.length === 0) return [first, second];
  if (fields.has(['P2', 'P3', 'S_02', 'K_02', 'P_rect_02', 'P_rect_03'])) return [2, 3];
  return second === undefined ? [0, 1] : [first, second];
}

export function readKitti(fields: Fields, options: CalibrationOptions): Reading {
  const cameras = chooseCameras(fields, options);
  if (fields.has(['P0', 'P3'])) {
    const views = mapPair(cameras, (camera) => readProjection(fields, [`P${camera}`]));
    return metresByCustom({ rectified: { ...readSize(fields), ...rectifiedRig(fields, views) } });
  }
  const suffixes = mapPair(cameras, (camera) => String(camera).padStart(2, '0'));
  const views = mapPair(suffixes, (suffix) => readProjection(fields, [`P_rect_${suffix}`]));
  const sizes = mapPair(suffixes, (suffix) => readSizePair(fields, [`S_rect_${suffix}`]));
  if (!isSameSize(...sizes)) throw fields.error(`S_rect_${suffixes[0]} and S_rect_${suffixes[1]} must be the same`);
  const rectified = { ...sizes[0], ...rectifiedRig(fields, views) };
  if (isHalvedButForBaseline(fields, suffixes, rectified)) {
    return metresByCustom({ rectified: { ...rectified, baseline: rectified.baseline / 2 } });
  }
  if (!fields.has(suffixes.map((suffix) => `K_${suffix}`))) return metresByCustom({ rectified });

  const rawCamera = (suffix: string): RawCamera => ({
    lens: 'pinhole',
    ...readSizePair(fields, [`S_${suffix}`]),
    ...readPinhole(fields, [`K_${suffix}`]),
    distortion: readDistortion(fields, [`D_${suffix}`]),
    rectification: readRotation(fields, [`R_rect_${suffix}`]),
  });
  return metresByCustom({ raw: rigOfCameras(...mapPair(suffixes, rawCamera)), rectified });
}

/** DrivingStereo's half-size files halve `P_rect` but for its last column, and leave `K` at full size. `T` shows it. */
function isHalvedButForBaseline(fields: Fields, suffixes: Pair<string>, { baseline }: RectifiedRig): boolean {
  if (!suffixes.every((suffix) => fields.has([`T_${suffix}`]))) return false;
  const [first, second] = suffixes.map((suffix) => fields.numbers([`T_${suffix}`], 3));
  const distance = Math.hypot(...first.map((value, axis) => value - second[axis]));
  return Math.abs(baseline / distance - 2) < 0.05;
}
