// Formats that describe one camera at a time: ROS's camera_info and ost.txt, and EuRoC's sensor.yaml.

import { type Calibration, midwayTranslation } from '../../camera/calibration.js';
import { applied, isRotation, matrixProduct, transposed } from '../../camera/matrix3.js';
import type { Fields } from './fields.js';
import { readDistortion, readPinhole, readProjection, readRotation, readSize, rigOf, sharedSize } from './matrices.js';

// The names of camera_info files, then of ost.txt, then of printed CameraInfo messages.
const CAMERA_MATRIX = ['camera_matrix', 'K'];
const DISTORTION = ['distortion_coefficients', 'distortion', 'D'];
const RECTIFICATION = ['rectification_matrix', 'rectification', 'R'];
const PROJECTION = ['projection_matrix', 'projection', 'P'];

export function isRos(fields: Fields): boolean {
  return fields.has([...CAMERA_MATRIX, ...PROJECTION]);
}

export function isEuroc(fields: Fields): boolean {
  return fields.has(['T_BS', 'intrinsics']);
}

/** The files may come in either order: their geometry says which camera is on the left. */
function bothCameras(whole: Fields, parts: readonly Fields[]): readonly Fields[] {
  if (parts.length === 2) return parts;
  const remedy = parts.length === 1 ? "give the other camera's file too" : 'give only the left and the right one';
  throw whole.error(
    `a stereo rig has 2 cameras, but ${parts.length === 1 ? '1 is' : `${parts.length} are`} described; ${remedy}`,
  );
}

export function readRos(whole: Fields, parts: readonly Fields[]): Calibration {
  const [left, right] = bothCameras(whole, parts)
    .map((fields) => ({
      camera: {
        ...readPinhole(fields, CAMERA_MATRIX),
        distortion: readDistortion(fields, DISTORTION),
        rectification: readRotation(fields, RECTIFICATION),
      },
      view: readProjection(fields, PROJECTION),
      size: readSize(fields),
    }))
    .sort((a, b) => a.view.x - b.view.x);
  const size = sharedSize(whole, left.size, right.size);
  return {
    raw: { ...size, left: left.camera, right: right.camera },
    rectified: { ...size, ...rigOf(whole, left.view, right.view) },
  };
}

/** `T_BS` takes a point from the sensor's frame to the body's. */
function readSensor(fields: Fields) {
  const distortion = readDistortion(fields, DISTORTION);
  const [fx, fy, cx, cy] = fields.numbers(['intrinsics'], 4);
  const pose = fields.numbers(['T_BS'], 16);
  const toBody = pose.filter((_, at) => at < 12 && at % 4 < 3);
  if (!isRotation(toBody)) throw fields.invalid(['T_BS'], 'must start with a rotation matrix');
  const position = [pose[3], pose[7], pose[11]];
  return { camera: { fx, fy, cx, cy, distortion }, size: readSize(fields), toBody, position };
}

type Sensor = ReturnType<typeof readSensor>;

function rigBetween(left: Sensor, right: Sensor) {
  const toRight = transposed(right.toBody);
  const offset = left.position.map((value, axis) => value - right.position[axis]);
  const pose = { rotation: matrixProduct(toRight, left.toBody), translation: applied(toRight, offset) };
  return { left: left.camera, right: right.camera, ...pose };
}

export function readEuroc(whole: Fields, parts: readonly Fields[]): Calibration {
  const [first, second] = bothCameras(whole, parts).map(readSensor);
  const rig = rigBetween(first, second);
  const isInOrder = midwayTranslation(rig.translation, rig.rotation)[0] < 0;
  return { raw: { ...sharedSize(whole, first.size, second.size), ...(isInOrder ? rig : rigBetween(second, first)) } };
}
