// The files of the Middlebury and KITTI data sets.

import type { Calibration, RawCamera } from '../../camera/calibration.js';
import type { Fields } from './fields.js';
import {
  readDistortion,
  readPinhole,
  readProjection,
  readRotation,
  readSize,
  requireAligned,
  rigOf,
  sharedSize,
} from './matrices.js';

const MIDDLEBURY_MARKS = ['doffs', 'ndisp'];
const KITTI_MARKS = ['P0', 'P3', 'calib_time', 'S_00', 'K_02', 'P_rect_00', 'P_rect_02', 'P_rect_03'];

export function isMiddlebury(fields: Fields): boolean {
  return fields.has(MIDDLEBURY_MARKS) || fields.text(['cam0', 'cam1'])?.[0] === '[';
}

export function readMiddlebury(fields: Fields): Calibration {
  const [left, right] = [readPinhole(fields, ['cam0']), readPinhole(fields, ['cam1'])];
  requireAligned(fields, left, right);
  const millimetres = fields.number(['baseline']);
  const disparityOffset = fields.has(['doffs']) ? fields.number(['doffs']) : right.cx - left.cx;
  const { fx: focal, cx, cy } = left;
  return {
    rectified: { ...readSize(fields), focal, cx, cy, baseline: millimetres / 1000, disparityOffset },
    disparityRange: fields.has(['ndisp']) ? { minDisparity: 0, disparities: fields.number(['ndisp']) } : undefined,
  };
}

/** OpenCV files may number their cameras from 0 too, but then have camera matrices beside the projections. */
export function isKitti(fields: Fields): boolean {
  return fields.has(KITTI_MARKS) && !fields.has(['K0', 'M0', 'cameraMatrix0']);
}

/** KITTI's cameras 0 and 1 are grey, and 2 and 3 colour. */
export function readKitti(fields: Fields, choice?: 'color' | 'gray'): Calibration {
  const hasColor = fields.has(['P2', 'P3', 'S_02', 'K_02', 'P_rect_02', 'P_rect_03']);
  const cameras = (choice ? choice === 'color' : hasColor) ? [2, 3] : [0, 1];
  const isOdometry = fields.has(['P0', 'P3']);
  const [left, right] = cameras.map((camera) => readProjection(fields, [`${isOdometry ? 'P' : 'P_rect_0'}${camera}`]));
  requireAligned(fields, left, right);
  const sizeOf = (prefix: string) => {
    const [first, second] = cameras.map((camera) => {
      const [width, height] = fields.numbers([`${prefix}_0${camera}`], 2);
      return { width, height };
    });
    return sharedSize(fields, first, second);
  };
  const rectified = { ...(isOdometry ? readSize(fields) : sizeOf('S_rect')), ...rigOf(fields, left, right) };
  if (!fields.has(cameras.map((camera) => `K_0${camera}`))) return { rectified };

  const rawCamera = (camera: number): RawCamera => ({
    ...readPinhole(fields, [`K_0${camera}`]),
    distortion: readDistortion(fields, [`D_0${camera}`]),
    rectification: readRotation(fields, [`R_rect_0${camera}`]),
  });
  return { raw: { ...sizeOf('S'), left: rawCamera(cameras[0]), right: rawCamera(cameras[1]) }, rectified };
}
