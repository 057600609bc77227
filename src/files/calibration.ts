import type { Calibration } from '../camera/calibration.js';
import {
  type CalibrationOptions,
  calibrationOf,
  MAX_CALIBRATION_LENGTH,
  splitOptions,
  tooLong,
} from '../formats/calibration/parse.js';
import { Checks } from '../image/checks.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { sourceOfFile } from './source.js';

/** Reads a stereo calibration from one file, or from several that together describe the rig. See `parseCalibration`. */
export async function loadCalibration(
  ...paths: FilePath[] | [...FilePath[], CalibrationOptions]
): Promise<Calibration> {
  const check = new Checks('loadCalibration');
  const { sources, options } = splitOptions(check, 'path', paths);
  const texts = [];
  for (const path of sources.map((source, at) => checkPath(check, `path ${at + 1}`, source))) {
    const name = `'${path}'`;
    const file = await attempt(check, `read ${name}`, () => sourceOfFile(path));
    if (file.size > MAX_CALIBRATION_LENGTH) throw tooLong(check, name);
    const bytes = await attempt(check, `read ${name}`, () => file.read(file.size));
    texts.push({ name, text: new TextDecoder().decode(bytes) });
  }
  return calibrationOf(check, texts, options);
}
