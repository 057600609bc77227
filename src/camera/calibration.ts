// A stereo rig as plain data, and the checks that make any such data safe to use.

import type { Checks } from '../image/checks.js';
import { withLentSize } from '../image/sizes.js';
import { applied, halfRotation, isRotation, transposed, type Vector3 } from './matrix3.js';

/** The geometry of a rectified pair: depth is `focal · baseline / (disparity + disparityOffset)`. */
export interface StereoCamera {
  /** In pixels. */
  readonly focal: number;
  /** The left view's principal point. Pixel centres are at whole numbers. */
  readonly cx: number;
  readonly cy: number;
  /** The distance between the cameras. Depths and points come out in its unit. */
  readonly baseline: number;
  /** The right view's `cx` minus the left view's. */
  readonly disparityOffset: number;
}

/** A `StereoCamera` as it may be written: the principal point defaults to the image's centre, and the offset to 0. */
export interface RectifiedRig extends Partial<StereoCamera> {
  readonly focal: number;
  readonly baseline: number;
  /** The size of the rectified images. */
  readonly width?: number;
  readonly height?: number;
}

/** OpenCV's usual model, or the equidistant one of `cv.fisheye`, which is also called Kannala-Brandt. */
export type Lens = 'pinhole' | 'fisheye';

/** One camera before rectification. */
export interface RawCamera {
  /** `'pinhole'` by default. */
  readonly lens?: Lens;
  /** The size of this camera's images, where it is not the rig's. */
  readonly width?: number;
  readonly height?: number;
  readonly fx: number;
  readonly fy: number;
  readonly cx: number;
  readonly cy: number;
  /** The camera matrix's entry between `fx` and `cx`. 0 by default. */
  readonly skew?: number;
  /** `k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, τx, τy`, or a fisheye's `k1` to `k4`. Those left off are 0. */
  readonly distortion?: readonly number[];
  /** The rotation from this camera to its rectified view, row by row: OpenCV's `R1` or `R2`. */
  readonly rectification?: readonly number[];
}

/** Two cameras before rectification. It needs `translation`, or else each camera's `rectification`. */
export interface RawRig {
  /** The size of the cameras' images. */
  readonly width?: number;
  readonly height?: number;
  readonly left: RawCamera;
  readonly right: RawCamera;
  /**
   * OpenCV's `R`, row by row, and `T`: the left camera's point p is the right camera's R·p + T. No turn by default.
   * Where T's x is positive the rig is swapped: the camera called `left` stands on the right.
   */
  readonly rotation?: readonly number[];
  readonly translation?: readonly number[];
}

/** The disparities to search, as options of `stereoMatch`. */
export interface DisparityRange {
  readonly minDisparity: number;
  readonly disparities: number;
}

/**
 * A stereo rig, as plain JSON data. It has `rectified` alone for images that are already rectified, `raw` alone for
 * `rectify` to choose the rectified views, or both for a stored rectification.
 */
export interface Calibration {
  readonly raw?: RawRig;
  readonly rectified?: RectifiedRig;
  /** A range that covers the scene, where the file gives one. */
  readonly disparityRange?: DisparityRange;
  /** Present where lengths are known to be in metres. Without it they may be in any unit. */
  readonly unit?: 'm';
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export const LENSES: readonly Lens[] = ['pinhole', 'fisheye'];

export const DISTORTION_TERMS = 12;
export const FISHEYE_TERMS = 4;

/** OpenCV's longest list ends with the two angles of a tilted sensor. */
const TERMS_WITH_TILT = 14;

/** Gives a copy, without the fields that are undefined. */
export function checkCalibration(check: Checks, value: unknown): Calibration {
  const { raw, rectified, disparityRange, unit } = record(check, 'calibration', value, [
    'raw',
    'rectified',
    'disparityRange',
    'unit',
  ]);
  if (raw === undefined && rectified === undefined) {
    throw check.error('INVALID_ARGUMENT', 'the calibration is missing both raw and rectified, and needs one of them');
  }
  const calibration = defined({
    raw: optional(raw, () => checkRawRig(check, raw)),
    rectified: optional(rectified, () => checkRectifiedRig(check, 'rectified', rectified)),
    disparityRange: optional(disparityRange, () => checkRange(check, disparityRange)),
    unit: optional(unit, () => check.choice('unit', unit, ['m'])),
  });
  if (calibration.raw) checkCompleteness(check, calibration.raw, rectified !== undefined);
  return calibration;
}

export function checkRectifiedRig(check: Checks, name: string, value: unknown): RectifiedRig {
  const rig = record(check, name, value, ['width', 'height', 'focal', 'cx', 'cy', 'baseline', 'disparityOffset']);
  const number = (key: keyof typeof rig) => optional(rig[key], () => check.number(`${name}.${key}`, rig[key]));
  return defined({
    ...checkSize(check, name, rig),
    focal: check.positive(`${name}.focal`, rig.focal),
    cx: number('cx'),
    cy: number('cy'),
    baseline: check.positive(`${name}.baseline`, rig.baseline),
    disparityOffset: number('disparityOffset'),
  });
}

/** The rig with its defaults filled in, for images of this size. */
export function cameraOf(rig: RectifiedRig, { width, height }: Size): StereoCamera {
  const { focal, cx = (width - 1) / 2, cy = (height - 1) / 2, baseline, disparityOffset = 0 } = rig;
  return { focal, cx, cy, baseline, disparityOffset };
}

/** The first size that is stated: a camera's, say, or else its rig's. */
export function statedSize(...parts: readonly (Partial<Size> | undefined)[]): Size | undefined {
  const { width, height } = parts.find((part) => part?.width !== undefined) ?? {};
  return width === undefined || height === undefined ? undefined : { width, height };
}

export function isSameSize(a: Partial<Size> | undefined, b: Partial<Size> | undefined): boolean {
  return a?.width === b?.width && a?.height === b?.height;
}

/** The translation as seen from halfway between the two cameras' orientations. */
export function midwayTranslation(translation: Vector3, rotation?: readonly number[]): Vector3 {
  return rotation ? applied(transposed(halfRotation(rotation)), translation) : translation;
}

function checkRawRig(check: Checks, value: unknown): RawRig {
  const rig = record(check, 'raw', value, ['width', 'height', 'left', 'right', 'rotation', 'translation']);
  const rotation = optional(rig.rotation, () => checkRotation(check, 'raw.rotation', rig.rotation));
  return defined({
    ...checkSize(check, 'raw', rig),
    left: checkCamera(check, 'raw.left', rig.left),
    right: checkCamera(check, 'raw.right', rig.right),
    rotation,
    translation: optional(rig.translation, () => checkTranslation(check, rig.translation, rotation)),
  });
}

function checkCompleteness(check: Checks, { left, right, translation }: RawRig, hasRectified: boolean): void {
  const stored = {
    'raw.left.rectification': left.rectification !== undefined,
    'raw.right.rectification': right.rectification !== undefined,
    rectified: hasRectified,
  };
  const missing = Object.entries(stored).flatMap(([name, isPresent]) => (isPresent ? [] : [name]));
  if (missing.length === 3 && !translation) throw check.error('INVALID_ARGUMENT', 'raw.translation is missing');
  if (missing.length === 1 || missing.length === 2) {
    const needs = "a stored rectification has rectified and each camera's rectification";
    throw check.error('INVALID_ARGUMENT', `${missing[0]} is missing: ${needs}`);
  }
}

export function checkCamera(check: Checks, name: string, value: unknown): RawCamera {
  const camera = record(check, name, value, [
    'lens',
    'width',
    'height',
    'fx',
    'fy',
    'cx',
    'cy',
    'skew',
    'distortion',
    'rectification',
  ]);
  const { skew, distortion, rectification } = camera;
  const lens = optional(camera.lens, () => check.choice(`${name}.lens`, camera.lens, LENSES));
  return defined({
    lens,
    ...checkSize(check, name, camera),
    fx: check.positive(`${name}.fx`, camera.fx),
    fy: check.positive(`${name}.fy`, camera.fy),
    cx: check.number(`${name}.cx`, camera.cx),
    cy: check.number(`${name}.cy`, camera.cy),
    skew: optional(skew, () => check.number(`${name}.skew`, skew)),
    distortion: optional(distortion, () => checkDistortion(check, `${name}.distortion`, distortion, lens)),
    rectification: optional(rectification, () => checkRotation(check, `${name}.rectification`, rectification)),
  });
}

function checkDistortion(check: Checks, name: string, value: unknown, lens?: Lens): number[] {
  if (!Array.isArray(value) || value.length > TERMS_WITH_TILT) {
    throw check.invalid(name, `an array of up to ${TERMS_WITH_TILT} numbers`, value);
  }
  const terms = numberList(check, name, value, value.length);
  if (lens === 'fisheye' && terms.slice(FISHEYE_TERMS).some((term) => term !== 0)) {
    throw check.invalid(name, `at most ${FISHEYE_TERMS} numbers for a fisheye lens`, value);
  }
  if (lens === 'fisheye') return terms.slice(0, FISHEYE_TERMS);
  return terms.slice(DISTORTION_TERMS).some((term) => term !== 0) ? terms : terms.slice(0, DISTORTION_TERMS);
}

function checkRotation(check: Checks, name: string, value: unknown): number[] {
  const matrix = numberList(check, name, value, 9);
  if (!isRotation(matrix)) throw check.invalid(name, 'a rotation matrix', value);
  return matrix;
}

function checkTranslation(check: Checks, value: unknown, rotation?: readonly number[]): number[] {
  const name = 'raw.translation';
  const translation = numberList(check, name, value, 3);
  const [x, y, z] = midwayTranslation(translation, rotation);
  if (!(Math.hypot(x, y) > Math.abs(z))) {
    throw check.invalid(name, 'mostly along x or y, with the cameras side by side or one above the other', value);
  }
  return translation;
}

function checkRange(check: Checks, value: unknown): DisparityRange {
  const { minDisparity = 0, disparities } = record(check, 'disparityRange', value, ['minDisparity', 'disparities']);
  return {
    minDisparity: check.integer('disparityRange.minDisparity', minDisparity),
    disparities: check.length('disparityRange.disparities', disparities),
  };
}

function checkSize(check: Checks, name: string, { width, height }: { width?: unknown; height?: unknown }) {
  if (width === undefined && height === undefined) return {};
  return { width: check.length(`${name}.width`, width), height: check.length(`${name}.height`, height) };
}

function numberList(check: Checks, name: string, value: unknown, length: number): number[] {
  if (!Array.isArray(value) || value.length !== length) {
    throw check.invalid(name, `an array of ${length} numbers`, value);
  }
  const wrong = value.findIndex((item) => !Number.isFinite(item));
  if (wrong >= 0) throw check.invalid(`${name}[${wrong}]`, 'a finite number', value[wrong]);
  return [...value];
}

function record<const Key extends string>(
  check: Checks,
  name: string,
  value: unknown,
  keys: readonly Key[],
): { [K in Key]?: unknown } {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || value instanceof Promise) {
    throw check.invalid(name, 'an object', value);
  }
  const fields = (keys as readonly string[]).includes('width') ? withLentSize(value, keys) : value;
  for (const key of Object.keys(fields)) check.choice(`each field of ${name}`, key, keys);
  return fields;
}

function optional<T>(value: unknown, checked: () => T): T | undefined {
  return value === undefined ? undefined : checked();
}

function defined<T extends object>(fields: T): T {
  const present: Partial<T> = {};
  for (const key in fields) if (fields[key] !== undefined) present[key] = fields[key];
  return present as T;
}
