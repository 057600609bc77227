// Recognises a calibration's format by its fields, never by a file's name.

import { type Calibration, checkCalibration } from '../../camera/calibration.js';
import { Checks } from '../../image/checks.js';
import { FovealError } from '../../image/errors.js';
import { isZip, readNpz, refuseBinary } from './binary.js';
import { isKitti, isMiddlebury, readKitti, readMiddlebury } from './datasets.js';
import { Fields } from './fields.js';
import { isEuroc, isKalibr, readEuroc, readKalibr } from './kalibr.js';
import { isOak, readOak } from './oak.js';
import { isOpenCv, isOpenCvPose, readOpenCv } from './opencv.js';
import { type CalibrationOptions, splitOptions } from './options.js';
import { finishReading, type Reading } from './reading.js';
import { isRos, readRos } from './ros.js';
import { readFields } from './syntax.js';
import { isZed, readZed } from './zed.js';

export interface CalibrationFile {
  /** What messages call it. */
  readonly name: string;
  /** Text, or the bytes of an .npz file. */
  readonly contents: string | Uint8Array;
}

/**
 * Reads a stereo calibration from the text of one file, or of several that together describe the rig: Middlebury,
 * KITTI, OpenCV YAML, XML and JSON, ROS `camera_info` and `ost.txt`, Kalibr, EuRoC, ZED, OAK-D, or a `Calibration` as
 * JSON. A NumPy `.npz` file is given as bytes. Lengths come out in metres where their unit is known, and `unit` says so.
 */
export function parseCalibration(
  ...texts: (string | Uint8Array)[] | [...(string | Uint8Array)[], CalibrationOptions]
): Calibration {
  const check = new Checks('parseCalibration');
  const { sources, options } = splitOptions(check, 'text', texts);
  const files = sources.map((contents, at) => {
    if (typeof contents !== 'string' && !(contents instanceof Uint8Array && isZip(contents))) {
      throw check.invalid(`text ${at + 1}`, "a string, a file's contents, or the bytes of an .npz file", contents);
    }
    return { name: sources.length > 1 ? `text ${at + 1}` : 'the text', contents };
  });
  return new CalibrationFiles(check, files).calibration(options);
}

/** Text has room for the corner lists that some tools save too, and an .npz file for maps. */
export function requireShort(check: Checks, name: string, length: number, isNpz: boolean): void {
  const mebibytes = isNpz ? 256 : 1;
  if (length <= mebibytes * 2 ** 20) return;
  throw check.error('LIMIT_EXCEEDED', `${name} is larger than ${mebibytes} MiB, the limit for a calibration`);
}

/** Files that are parsed once, and can then be read under any options. */
export class CalibrationFiles {
  readonly #check: Checks;
  readonly #parts: readonly Fields[];
  readonly #whole: Fields;

  constructor(check: Checks, files: readonly CalibrationFile[]) {
    for (const { name, contents } of files) requireShort(check, name, contents.length, typeof contents !== 'string');
    this.#check = check;
    this.#parts = this.#asBadFile(() => files.flatMap(partsOf));
    const all = this.#parts.flatMap((part) => part.all);
    this.#whole = new Fields(files.map(({ name }) => name).join(' and '), all);
  }

  reading(options: CalibrationOptions): Reading {
    return this.#asBadFile(() => interpret(this.#whole, this.#parts, options));
  }

  calibration(options: CalibrationOptions): Calibration {
    const reading = this.reading(options);
    return this.#asBadFile(() => finishReading(this.#whole.source, reading, options));
  }

  #asBadFile<T>(task: () => T): T {
    try {
      return task();
    } catch (error) {
      if (!(error instanceof FovealError)) throw error;
      throw new FovealError('BAD_FILE', `${this.#check.caller}: ${error.message}`, { cause: error });
    }
  }
}

function partsOf({ name, contents }: CalibrationFile): Fields[] {
  if (typeof contents !== 'string') return [readNpz(name, contents)];
  refuseBinary(name, contents);
  return readFields(name, contents);
}

interface Format {
  matches(whole: Fields): boolean;
  read(whole: Fields, options: CalibrationOptions, parts: readonly Fields[]): Reading;
  /** Whether the option `cameras` applies. */
  readonly isNumbered?: boolean;
}

/** The first that matches is taken. */
const FORMATS: readonly Format[] = [
  { matches: isOwnFormat, read: readOwnFormat },
  { matches: isMiddlebury, read: readMiddlebury },
  { matches: isKitti, read: readKitti, isNumbered: true },
  { matches: isOpenCv, read: readOpenCv },
  { matches: isKalibr, read: readKalibr, isNumbered: true },
  { matches: isZed, read: readZed },
  { matches: isOak, read: readOak, isNumbered: true },
  { matches: isEuroc, read: (whole, _, parts) => readEuroc(whole, parts) },
  { matches: isRos, read: (whole, _, parts) => readRos(whole, parts) },
  { matches: isOpenCvPose, read: readOpenCv },
];

function interpret(whole: Fields, parts: readonly Fields[], options: CalibrationOptions): Reading {
  const format = FORMATS.find(({ matches }) => matches(whole));
  if (!format) {
    const known = 'Middlebury, KITTI, OpenCV, ROS, Kalibr, EuRoC, ZED, OAK-D, or JSON with "raw" or "rectified"';
    throw whole.error(`holds no calibration in a known format (${known})`);
  }
  if (options.cameras && !format.isNumbered) throw whole.error('has no numbered cameras to choose from');
  return format.read(whole, options, parts);
}

function isOwnFormat(whole: Fields): boolean {
  return whole.has(['raw.left', 'raw.right', 'rectified.focal', 'rectified.baseline']);
}

function readOwnFormat(whole: Fields): Reading {
  const members = new Map<string, unknown>();
  for (const { name, value } of whole.all.filter((field) => !field.name.includes('.'))) {
    if (members.has(name)) throw whole.error(`${name} is given twice`);
    members.set(name, value);
  }
  const calibration = checkCalibration(new Checks(whole.source), Object.fromEntries(members));
  return { calibration, unit: calibration.unit, isOwnFormat: true };
}
