// Calibrations for images that were cropped, binned or resized.

import { Checks } from '../image/checks.js';
import {
  type Calibration,
  checkCalibration,
  type DisparityRange,
  type RawCamera,
  type RawRig,
  type RectifiedRig,
  type Size,
  statedSize,
} from './calibration.js';

/** New pixels for each old one, after `x` columns and `y` rows are cut from the left and the top. */
export interface Resampling {
  readonly scaleX: number;
  readonly scaleY: number;
  readonly x?: number;
  readonly y?: number;
}

/** An image's outer edge, which stays in place, is half a pixel before the first pixel's centre. */
function scaledPlace(place: number, scale: number): number {
  return scale === 1 ? place : (place + 0.5) * scale - 0.5;
}

export function resampled<T extends RawCamera>(camera: T, { scaleX, scaleY, x = 0, y = 0 }: Resampling): T {
  const { fx, fy, cx, cy, skew } = camera;
  return {
    ...camera,
    fx: fx * scaleX,
    fy: fy * scaleY,
    cx: scaledPlace(cx - x, scaleX),
    cy: scaledPlace(cy - y, scaleY),
    ...(skew && { skew: skew * scaleX }),
  };
}

/**
 * The calibration for images that went through `resize(image, { scale: factor })`. Depths keep their unit and value.
 */
export function scaleCalibration(calibration: Calibration, factor: number): Calibration {
  const check = new Checks('scaleCalibration');
  const { raw, rectified, disparityRange, unit } = checkCalibration(check, calibration);
  check.positive('factor', factor);
  return checkCalibration(check, {
    raw: raw && scaledRaw(raw, factor),
    rectified: rectified && scaledRectified(rectified, factor),
    disparityRange: disparityRange && scaledRange(disparityRange, factor),
    unit,
  });
}

function scaledSize(part: Partial<Size>, factor: number): Size | undefined {
  const size = statedSize(part);
  const scaled = (length: number): number => Math.max(1, Math.round(length * factor));
  return size && { width: scaled(size.width), height: scaled(size.height) };
}

/** Sizes are rounded, so each axis has a factor of its own. */
function resizing(size: Size | undefined, factor: number): Resampling {
  const scaled = size && scaledSize(size, factor);
  if (!size || !scaled) return { scaleX: factor, scaleY: factor };
  return { scaleX: scaled.width / size.width, scaleY: scaled.height / size.height };
}

function scaledRaw(raw: RawRig, factor: number): RawRig {
  const [left, right] = [raw.left, raw.right].map((camera) => ({
    ...resampled(camera, resizing(statedSize(camera, raw), factor)),
    ...scaledSize(camera, factor),
  }));
  return { ...raw, ...scaledSize(raw, factor), left, right };
}

function scaledRectified(rig: RectifiedRig, factor: number): RectifiedRig {
  const { scaleX, scaleY } = resizing(statedSize(rig), factor);
  const { focal, cx, cy, disparityOffset } = rig;
  return {
    ...rig,
    ...scaledSize(rig, factor),
    focal: focal * scaleX,
    cx: cx === undefined ? cx : scaledPlace(cx, scaleX),
    cy: cy === undefined ? cy : scaledPlace(cy, scaleY),
    disparityOffset: disparityOffset && disparityOffset * scaleX,
  };
}

function scaledRange({ minDisparity, disparities }: DisparityRange, factor: number): DisparityRange {
  const [first, last] = [Math.floor(minDisparity * factor), Math.ceil((minDisparity + disparities - 1) * factor)];
  return { minDisparity: first, disparities: last - first + 1 };
}
