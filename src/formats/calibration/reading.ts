// From what a file says, and what the caller adds, to a calibration.

import { type Calibration, checkCalibration, type Lens, type RawCamera } from '../../camera/calibration.js';
import { baselineOf, reversed } from '../../camera/layout.js';
import { Checks } from '../../image/checks.js';
import { errorIn } from './fields.js';
import type { CalibrationOptions, LengthUnit } from './options.js';

/** A file's contents, before the options `lens`, `unit` and `reverse`. */
export interface Reading {
  /** In the file's unit. Each camera has a `lens` if the file names it. */
  readonly calibration: Calibration;
  readonly unit?: LengthUnit;
  /** The file is a `Calibration` itself, and keeps every field. */
  readonly isOwnFormat?: boolean;
  /** Present where the cameras have four terms of an unnamed model: the likelier one, if the terms tell. */
  readonly lensGuess?: Lens | 'unclear';
}

/** A longer baseline is hardly in metres, unless something says so. */
export const LONGEST_LIKELY_METRES = 2;

const PER_METRE: Record<LengthUnit, number> = { m: 1, cm: 100, mm: 1000 };

/** For a format that is in metres by custom. Its files really hold whatever unit the board's squares were given in. */
export function metresByCustom(calibration: Calibration): Reading {
  return { calibration, unit: baselineOf(calibration) <= LONGEST_LIKELY_METRES ? 'm' : undefined };
}

export function finishReading(source: string, reading: Reading, options: CalibrationOptions): Calibration {
  const { unit = options.unit, lensGuess } = reading;
  if (unit !== (options.unit ?? unit)) {
    throw errorIn(source, `its lengths are in ${unit}, but the option unit says ${options.unit}`);
  }
  const lens = options.lens ?? lensGuess;
  if (lens === 'unclear') {
    const remedy = "give the option lens: 'fisheye' if they come from cv.fisheye, or else 'pinhole'";
    throw errorIn(source, `names no lens model, and its four distortion terms could be of either; ${remedy}`);
  }
  const check = new Checks(source);
  const withLenses = mapCameras(reading.calibration, (camera) => {
    if (camera.lens && options.lens && camera.lens !== options.lens) {
      throw errorIn(source, `names a ${camera.lens} lens, but the option lens says ${options.lens}`);
    }
    if ((camera.lens ?? lens) === 'fisheye') return { ...camera, lens: 'fisheye' };
    // Releases before fisheyes refuse the field, so the default is left out.
    return reading.isOwnFormat ? camera : { ...camera, lens: undefined };
  });
  const calibration = checkCalibration(check, unit ? inMetres(withLenses, unit) : withLenses);
  if (!options.reverse) return calibration;
  if (!calibration.raw) throw errorIn(source, 'describes rectified images only, so it has no pose to reverse');
  return checkCalibration(check, reversed(calibration, calibration.raw, options.reverse));
}

function mapCameras(calibration: Calibration, change: (camera: RawCamera) => RawCamera): Calibration {
  const { raw } = calibration;
  return { ...calibration, raw: raw && { ...raw, left: change(raw.left), right: change(raw.right) } };
}

function inMetres({ raw, rectified, ...rest }: Calibration, unit: LengthUnit): Calibration {
  return {
    ...rest,
    raw: raw && { ...raw, translation: raw.translation?.map((length) => length / PER_METRE[unit]) },
    rectified: rectified && { ...rectified, baseline: rectified.baseline / PER_METRE[unit] },
    unit: 'm',
  };
}
