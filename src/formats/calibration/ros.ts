// ROS's camera_info files, printed CameraInfo messages, and ost.txt.

import { resampled } from '../../camera/scale.js';
import { mapPair, type Pair } from '../../camera/views.js';
import type { Fields } from './fields.js';
import { guessLens, namedLens, readDistortion } from './lenses.js';
import { readPinhole, readProjection, readRotation, readSize, rigOfCameras, sizeUnder } from './matrices.js';
import { metresByCustom, type Reading } from './reading.js';
import { storedRig } from './stored.js';

// The names of camera_info files, then of ost.txt, then of printed CameraInfo messages.
const CAMERA_MATRIX = ['camera_matrix', 'K'];
const DISTORTION = ['distortion_coefficients', 'distortion', 'D'];
const RECTIFICATION = ['rectification_matrix', 'rectification', 'R'];
const PROJECTION = ['projection_matrix', 'projection', 'P'];

export function isRos(fields: Fields): boolean {
  return fields.has([...CAMERA_MATRIX, ...PROJECTION]);
}

export function bothCameras(whole: Fields, parts: readonly Fields[]): Pair<Fields> {
  if (parts.length === 2) return [parts[0], parts[1]];
  const remedy = parts.length === 1 ? "give the other camera's file too" : 'give only the left and the right one';
  throw whole.error(
    `a stereo rig has 2 cameras, but ${parts.length === 1 ? '1 is' : `${parts.length} are`} described; ${remedy}`,
  );
}

export function readRos(whole: Fields, parts: readonly Fields[]): Reading {
  const [a, b] = mapPair(bothCameras(whole, parts.filter(isRos)), readCamera);
  // A negative Tx marks the right camera wherever it comes. Any other order is kept, so that images keep their lenses.
  const pair: Pair<typeof a> = a.view.x > Math.max(0, b.view.x) ? [b, a] : [a, b];
  const cameras = mapPair(pair, ({ camera }) => camera);
  const views = mapPair(pair, ({ view }) => view);
  return { ...metresByCustom(storedRig(whole, rigOfCameras(...cameras), views)), lensGuess: guessLens(cameras, false) };
}

/** A message's size and matrices are the whole sensor's, but its images are cut to a region and then binned. */
function readCamera(fields: Fields) {
  const whole = (name: string): number => {
    const value = fields.has([name]) ? fields.number([name]) : 0;
    if (!Number.isInteger(value) || value < 0) throw fields.invalid([name], 'must be a whole number from 0');
    return value;
  };
  const [binsX, binsY] = [whole('binning_x') || 1, whole('binning_y') || 1];
  const resampling = { scaleX: 1 / binsX, scaleY: 1 / binsY, x: whole('roi.x_offset'), y: whole('roi.y_offset') };
  const region = sizeUnder(fields, ['roi.width'], ['roi.height']);
  const size = region?.width ? region : readSize(fields);
  const camera = {
    lens: namedLens(fields, (names) => names),
    ...(size && { width: Math.trunc(size.width / binsX), height: Math.trunc(size.height / binsY) }),
    ...resampled(readPinhole(fields, CAMERA_MATRIX), resampling),
    distortion: readDistortion(fields, DISTORTION),
    rectification: readRotation(fields, RECTIFICATION),
  };
  return { camera, view: resampled(readProjection(fields, PROJECTION), resampling) };
}
