// Calibrating one camera or a rig, from the corners of a chessboard.

import { Checks } from '../../image/checks.js';
import type { Point } from '../../image/point.js';
import { type Calibration, isSameSize, midwayTranslation, type RawCamera, type Size } from '../calibration.js';
import type { Pose } from '../layout.js';
import { unproject } from '../lens.js';
import { applied } from '../matrix3.js';
import { planRectification } from '../rectification.js';
import { mean } from '../statistics.js';
import type { Mapping, Pair } from '../views.js';
import { BOARD_FIELDS, type CalibrationBoard, checkBoard, checkCorners, pointsOf } from './board.js';
import { fitCameras } from './lenses.js';
import type { Camera, View } from './model.js';
import { pairUp } from './pairing.js';
import { allowingForBow, type Fit, settle } from './settle.js';
import { FEWEST_VIEWS, MORE_VIEWS, warningsFor } from './verdict.js';

/** The board of `calibrateStereo`. */
export interface StereoCalibrationBoard extends CalibrationBoard {
  /** The size of the right camera's pictures, where it is not `width` by `height`. */
  readonly rightSize?: { readonly width: number; readonly height: number };
}

/** How well a calibration explains its views. */
export interface CalibrationQuality {
  /** The RMS distance, in pixels, of all corners used from where the calibration puts them. */
  readonly rms: number;
  /** The same for each view, in the order given. One that disagrees with the rest is not `used`. */
  readonly views: { readonly rms: number; readonly used: boolean }[];
  /** Reasons to doubt the result, each with what to photograph next. */
  readonly warnings: string[];
}

/** What `calibrateCamera` gives. */
export interface CameraFit extends CalibrationQuality {
  readonly camera: RawCamera;
}

/** What `calibrateStereo` gives. */
export interface StereoFit extends CalibrationQuality {
  readonly calibration: Calibration;
  /** The mean distance between a corner's rows in the two views of `rectify`, in their pixels. */
  readonly rowError: number;
}

/** In metres. A larger one was given in another unit, which would scale every distance. */
const LARGEST_SQUARE = 1;

function checkViews(check: Checks, views: unknown): void {
  if (!Array.isArray(views)) throw check.invalid('views', 'an array', views);
  if (views.length >= FEWEST_VIEWS) return;
  const count = `${views.length} ${views.length === 1 ? 'view is' : 'views are'}`;
  throw check.error('INVALID_ARGUMENT', `${count} too few; ${MORE_VIEWS}`);
}

function qualityOf({ rms, errors, used }: Fit, warnings: string[]): CalibrationQuality {
  return { rms, views: errors.map((error, at) => ({ rms: error, used: used[at] })), warnings };
}

/**
 * Finds a camera's focal lengths, principal point and distortion from the corners in three or more pictures of a board.
 * Views that settle too little are an error that says what to photograph.
 */
export function calibrateCamera(views: readonly (readonly Point[])[], board: CalibrationBoard): CameraFit {
  const check = new Checks('calibrateCamera');
  const { width, height, lens, ...pattern } = checkBoard(check, check.options(board, BOARD_FIELDS, 'board'));
  const size = { width, height };
  checkViews(check, views);
  const seen = Array.from(views, (corners, at) => checkCorners(check, `views[${at}]`, corners, pattern, size));
  const sightings = { points: pointsOf(pattern), views: seen.map((corners) => [corners]) };
  const fit = allowingForBow(sightings, fitCameras(pattern, [{ size, views: seen }], lens)[0]);
  return { camera: fit.rig.cameras[0], ...qualityOf(fit, warningsFor(check, { pattern, sightings, fit })) };
}

/**
 * Finds both cameras of a rig and the pose between them, in metres, from three or more pairs of pictures of a board. The
 * cameras may stand in either order, or one above the other. A pair's two lists of corners may start at different ends.
 */
export function calibrateStereo(
  views: readonly { readonly left: readonly Point[]; readonly right: readonly Point[] }[],
  board: StereoCalibrationBoard,
): StereoFit {
  const check = new Checks('calibrateStereo');
  const { rightSize, ...given } = check.options(board, [...BOARD_FIELDS, 'rightSize'], 'board');
  const { width, height, lens, square, ...pattern } = checkBoard(check, given);
  const sizes: Pair<Size> = [
    { width, height },
    rightSize === undefined ? { width, height } : checkSize(check, rightSize),
  ];
  checkViews(check, views);
  const albums = (['left', 'right'] as const).map((name, side) => ({
    size: sizes[side],
    views: Array.from(views, (view, at) =>
      checkCorners(check, `views[${at}].${name}`, view?.[name], pattern, sizes[side]),
    ),
  }));
  const alone = fitCameras(pattern, albums, lens);
  const { sightings, start } = pairUp(pattern, [albums[0].views, albums[1].views], alone);
  const fit = allowingForBow(sightings, settle(sightings, start));
  const warnings = warningsFor(check, { pattern, sightings, fit, alone });
  if (square > LARGEST_SQUARE) warnings.push(`a square of ${square} m is unlikely; 25 mm is 0.025 m`);
  const calibration = calibrationOf(check, fit, square);
  const rowError = rowErrorOf(
    check,
    calibration,
    sizes,
    sightings.views.filter((_, at) => fit.used[at]),
  );
  return { calibration, rowError, ...qualityOf(fit, warnings) };
}

function checkSize(check: Checks, size: Size): Size {
  const { width, height } = check.options(size, ['width', 'height'], 'board.rightSize');
  return {
    width: check.length('board.rightSize.width', width),
    height: check.length('board.rightSize.height', height),
  };
}

function calibrationOf(check: Checks, { rig }: Fit, square: number): Calibration {
  const { rotation, translation } = rig.link as Pose;
  const [x, y, z] = midwayTranslation(translation, rotation);
  if (!(Math.hypot(x, y) > Math.abs(z))) {
    const remedy = 'mount them side by side, or one above the other';
    throw check.error('INVALID_ARGUMENT', `one camera stands behind the other, so rows cannot be lined up; ${remedy}`);
  }
  const [left, right] = rig.cameras;
  const sizeless = ({ width, height, ...camera }: Camera): RawCamera => camera;
  const cameras = isSameSize(left, right)
    ? { width: left.width, height: left.height, left: sizeless(left), right: sizeless(right) }
    : { left, right };
  return { raw: { ...cameras, rotation, translation: translation.map((part) => part * square) }, unit: 'm' };
}

/** Undefined for a corner that the rectified view leaves out. */
function rectifiedRow({ source, view }: Mapping, corner: Point): number | undefined {
  const [x, y, z] = applied(source.rectification, unproject(source, [corner.x, corner.y]) ?? [0, 0, Number.NaN]);
  const [column, row] = [(view.fx * x) / z + view.cx, (view.fy * y) / z + view.cy];
  return z > 0 && column >= 0 && column < view.width && row >= 0 && row < view.height ? row : undefined;
}

function rowErrorOf(check: Checks, calibration: Calibration, sizes: Pair<Size>, views: readonly View[]): number {
  const { mappings, swapped } = planRectification(check, calibration, sizes);
  const [first, second] = swapped ? mappings.toReversed() : mappings;
  const gaps = views.flatMap(([lefts, rights]) =>
    lefts.flatMap((corner, at) => {
      const [row, otherRow] = [rectifiedRow(first, corner), rectifiedRow(second, rights[at])];
      return row === undefined || otherRow === undefined ? [] : Math.abs(row - otherRow);
    }),
  );
  return mean(gaps);
}
