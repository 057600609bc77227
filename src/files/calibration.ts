import { join } from 'node:path';
import { type Calibration, checkCalibration } from '../camera/calibration.js';
import {
  type CalibrationOptions,
  calibrationOf,
  MAX_CALIBRATION_LENGTH,
  splitOptions,
  tooLong,
} from '../formats/calibration/parse.js';
import { jsonText, openCvText, rosTexts } from '../formats/calibration/write.js';
import { Checks } from '../image/checks.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { sourceOfFile } from './source.js';
import { writeAtomically } from './write.js';

/** Options of `saveCalibration`. */
export interface SaveCalibrationOptions {
  /** By default the path decides: `.json` is foveal's own form, and `.yml` or `.yaml` is OpenCV's. */
  readonly format?: 'json' | 'opencv' | 'ros';
}

const YAML_ENDING = /\.ya?ml$/i;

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

/**
 * Writes a calibration, and gives the paths written. ROS has a file for each camera: `rig.yaml` becomes
 * `rig-left.yaml` and `rig-right.yaml`, and a folder gets `left.yaml` and `right.yaml`. A failure leaves older files whole.
 */
export async function saveCalibration(
  calibration: Calibration,
  path: FilePath,
  options?: SaveCalibrationOptions,
): Promise<string[]> {
  const check = new Checks('saveCalibration');
  const rig = checkCalibration(check, calibration);
  const target = checkPath(check, 'path', path);
  const { format = formatOf(check, target) } = check.options(options, ['format']);
  check.choice('format', format, ['json', 'opencv', 'ros']);
  const paths = format === 'ros' ? ['left', 'right'].map((side) => rosPath(target, side)) : [target];
  const texts = format === 'ros' ? rosTexts(check, rig) : [format === 'json' ? jsonText(rig) : openCvText(check, rig)];
  const files = paths.map((path, at) => ({ path, bytes: new TextEncoder().encode(texts[at]) }));
  await writeAtomically(check, files);
  return paths;
}

function formatOf(check: Checks, path: string): 'json' | 'opencv' {
  if (YAML_ENDING.test(path)) return 'opencv';
  if (/\.json$/i.test(path)) return 'json';
  throw check.invalid('path', 'a name that ends in .json, .yml or .yaml', path);
}

function rosPath(path: string, side: string): string {
  return YAML_ENDING.test(path) ? path.replace(YAML_ENDING, `-${side}$&`) : join(path, `${side}.yaml`);
}
