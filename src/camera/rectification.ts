// Decides, on the host, what `rectify` does with images of a given size.

import type { Checks } from '../image/checks.js';
import {
  type Calibration,
  cameraOf,
  midwayTranslation,
  type RawCamera,
  type RawRig,
  type RectifiedRig,
  type StereoCamera,
} from './calibration.js';
import { roughSlopes, termsOf } from './lens.js';
import {
  applied,
  cross,
  halfRotation,
  IDENTITY,
  isNear,
  type Matrix3,
  matrixProduct,
  rotationAbout,
  transposed,
} from './matrix3.js';

interface Size {
  readonly width: number;
  readonly height: number;
}

/** A raw camera with the rotation to its rectified view. */
export interface TurnedCamera extends RawCamera {
  readonly rectification: Matrix3;
}

export interface Rectification extends Size {
  readonly camera: StereoCamera;
  /** Absent where the images are already rectified. */
  readonly sources?: readonly [left: TurnedCamera, right: TurnedCamera];
}

/** In pixels: a map that moves nothing further than this is not worth resampling for. */
const NEGLIGIBLE = 0.01;

/** Where a calibration has no size, the principal point must be within this share of the size from the centre. */
const OFF_CENTRE = 0.2;

export function planRectification(check: Checks, { raw, rectified }: Calibration, images: Size): Rectification {
  const size = { width: images.width, height: images.height };
  const hasSize = (rig?: Partial<Size>): boolean => rig?.width === size.width && rig.height === size.height;
  // Where both sizes are known and differ, as KITTI's do, the images' size says which kind they are.
  const rig = raw?.width && !hasSize(raw) && hasSize(rectified) ? rectified : (raw ?? rectified);
  if (rig?.width === undefined) requireCentred(check, raw?.left ?? (rectified as RectifiedRig), size);
  else if (!hasSize(rig)) {
    const sizes = new Set([raw, rectified].flatMap((part) => (part?.width ? [describe(part as Size)] : [])));
    const expected = `the calibration is for images of ${[...sizes].join(' or ')}`;
    throw check.error('SHAPE_MISMATCH', `${expected}, but these are ${describe(size)}`);
  }
  if (!raw || rig !== raw) return { ...size, camera: cameraOf(rectified as RectifiedRig, size) };

  const plan = rectified ? storedViews(raw, rectified, size) : chooseViews(raw, size);
  return changesNothing(plan, size) ? { ...size, camera: plan.camera } : plan;
}

function describe({ width, height }: Size): string {
  return `${width}×${height}`;
}

function requireCentred(check: Checks, { cx, cy }: { cx?: number; cy?: number }, size: Size): void {
  const isOff = (centre: number | undefined, length: number): boolean =>
    centre !== undefined && Math.abs(centre - (length - 1) / 2) > OFF_CENTRE * length + 0.5;
  if (!isOff(cx, size.width) && !isOff(cy, size.height)) return;
  const point = [cx, cy].map((value) => value?.toFixed(0) ?? 'centre').join(', ');
  throw check.error(
    'SHAPE_MISMATCH',
    `the calibration seems to be for another size than ${describe(size)}: its principal point (${point}) is far from ` +
      'the centre. If the size is right, add width and height to the calibration',
  );
}

function storedViews({ left, right }: RawRig, rectified: RectifiedRig, input: Size): Required<Rectification> {
  const { width = input.width, height = input.height } = rectified;
  const sources = [left, right] as [TurnedCamera, TurnedCamera];
  return { width, height, camera: cameraOf(rectified, { width, height }), sources };
}

/** Bouguet's method: each camera turns halfway to the other, then both turn until the baseline lies along x. */
function chooseViews({ left, right, rotation = IDENTITY, translation = [] }: RawRig, size: Size) {
  const baseline = Math.hypot(...translation);
  const direction = midwayTranslation(translation, rotation);
  const axis = cross(direction, [-1, 0, 0]);
  const level = rotationAbout(axis, Math.atan2(Math.hypot(...axis), -direction[0]));
  const half = halfRotation(rotation);
  const sources = [
    { ...left, rectification: matrixProduct(level, half) },
    { ...right, rectification: matrixProduct(level, transposed(half)) },
  ] as const;

  const asItIs = { focal: left.fx, cx: left.cx, cy: left.cy, baseline, disparityOffset: right.cx - left.cx };
  if (changesNothing({ ...size, camera: asItIs, sources }, size)) return { ...size, camera: asItIs, sources };

  const focal = (left.fy + right.fy) / 2;
  const corners = sources.flatMap((source) => cornerRays(source, size));
  const [cx, cy] = [size.width, size.height].map(
    (length, along) => (length - 1) / 2 - (focal * corners.reduce((sum, ray) => sum + ray[along] / ray[2], 0)) / 8,
  );
  return { ...size, camera: { focal, cx, cy, baseline, disparityOffset: 0 }, sources };
}

/** The rays through an image's corners, in its rectified view. */
function cornerRays(source: TurnedCamera, { width, height }: Size) {
  return [0, width - 1].flatMap((x) =>
    [0, height - 1].map((y) => applied(source.rectification, [...roughSlopes(source, [x, y]), 1])),
  );
}

function changesNothing({ width, height, camera, sources }: Required<Rectification>, input: Size): boolean {
  const { focal, cx, cy, disparityOffset } = camera;
  const keeps = (source: TurnedCamera, side: number): boolean =>
    termsOf(source).every((term) => term === 0) &&
    isNear(source.rectification, IDENTITY, NEGLIGIBLE / focal) &&
    isNear([source.fx, source.fy, source.cx, source.cy], [focal, focal, cx + side * disparityOffset, cy], NEGLIGIBLE);
  return width === input.width && height === input.height && sources.every(keeps);
}
