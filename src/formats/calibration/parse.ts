// Recognises a calibration's format by its fields, never by a file's name.

import { type Calibration, checkCalibration } from '../../camera/calibration.js';
import { Checks } from '../../image/checks.js';
import { FovealError } from '../../image/errors.js';
import { isKitti, isMiddlebury, readKitti, readMiddlebury } from './datasets.js';
import { Fields } from './fields.js';
import { isOpenCv, isOpenCvPose, readOpenCv } from './opencv.js';
import { isEuroc, isRos, readEuroc, readRos } from './robotics.js';
import { readFields } from './syntax.js';

/** Options of `parseCalibration` and `loadCalibration`, after the last text or path. */
export interface CalibrationOptions {
  /** Which of KITTI's pairs to describe: cameras 2 and 3 (`'color'`, the default), or 0 and 1 (`'gray'`). */
  readonly kittiCameras?: 'color' | 'gray';
}

export interface CalibrationText {
  /** What messages call it. */
  readonly name: string;
  readonly text: string;
}

/** In characters or bytes. It leaves room for the corner lists that some calibration tools save too. */
export const MAX_CALIBRATION_LENGTH = 2 ** 20;

/**
 * Reads a stereo calibration from the text of one file, or of several that together describe the rig: Middlebury,
 * KITTI (raw and odometry), OpenCV YAML, XML and JSON, ROS `camera_info` and `ost.txt`, EuRoC `sensor.yaml`, or a
 * `Calibration` as JSON. Baselines come out in metres, except that OpenCV's and JSON's keep the file's own unit.
 */
export function parseCalibration(...texts: string[] | [...string[], CalibrationOptions]): Calibration {
  const check = new Checks('parseCalibration');
  const { sources, options } = splitOptions(check, 'text', texts);
  const named = sources.map((text, at) => {
    if (typeof text !== 'string') throw check.invalid(`text ${at + 1}`, "a string, a file's contents", text);
    return { name: sources.length > 1 ? `text ${at + 1}` : 'the text', text };
  });
  return calibrationOf(check, named, options);
}

export function splitOptions(check: Checks, noun: string, args: readonly unknown[]) {
  const last = args.at(-1);
  const hasOptions = args.length > 1 && (last === undefined || String(last) === '[object Object]');
  const options = check.options(hasOptions ? (last as CalibrationOptions) : undefined, ['kittiCameras']);
  if (options.kittiCameras !== undefined) check.choice('kittiCameras', options.kittiCameras, ['color', 'gray']);
  if (args.length === 0) throw check.error('INVALID_ARGUMENT', `needs at least one ${noun}`);
  return { sources: hasOptions ? args.slice(0, -1) : args, options };
}

export function calibrationOf(
  check: Checks,
  texts: readonly CalibrationText[],
  options: CalibrationOptions,
): Calibration {
  for (const { name, text } of texts) {
    if (text.length > MAX_CALIBRATION_LENGTH) throw tooLong(check, name);
  }
  const source = texts.map(({ name }) => name).join(' and ');
  try {
    const parts = texts.flatMap(({ name, text }) => readFields(name, text));
    const whole = new Fields(
      source,
      parts.flatMap((part) => part.all),
    );
    return checkCalibration(new Checks(source), interpret(whole, parts, options));
  } catch (error) {
    if (!(error instanceof FovealError)) throw error;
    throw new FovealError('BAD_FILE', `${check.caller}: ${error.message}`, { cause: error });
  }
}

export function tooLong(check: Checks, name: string): FovealError {
  return check.error('LIMIT_EXCEEDED', `${name} is larger than 1 MiB, the limit for a calibration`);
}

function interpret(whole: Fields, parts: readonly Fields[], { kittiCameras }: CalibrationOptions): unknown {
  if (whole.has(['raw.left', 'raw.right', 'rectified.focal', 'rectified.baseline'])) return ownFormat(whole);
  if (isMiddlebury(whole)) return readMiddlebury(whole);
  if (isKitti(whole)) return readKitti(whole, kittiCameras);
  if (isOpenCv(whole)) return readOpenCv(whole);
  if (isEuroc(whole)) return readEuroc(whole, parts.filter(isEuroc));
  if (isRos(whole)) return readRos(whole, parts.filter(isRos));
  if (isOpenCvPose(whole)) return readOpenCv(whole);
  const formats = 'Middlebury, KITTI, OpenCV, ROS, EuRoC, or JSON with "raw" or "rectified"';
  throw whole.error(`holds no calibration in a known format (${formats})`);
}

function ownFormat(whole: Fields): unknown {
  const calibration = new Map<string, unknown>();
  for (const { name, value } of whole.all.filter((field) => !field.name.includes('.'))) {
    if (calibration.has(name)) throw whole.error(`${name} is given twice`);
    calibration.set(name, value);
  }
  return Object.fromEntries(calibration);
}
