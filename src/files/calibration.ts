import { join } from 'node:path';
import { type Calibration, checkCalibration } from '../camera/calibration.js';
import { isZip, refuseBinary } from '../formats/calibration/binary.js';
import { type CalibrationOptions, splitOptions } from '../formats/calibration/options.js';
import { type CalibrationFile, CalibrationFiles, requireShort } from '../formats/calibration/parse.js';
import { jsonText, openCvText, rosTexts } from '../formats/calibration/write.js';
import { Checks } from '../image/checks.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { sourceOfFile } from './source.js';
import { type FileContents, writeAtomically } from './write.js';

/** Options of `saveCalibration`. */
export interface SaveCalibrationOptions {
  /** By default the path decides: `.json` is foveal's own form, and `.yml` or `.yaml` is OpenCV's. */
  readonly format?: 'json' | 'opencv' | 'ros';
}

export const CALIBRATION_FORMATS = ['json', 'opencv', 'ros'] as const;

const YAML_ENDING = /\.ya?ml$/i;

/** Reads a stereo calibration from one file, or from several that together describe the rig. See `parseCalibration`. */
export async function loadCalibration(
  ...paths: FilePath[] | [...FilePath[], CalibrationOptions]
): Promise<Calibration> {
  const check = new Checks('loadCalibration');
  const { sources, options } = splitOptions(check, 'path', paths);
  const checked = sources.map((source, at) => checkPath(check, `path ${at + 1}`, source));
  return (await openCalibrationFiles(check, checked)).calibration(options);
}

export async function openCalibrationFiles(check: Checks, paths: readonly string[]): Promise<CalibrationFiles> {
  const files: CalibrationFile[] = [];
  for (const path of paths) {
    const name = `'${path}'`;
    const file = await attempt(check, `read ${name}`, () => sourceOfFile(path));
    const isNpz = isZip(file.head);
    // A large .mat file or image is better refused for what it is than for its size.
    if (!isNpz) refuseBinary(`${check.caller}: ${name}`, new TextDecoder().decode(file.head));
    requireShort(check, name, file.size, isNpz);
    const bytes = await attempt(check, `read ${name}`, () => file.read(file.size));
    files.push({ name, contents: isNpz ? bytes : new TextDecoder().decode(bytes) });
  }
  return new CalibrationFiles(check, files);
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
  const { format } = check.options(options, ['format']);
  const { paths, filesOf } = calibrationOutput(check, 'path', target, format);
  await writeAtomically(check, filesOf(rig));
  return paths;
}

/** The paths are known first, so that a command can check them before it has a calibration. */
export function calibrationOutput(check: Checks, name: string, path: string, format = formatOf(check, name, path)) {
  check.choice('format', format, CALIBRATION_FORMATS);
  const paths = format === 'ros' ? ['left', 'right'].map((side) => rosPath(path, side)) : [path];
  const filesOf = (rig: Calibration): FileContents[] => {
    const texts =
      format === 'ros' ? rosTexts(check, rig) : [format === 'json' ? jsonText(rig) : openCvText(check, rig)];
    return paths.map((path, at) => ({ path, bytes: new TextEncoder().encode(texts[at]) }));
  };
  return { paths, filesOf };
}

function formatOf(check: Checks, name: string, path: string): (typeof CALIBRATION_FORMATS)[number] {
  if (YAML_ENDING.test(path)) return 'opencv';
  if (/\.json$/i.test(path)) return 'json';
  throw check.invalid(name, 'a name that ends in .json, .yml or .yaml', path);
}

function rosPath(path: string, side: string): string {
  return YAML_ENDING.test(path) ? path.replace(YAML_ENDING, `-${side}$&`) : join(path, `${side}.yaml`);
}
