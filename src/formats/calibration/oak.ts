// The JSON that DepthAI writes from the memory of an OAK-D.

import { FISHEYE_TERMS, type Lens, type RawCamera, type Size } from '../../camera/calibration.js';
import { chainedPose, inversePose, type Pose } from '../../camera/layout.js';
import { resampled } from '../../camera/scale.js';
import { mapPair, type Pair } from '../../camera/views.js';
import { type Fields, fieldsOf, isRecord } from './fields.js';
import { readDistortion } from './lenses.js';
import { readPinhole, readRotation, rigOfCameras } from './matrices.js';
import type { CalibrationOptions } from './options.js';
import type { Reading } from './reading.js';

/** By DepthAI's `CameraModel`. */
const LENS_TYPES: readonly Lens[] = ['pinhole', 'fisheye'];
/** By its `LengthUnit`: metres, centimetres, millimetres, inches and feet. */
const CENTIMETRES = [100, 1, 0.1, 2.54, 30.48];
const USUAL_SOCKETS: Pair<number> = [1, 2];
/** The usual sensor, whose 720 rows are the middle ones. */
const SENSOR: Size = { width: 1280, height: 800 };

export function isOak(fields: Fields): boolean {
  return fields.has(['stereoRectificationData', 'imuExtrinsics']) || Array.isArray(fields.value(['cameraData']));
}

/** The stored rectification has no projection matrices, so the views are chosen from the pose. */
export function readOak(whole: Fields, options: CalibrationOptions): Reading {
  const cameraAt = socketsOf(whole);
  const [first, second] = options.cameras ?? stereoSockets(whole);
  const [left, right] = [first, second].map((socket) => readCamera(cameraAt(socket), options));
  const backward = (): Pose | undefined => {
    const pose = followLinks(cameraAt, second, first);
    return pose && inversePose(pose);
  };
  const pose = followLinks(cameraAt, first, second) ?? backward();
  if (!pose) throw whole.error(`no extrinsics link the cameras at sockets ${first} and ${second}`);
  return { calibration: { raw: { ...rigOfCameras(left, right), ...pose } }, unit: 'cm' };
}

function socketsOf(whole: Fields): (socket: number) => Fields {
  const list = whole.value(['cameraData']);
  const entries = new Map(
    Array.isArray(list) ? list.filter(Array.isArray).map(([key, value]) => [Number(key), value]) : [],
  );
  return (socket) => {
    const camera = entries.get(socket);
    if (!isRecord(camera)) throw whole.error(`cameraData has no camera at socket ${socket}`);
    return fieldsOf(`${whole.source}: socket ${socket}`, Object.entries(camera));
  };
}

function stereoSockets(whole: Fields): Pair<number> {
  const named = mapPair(['left', 'right'], (side) =>
    whole.numberOr([`stereoRectificationData.${side}CameraSocket`], -1),
  );
  return named.includes(-1) ? USUAL_SOCKETS : named;
}

/** Each camera's extrinsics take a point to the frame of the next in a chain. */
function followLinks(cameraAt: (socket: number) => Fields, start: number, goal: number): Pose | undefined {
  const links: Fields[] = [];
  const visited = new Set<number>();
  for (let socket = start; socket !== goal; ) {
    if (socket < 0 || visited.has(socket)) return undefined;
    visited.add(socket);
    const link = cameraAt(socket).group('extrinsics');
    links.push(link);
    socket = link.number(['toCameraSocket']);
  }
  return links.length > 0 ? links.map(readLink).reduce(chainedPose) : undefined;
}

function readLink(link: Fields): Pose {
  const scale = CENTIMETRES[link.numberOr(['lengthUnit'], 1)];
  if (!scale) throw link.invalid(['lengthUnit'], 'is not a known unit');
  const translation = ['x', 'y', 'z'].map((axis) => scale * link.number([`translation.${axis}`]));
  return { rotation: readRotation(link, ['rotationMatrix']), translation };
}

function readCamera(fields: Fields, options: CalibrationOptions): RawCamera {
  const lens = LENS_TYPES[fields.numberOr(['cameraType'], 0)];
  if (!lens) throw fields.invalid(['cameraType'], 'is not supported; it must be 0 (perspective) or 1 (fisheye)');
  const terms = readDistortion(fields, ['distortionCoeff']);
  const distortion = lens === 'fisheye' ? terms.slice(0, FISHEYE_TERMS) : terms;
  const camera = { lens, ...readPinhole(fields, ['intrinsicMatrix']), distortion };

  // The device's smaller pictures keep the whole width, and the middle rows.
  const full = { width: fields.number(['width']), height: fields.number(['height']) };
  const { width = full.width } = options;
  const scale = width / full.width;
  const { height = Math.round(full.height * scale) } = options;
  const rows = full.width === SENSOR.width ? Math.max(full.height, SENSOR.height) : full.height;
  if (height > Math.ceil(rows * scale)) {
    throw fields.error(`is for ${full.width}×${full.height}, and does not say how ${width}×${height} is cut from that`);
  }
  const y = (full.height - height / scale) / 2;
  return { ...resampled(camera, { scaleX: scale, scaleY: scale, y }), width, height };
}
