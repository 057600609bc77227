// The results of OpenCV's stereoCalibrate and stereoRectify, under the names that people save them by.

import type { Calibration, RawCamera, Size } from '../../camera/calibration.js';
import { baselineOf, layoutOf, type Pose, shiftOf, storedPose } from '../../camera/layout.js';
import { isNear, rotationAbout } from '../../camera/matrix3.js';
import { mapPair, type Pair } from '../../camera/views.js';
import type { Fields } from './fields.js';
import { guessLens, namedLens, readDistortion, type Spelling } from './lenses.js';
import {
  readPinhole,
  readProjection,
  readRotation,
  readSize,
  rigOfCameras,
  SIZE_NAMES,
  sizeUnder,
} from './matrices.js';
import { type CalibrationOptions, LENGTH_UNITS, type LengthUnit } from './options.js';
import type { Reading } from './reading.js';
import { storedRig } from './stored.js';

const CAMERA_MATRIX = 'M K cameraMatrix mtx CM intrinsic intrinsics intrinsicMatrix camMatrix cameraMat matrix'.split(
  ' ',
);
const DISTORTION = [
  ...'D distCoeffs distCoeff dist distortion distortionCoefficients distortionCoeffs distortionCoeff'.split(' '),
  ...'distCoefs distCoef cameraDistCoeff cameraDistCoeffs cameraDistortion'.split(' '),
];
const RECTIFICATION = ['R', 'rect', 'rectification', 'rectificationMatrix'];
const PROJECTION = ['P', 'proj', 'projMatrix', 'projection', 'projectionMatrix'];
const ROTATION = ['R', 'rot', 'rotation', 'rotationMatrix', 'rotationVector', 'rvec', 'om'];
const TRANSLATION = ['T', 'trans', 'translation', 'translationVector', 'translationMatrix', 'tvec'];

const UNIT_NAMES: Record<LengthUnit, RegExp> = {
  m: /^(m|met(er|re)s?)$/i,
  cm: /^(cm|centimet(er|re)s?)$/i,
  mm: /^(mm|millimet(er|re)s?)$/i,
};

/** A pose is kept beside a stored rectification if it is this near to the one that the views imply. */
const AGREEMENT = 1e-4;

/** M1, K_left, leftK, mtxL. */
function sideOf(number: number, word: string): Spelling {
  return (stems) =>
    stems.flatMap((stem) => [stem + number, stem + word, word + stem, stem + word[0], `camera${number}${stem}`]);
}

function sidesOf(fields: Fields): Pair<Spelling> {
  const first = fields.has(sideOf(0, '0')(CAMERA_MATRIX)) ? 0 : 1;
  return [sideOf(first, 'left'), sideOf(first + 1, 'right')];
}

export function isOpenCv(fields: Fields): boolean {
  return fields.has(sidesOf(fields).flatMap((side) => side([...CAMERA_MATRIX, ...DISTORTION, ...PROJECTION])));
}

export function isOpenCvPose(fields: Fields): boolean {
  return fields.has(TRANSLATION);
}

export function readOpenCv(fields: Fields, options: CalibrationOptions): Reading {
  const sides = sidesOf(fields);
  if (!sides.some((side) => fields.has(side([...CAMERA_MATRIX, ...DISTORTION])))) {
    throw fields.error('the camera matrices M1 and M2 are missing; if they are in another file, give both files');
  }
  const sizes = readSizes(fields, sides);
  const cameras = mapPair(sides, (side, at) => ({
    lens: namedLens(fields, (names) => names, side),
    ...sizes[at],
    ...readPinhole(fields, side(CAMERA_MATRIX)),
    distortion: readDistortion(fields, side(DISTORTION)),
  }));
  const areColumns = sides.every((side) => fields.isColumn(side(DISTORTION)));
  const calibration = readRig(fields, sides, cameras);
  return { calibration, unit: readUnit(fields, options), lensGuess: guessLens(cameras, areColumns) };
}

function readSizes(fields: Fields, sides: Pair<Spelling>): Pair<Size | undefined> {
  const names = mapPair(sides, (side) => [['width', 'image_width'], ['height', 'image_height'], SIZE_NAMES].map(side));
  if (!names.every((lists) => fields.has(lists.flat()))) return mapPair(sides, () => readSize(fields));
  return mapPair(names, ([widths, heights, pairs]) => sizeUnder(fields, widths, heights, pairs));
}

/** Programs rely on getting this format's lengths as written, so only the option `unit` converts them. */
function readUnit(fields: Fields, options: CalibrationOptions): LengthUnit | undefined {
  const name = fields.text(['unit', 'units', 'length_unit', 'worldUnits']) ?? '';
  const unit = LENGTH_UNITS.find((candidate) => UNIT_NAMES[candidate].test(name));
  return unit === 'm' || options.unit ? unit : undefined;
}

function readRig(fields: Fields, sides: Pair<Spelling>, cameras: Pair<RawCamera>): Calibration {
  const stored = sides.flatMap((side) => [side(RECTIFICATION), side(PROJECTION)]).filter((names) => fields.has(names));
  const hasPose = fields.has([...ROTATION, ...TRANSLATION]);
  if (stored.length === 0 && !hasPose) {
    throw fields.error('R and T are missing; if they are in another file, give both files');
  }
  if (stored.length < 4 && hasPose) return { raw: { ...rigOfCameras(...cameras), ...readPose(fields) } };

  const turns = mapPair(sides, (side) => readRotation(fields, side(RECTIFICATION)));
  const views = mapPair(sides, (side) => readProjection(fields, side(PROJECTION)));
  const rig = rigOfCameras(...mapPair(cameras, (camera, at) => ({ ...camera, rectification: turns[at] })));
  const calibration = storedRig(fields, rig, views, sizeUnder(fields, ['rectified_width'], ['rectified_height']));
  const pose = poseIfValid(fields);
  const baseline = baselineOf(calibration);
  const implied = storedPose(rig, shiftOf({ layout: layoutOf(calibration.raw), baseline }));
  const agrees =
    pose &&
    isNear(pose.rotation, implied.rotation, AGREEMENT) &&
    isNear(pose.translation, implied.translation, AGREEMENT * baseline);
  return agrees ? { ...calibration, raw: { ...rig, ...pose } } : calibration;
}

function readPose(fields: Fields): Pose {
  const turn = fields.numbers(ROTATION, 3, 9);
  const rotation = turn.length === 3 ? rotationAbout(turn, Math.hypot(...turn)) : readRotation(fields, ROTATION);
  return { rotation, translation: fields.numbers(TRANSLATION, 3) };
}

/** A stored rectification needs no pose, so a faulty one does not spoil it. */
function poseIfValid(fields: Fields): Pose | undefined {
  try {
    return readPose(fields);
  } catch {
    return undefined;
  }
}
