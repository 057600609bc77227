// Kalibr's camera chains, and the sensor.yaml files of EuRoC, which describe a camera alike.

import type { RawCamera, RawRig } from '../../camera/calibration.js';
import { chainedPose, inversePose, layoutOf, type Pose } from '../../camera/layout.js';
import { mapPair } from '../../camera/views.js';
import type { Fields } from './fields.js';
import { namedLens, readDistortion } from './lenses.js';
import { readPose, readSize, rigOfCameras } from './matrices.js';
import type { CalibrationOptions } from './options.js';
import { metresByCustom, type Reading } from './reading.js';
import { bothCameras } from './ros.js';

export function isKalibr(fields: Fields): boolean {
  return fields.has(['cam0.intrinsics', 'cam1.intrinsics', 'cam0.camera_model']);
}

export function isEuroc(fields: Fields): boolean {
  return fields.has(['T_BS', 'intrinsics']);
}

function readCamera(fields: Fields): RawCamera {
  const lens = namedLens(fields, (names) => names);
  const distortion = readDistortion(fields, ['distortion_coefficients', 'distortion_coeffs', 'distortion', 'D']);
  const [fx, fy, cx, cy] = fields.numbers(['intrinsics'], 4);
  return { lens, ...readSize(fields), fx, fy, cx, cy, distortion };
}

export function readKalibr(whole: Fields, { cameras = [0, 1] }: CalibrationOptions): Reading {
  const cameraAt = (number: number): Fields => whole.group(`cam${number}`);
  const [first, second] = mapPair(cameras, cameraAt);
  const rig = rigOfCameras(readCamera(first), readCamera(second));
  if (!cameraAt(Math.max(...cameras)).has(['T_cn_cnm1'])) {
    return metresByCustom({ raw: { ...rig, ...chainedPose(inversePose(fromImu(first)), fromImu(second)) } });
  }
  // Each link takes a point from the previous camera's frame to this one's.
  const links: Pose[] = [];
  for (let number = Math.min(...cameras) + 1; number <= Math.max(...cameras); number++) {
    links.push(readPose(cameraAt(number), ['T_cn_cnm1']));
  }
  const pose = links.reduce(chainedPose);
  return metresByCustom({ raw: { ...rig, ...(cameras[0] < cameras[1] ? pose : inversePose(pose)) } });
}

/** Kalibr writes `T_cam_imu`, and OpenVINS may write its inverse. */
function fromImu(fields: Fields): Pose {
  if (fields.has(['T_cam_imu'])) return readPose(fields, ['T_cam_imu']);
  if (fields.has(['T_imu_cam'])) return inversePose(readPose(fields, ['T_imu_cam']));
  throw fields.error('has no pose: T_cn_cnm1, T_cam_imu or T_imu_cam');
}

/** The files may come in either order: their geometry says which camera is on the left. */
export function readEuroc(whole: Fields, parts: readonly Fields[]): Reading {
  const [first, second] = mapPair(bothCameras(whole, parts.filter(isEuroc)), (fields) => ({
    camera: readCamera(fields),
    toBody: readPose(fields, ['T_BS']),
  }));
  const rigBetween = (left: typeof first, right: typeof first): RawRig => ({
    ...rigOfCameras(left.camera, right.camera),
    ...chainedPose(left.toBody, inversePose(right.toBody)),
  });
  const raw = rigBetween(first, second);
  return metresByCustom({ raw: layoutOf(raw) === 'left' ? rigBetween(second, first) : raw });
}
