// Results as the contents of files, for programs that have no file system.

import { type Calibration, checkCalibration } from '../camera/calibration.js';
import { Checks } from '../image/checks.js';
import { dtypeOfArray } from '../image/dtype.js';
import type { Pixels } from '../image/image.js';
import { jsonText, openCvText } from './calibration/write.js';
import { checkMesh, checkPoints, type Geometry } from './geometry.js';
import { encodeNetpbm } from './netpbm/samples.js';
import { plyBytes } from './ply.js';

/** Options of `stringifyCalibration`. */
export interface StringifyCalibrationOptions {
  /** foveal's own JSON, which is the default, or OpenCV's YAML. */
  readonly format?: 'json' | 'opencv';
}

/** The bytes of a binary PLY file, as `savePointCloud` or `saveMesh` writes it. */
export function encodePly(geometry: Geometry): Uint8Array {
  const check = new Checks('encodePly');
  const points = checkPoints(check, 'geometry', geometry, 'toPointCloud or toMesh');
  return plyBytes(geometry.indices === undefined ? points : checkMesh(check, 'geometry', geometry));
}

/** The bytes of a PFM file, from what `read` gives for an f32 image of one or three channels. Values stay as they are. */
export function encodePfm(pixels: Pixels<'f32'>): Uint8Array {
  const check = new Checks('encodePfm');
  if (dtypeOfArray(pixels?.data) !== 'f32') throw check.invalid('pixels', 'what read gives for an f32 image', pixels);
  const { data } = pixels;
  const [width, height] = [check.length('pixels.width', pixels.width), check.length('pixels.height', pixels.height)];
  const channels = check.choice('pixels.channels', pixels.channels, [1, 3]);
  if (data.length !== width * height * channels) {
    throw check.invalid('pixels.data', `one image's ${width * height * channels} numbers`, data, 'SHAPE_MISMATCH');
  }
  return encodeNetpbm({ data, dtype: 'f32', width, height, channels, batch: 1 });
}

/** The text that `saveCalibration` writes, and `parseCalibration` reads. */
export function stringifyCalibration(calibration: Calibration, options?: StringifyCalibrationOptions): string {
  const check = new Checks('stringifyCalibration');
  const rig = checkCalibration(check, calibration);
  const { format = 'json' } = check.options(options, ['format']);
  return check.choice('format', format, ['json', 'opencv']) === 'json' ? jsonText(rig) : openCvText(check, rig);
}
