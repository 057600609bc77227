// Distortion terms, and which model they belong to.

import { FISHEYE_TERMS, type Lens, type RawCamera } from '../../camera/calibration.js';
import { describeValue } from '../../image/checks.js';
import { DECIMAL_COMMAS, type Fields, type Names } from './fields.js';
import type { Reading } from './reading.js';

/** These must name a supported model. The others may also hold a product's name, say. */
const MODEL_KEYS = ['distortion_model', 'camera_model', 'lens_model'];
const LOOSE_KEYS = ['model', 'model_type', 'model_name', 'camera_type', 'lens', 'lens_type', 'distortion_type'];
const FISHEYE_FLAGS = ['fisheye_model', 'fisheye', 'is_fisheye', 'use_fisheye'];

const PINHOLE = /^(plumb.?bob|rational(.?polynomial)?|radial.?tangential|rad.?tan|pinhole|brown.?conrady|none)$/i;
const FISHEYE = /^((open)?cv2?.?)?(fish.?eye|equi(distant)?4?|kannala.?brandt.?[48]?|kb[48]?|pinhole.equi)$/i;
const UNSUPPORTED = /^(omni.*|mei|ds|double.?sphere|e?ucm|fov|scaramuzza|equirectangular)$/i;

/** A pinhole camera's third and fourth terms are tangential, and far below this. */
const LARGEST_TANGENTIAL = 0.1;
/** A fisheye's first term is −1/6 for the orthographic projection, which no real lens goes beyond. */
const LOWEST_FISHEYE_TERM = -1 / 6;

/** Turns a key's name into its names for one camera. */
export type Spelling = (names: Names) => Names;

/** Kalibr calls a fisheye a pinhole camera with equidistant distortion, so any mention of a fisheye decides. */
export function namedLens(fields: Fields, ...spellings: Spelling[]): Lens | undefined {
  const named = spellings.flatMap((spell) => [
    ...[...MODEL_KEYS, ...LOOSE_KEYS].map((key) => lensUnder(fields, spell([key]), MODEL_KEYS.includes(key))),
    ...FISHEYE_FLAGS.map((key) => flaggedLens(fields.text(spell([key])))),
  ]);
  return named.includes('fisheye') ? 'fisheye' : named.find(Boolean);
}

function lensUnder(fields: Fields, names: Names, isStrict: boolean): Lens | undefined {
  const model = fields.text(names);
  if (!model) return undefined;
  if (FISHEYE.test(model)) return 'fisheye';
  if (PINHOLE.test(model)) return 'pinhole';
  if (!isStrict && !UNSUPPORTED.test(model)) return undefined;
  const supported = 'the models are plumb_bob, rational_polynomial, radial-tangential and equidistant';
  throw fields.invalid(names, `${describeValue(model)} is not supported; ${supported}`);
}

function flaggedLens(flag: string | undefined): Lens | undefined {
  if (flag === undefined) return undefined;
  return /^(0|false|no|off)$/i.test(flag) ? 'pinhole' : 'fisheye';
}

export function readDistortion(fields: Fields, names: Names): number[] {
  const terms = fields.numbers(names, 0, 4, 5, 8, 12, 14);
  const [k1, k2] = terms;
  // In a list, YAML reads −0,28 as two whole numbers.
  const isSplit = Number.isInteger(k1) && k2 !== 0 && (k1 !== 0 || Number.isInteger(k2));
  if (isSplit && terms.length > FISHEYE_TERMS) throw fields.invalid(names, DECIMAL_COMMAS);
  return terms;
}

/** `areColumns` says that the terms stand in columns, as cv.fisheye gives them. */
export function guessLens(cameras: readonly RawCamera[], areColumns: boolean): Reading['lensGuess'] {
  if (cameras.some(({ lens, distortion }) => lens || distortion?.length !== FISHEYE_TERMS)) return undefined;
  const lists = cameras.map(({ distortion = [] }) => distortion);
  if (lists.some((terms) => terms.slice(2).some((term) => Math.abs(term) > LARGEST_TANGENTIAL))) return 'fisheye';
  const couldBeFisheye = lists.every((terms) => terms[0] >= LOWEST_FISHEYE_TERM && terms.some((term) => term !== 0));
  return couldBeFisheye && areColumns ? 'unclear' : 'pinhole';
}
