// The made-up rig of rigs.js, as cameras' makers and NumPy would write it.

import { zipSync } from 'fflate';
import { LEFT, matrixOf, RIGHT, ROTATION, rowsOf, TRANSLATION } from './rigs.js';

const poseRows = (rotation, translation) =>
  [...rowsOf(rotation, 3).map((row, at) => [...row, translation[at]]), [0, 0, 0, 1]]
    .map((row) => `\n  - [${row}]`)
    .join('');

/** Each camera comes with its poses, by name. */
export function kalibrChain(...cameras) {
  const entries = cameras.map(
    ([{ lens, fx, fy, cx, cy, distortion }, poses = {}], at) => `cam${at}:
${Object.entries(poses)
  .map(([name, pose]) => `  ${name}:${poseRows(...pose)}\n`)
  .join('')}  camera_model: pinhole
  distortion_coeffs: [${distortion}]
  distortion_model: ${lens ? 'equidistant' : 'radtan'}
  intrinsics: [${[fx, fy, cx, cy]}]
  resolution: [64, 48]
  rostopic: /cam${at}/image_raw
`,
  );
  return entries.join('');
}

export const KALIBR = kalibrChain([LEFT], [RIGHT, { T_cn_cnm1: [ROTATION, TRANSLATION] }]);

export function iniSection(name, values) {
  const lines = Object.entries(values).map(([key, value]) => `${key}=${value}\n`);
  return `[${name}]\n${lines.join('')}\n`;
}

function zedCamera(name, { fx, fy, cx, cy, distortion: [k1, k2, p1, p2, k3] }, scale) {
  return iniSection(name, { fx: fx * scale, fy: fy * scale, cx: cx * scale, cy: cy * scale, k1, k2, k3, p1, p2 });
}

export const ZED = [
  ...Object.entries({ HD: 1, FHD: 2, FHD1200: 4 }).flatMap(([mode, scale]) => [
    zedCamera(`LEFT_CAM_${mode}`, LEFT, scale),
    zedCamera(`RIGHT_CAM_${mode}`, RIGHT, scale),
  ]),
  iniSection('STEREO', { Baseline: 125, TY: 2, TZ: 4, CV_HD: 0, RX_HD: 0, RZ_HD: 0 }).trimEnd(),
  ...['FHD', 'FHD1200'].map((mode) => `\nCV_${mode}=0.02\nRX_${mode}=0\nRZ_${mode}=0`),
  '\n',
].join('');

/** `link` is the next socket, a rotation, and a translation in centimetres. */
export function oakCamera(camera, link = [-1, [], [0, 0, 0]], size = { width: 64, height: 48 }) {
  const [toCameraSocket, rotation, [x, y, z]] = link;
  return {
    cameraType: camera.lens ? 1 : 0,
    distortionCoeff: Array.from({ length: 14 }, (_, at) => camera.distortion[at] ?? 0),
    extrinsics: {
      rotationMatrix: rowsOf(rotation, 3),
      specTranslation: { x: -7.5, y: 0, z: 0 },
      toCameraSocket,
      translation: { x, y, z },
    },
    intrinsicMatrix: rowsOf(matrixOf(camera), 3),
    ...size,
  };
}

export function oakJson(cameras, [leftCameraSocket, rightCameraSocket] = [1, 2]) {
  const cameraData = Object.entries(cameras).map(([socket, camera]) => [Number(socket), camera]);
  const stereoRectificationData = { leftCameraSocket, rightCameraSocket };
  return JSON.stringify({ boardName: 'made-up', cameraData, stereoRectificationData, version: 6 }, null, 1);
}

export const OAK = oakJson({ 1: oakCamera(LEFT, [2, ROTATION, [-12.5, 0.2, 0.4]]), 2: oakCamera(RIGHT) });

export function npy(data, { shape = [data.length], descr = '<f8', isFortran = false } = {}) {
  const fields = `{'descr': '${descr}', 'fortran_order': ${isFortran ? 'True' : 'False'}, 'shape': (${shape},), }`;
  const header = Buffer.from(`\x93NUMPY\x01\0\x76\0${fields.padEnd(0x75)}\n`, 'latin1');
  return Buffer.concat([header, new Uint8Array((Array.isArray(data) ? Float64Array.from(data) : data).buffer)]);
}

/** Each member is a list of numbers, or the bytes of an .npy file. */
export function npz(members, level = 0) {
  const files = Object.entries(members).map(([name, data]) => [`${name}.npy`, Array.isArray(data) ? npy(data) : data]);
  return zipSync(Object.fromEntries(files), { level, mtime: '2020-02-01' });
}
