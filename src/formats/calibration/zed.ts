// The SN<serial>.conf files of Stereolabs' ZED cameras.

import type { RawCamera, Size } from '../../camera/calibration.js';
import { rotationAbout } from '../../camera/matrix3.js';
import type { Fields } from './fields.js';
import type { CalibrationOptions } from './options.js';
import type { Reading } from './reading.js';

/** One camera's size in each mode. Of those that fit the options, the first is taken. */
const MODES: Readonly<Record<string, Size>> = {
  HD: { width: 1280, height: 720 },
  FHD: { width: 1920, height: 1080 },
  FHD1200: { width: 1920, height: 1200 },
  '2K': { width: 2208, height: 1242 },
  VGA: { width: 672, height: 376 },
  SVGA: { width: 960, height: 600 },
  QHDPLUS: { width: 3200, height: 1800 },
  '4K': { width: 3840, height: 2160 },
};

function modesIn(fields: Fields): string[] {
  return Object.keys(MODES).filter((mode) => fields.has([`LEFT_CAM_${mode}`, `RIGHT_CAM_${mode}`]));
}

export function isZed(fields: Fields): boolean {
  return modesIn(fields).length > 0;
}

export function readZed(fields: Fields, options: CalibrationOptions): Reading {
  const mode = chooseMode(fields, options);
  const [left, right] = ['LEFT', 'RIGHT'].map((side) => readCamera(fields, side, mode));
  const turn = ['RX', 'CV', 'RZ'].map((axis) => fields.number([`STEREO.${axis}_${mode}`]));
  const [y, z] = ['TY', 'TZ'].map((axis) => fields.numberOr([`STEREO.${axis}_${mode}`, `STEREO.${axis}`], 0));
  // Stereolabs' calibration tool writes OpenCV's R as a vector, and its T with x negated.
  const translation = [-fields.number(['STEREO.Baseline']), y, z];
  const raw = { ...MODES[mode], left, right, rotation: rotationAbout(turn, Math.hypot(...turn)), translation };
  return { calibration: { raw }, unit: 'mm' };
}

function chooseMode(fields: Fields, { width, height }: CalibrationOptions): string {
  const modes = modesIn(fields);
  const fits = ({ width: across, height: down }: Size): boolean =>
    across === (width ?? across) && down === (height ?? down);
  const chosen = modes.find((mode) => fits(MODES[mode]));
  if (chosen) return chosen;
  const sizes = modes.map((mode) => `${MODES[mode].width}×${MODES[mode].height}`).join(', ');
  throw fields.error(`is for views of ${sizes}, but not of ${height ? `${width}×${height}` : `width ${width}`}`);
}

/** Newer files have a fuller model in a section for all modes. Four radial terms alone are a fisheye's. */
function readCamera(fields: Fields, side: string, mode: string): RawCamera {
  const [fx, fy, cx, cy] = ['fx', 'fy', 'cx', 'cy'].map((name) => fields.number([`${side}_CAM_${mode}.${name}`]));
  const section = fields.has([`${side}_DISTO`]) ? `${side}_DISTO` : `${side}_CAM_${mode}`;
  const has = (name: string): boolean => fields.has([`${section}.${name}`]);
  const terms = (...names: string[]): number[] => [
    ...['k1', 'k2'].map((name) => fields.number([`${section}.${name}`])),
    ...names.map((name) => fields.numberOr([`${section}.${name}`], 0)),
  ];
  if (has('k4') && !['p1', 'p2', 'k5'].some(has)) {
    return { lens: 'fisheye', fx, fy, cx, cy, distortion: terms('k3', 'k4') };
  }
  const rational = has('k4') ? ['k4', 'k5', 'k6'] : [];
  return { lens: 'pinhole', fx, fy, cx, cy, distortion: terms('p1', 'p2', 'k3', ...rational) };
}
