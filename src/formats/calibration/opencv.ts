// The results of OpenCV's stereoCalibrate and stereoRectify, under the names that people save them by.

import type { Calibration, RawCamera } from '../../camera/calibration.js';
import { rotationAbout } from '../../camera/matrix3.js';
import type { Fields, Names } from './fields.js';
import { readDistortion, readPinhole, readProjection, readRotation, readSize, rigOf } from './matrices.js';

const CAMERA_MATRIX = ['M', 'K', 'cameraMatrix', 'mtx', 'CM', 'intrinsic', 'intrinsics', 'intrinsicMatrix'];
const DISTORTION = ['D', 'distCoeffs', 'distCoeff', 'dist', 'distortion', 'distortionCoefficients', 'distortionCoeffs'];
const RECTIFICATION = ['R', 'rect', 'rectification', 'rectificationMatrix'];
const PROJECTION = ['P', 'proj', 'projMatrix', 'projection', 'projectionMatrix'];
const ROTATION = ['R', 'rot', 'rotation', 'rotationMatrix', 'rotationVector', 'rvec', 'om'];
const TRANSLATION = ['T', 'trans', 'translation', 'translationVector', 'translationMatrix', 'tvec'];

/** Turns the names of a quantity into its names for one camera: M1, K_left, leftK, mtxL. */
type Side = (stems: Names) => Names;

function sideOf(number: number, word: string): Side {
  return (stems) =>
    stems.flatMap((stem) => [stem + number, stem + word, word + stem, stem + word[0], `camera${number}${stem}`]);
}

function sidesOf(fields: Fields): [Side, Side] {
  const first = fields.has(sideOf(0, '0')(CAMERA_MATRIX)) ? 0 : 1;
  return [sideOf(first, 'left'), sideOf(first + 1, 'right')];
}

export function isOpenCv(fields: Fields): boolean {
  return fields.has(sidesOf(fields).flatMap((side) => side([...CAMERA_MATRIX, ...DISTORTION, ...PROJECTION])));
}

export function isOpenCvPose(fields: Fields): boolean {
  return fields.has(TRANSLATION);
}

export function readOpenCv(fields: Fields): Calibration {
  if (!['0', 'false', undefined].includes(fields.text(['fisheye_model', 'fisheye']))) {
    throw fields.error('the fisheye lens model is not supported');
  }
  const sides = sidesOf(fields);
  if (!sides.some((side) => fields.has(side([...CAMERA_MATRIX, ...DISTORTION])))) {
    throw fields.error('the camera matrices M1 and M2 are missing; if they are in another file, give both files');
  }
  const [left, right] = sides.map(
    (side): RawCamera => ({
      ...readPinhole(fields, side(CAMERA_MATRIX)),
      distortion: readDistortion(fields, side(DISTORTION)),
    }),
  );
  const size = readSize(fields);
  const stored = sides.flatMap((side) => [side(RECTIFICATION), side(PROJECTION)]).filter((names) => fields.has(names));
  const hasPose = fields.has([...ROTATION, ...TRANSLATION]);
  if (stored.length === 0 && !hasPose) {
    throw fields.error('R and T are missing; if they are in another file, give both files');
  }
  if (stored.length < 4 && hasPose) return { raw: { ...size, left, right, ...readPose(fields) } };

  const [leftTurn, rightTurn] = sides.map((side) => readRotation(fields, side(RECTIFICATION)));
  const [leftView, rightView] = sides.map((side) => readProjection(fields, side(PROJECTION)));
  return {
    raw: { ...size, left: { ...left, rectification: leftTurn }, right: { ...right, rectification: rightTurn } },
    rectified: { ...size, ...rigOf(fields, leftView, rightView) },
  };
}

function readPose(fields: Fields) {
  const turn = fields.numbers(ROTATION, 3, 9);
  const rotation = turn.length === 3 ? rotationAbout(turn, Math.hypot(...turn)) : readRotation(fields, ROTATION);
  return { rotation, translation: fields.numbers(TRANSLATION, 3) };
}
