// What a caller may say about a calibration's files.

import { LENSES, type Lens } from '../../camera/calibration.js';
import { REVERSALS, type Reversal } from '../../camera/layout.js';
import type { Checks } from '../../image/checks.js';

export const LENGTH_UNITS = ['m', 'cm', 'mm'] as const;

export type LengthUnit = (typeof LENGTH_UNITS)[number];

/** Options of `parseCalibration` and `loadCalibration`, after the last text or path. */
export interface CalibrationOptions {
  /** The lens model of a file that names none. */
  readonly lens?: Lens;
  /** The unit of a file that states none. Its lengths are then converted to metres. */
  readonly unit?: 'm' | 'cm' | 'mm';
  /** The width of one camera's images, for a file that serves several sizes: a ZED's or an OAK-D's. */
  readonly width?: number;
  /** Their height, where two sizes have that width. */
  readonly height?: number;
  /** For a file that has the baseline backwards: only the translation's sign, or the whole pose. */
  readonly reverse?: Reversal;
  /** The numbers of two cameras among more: in Kalibr's chain, in KITTI's layout, or an OAK-D's sockets. */
  readonly cameras?: readonly [number, number];
  /** Which of KITTI's pairs to describe: cameras 2 and 3 (`'color'`, the default), or 0 and 1 (`'gray'`). */
  readonly kittiCameras?: 'color' | 'gray';
}

const NAMES = ['lens', 'unit', 'width', 'height', 'reverse', 'cameras', 'kittiCameras'] as const;

export function splitOptions(check: Checks, noun: string, args: readonly unknown[]) {
  const last = args.at(-1);
  const hasOptions = args.length > 1 && (last === undefined || String(last) === '[object Object]');
  const options = checkOptions(check, hasOptions ? (last as CalibrationOptions) : undefined);
  if (args.length === 0) throw check.error('INVALID_ARGUMENT', `needs at least one ${noun}`);
  return { sources: hasOptions ? args.slice(0, -1) : args, options };
}

function checkOptions(check: Checks, given?: CalibrationOptions): CalibrationOptions {
  const options = check.options(given, NAMES);
  const { lens, unit, width, height, reverse, cameras, kittiCameras } = options;
  if (lens !== undefined) check.choice('lens', lens, LENSES);
  if (unit !== undefined) check.choice('unit', unit, LENGTH_UNITS);
  if (width !== undefined || height !== undefined) check.length('width', width);
  if (height !== undefined) check.length('height', height);
  if (reverse !== undefined) check.choice('reverse', reverse, REVERSALS);
  if (kittiCameras !== undefined) check.choice('kittiCameras', kittiCameras, ['color', 'gray']);
  const isPair = Array.isArray(cameras) && cameras.length === 2 && cameras[0] !== cameras[1];
  if (cameras !== undefined && !(isPair && cameras.every((camera) => Number.isSafeInteger(camera) && camera >= 0))) {
    throw check.invalid('cameras', 'two different whole numbers from 0', cameras);
  }
  return options;
}
