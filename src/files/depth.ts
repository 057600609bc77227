// Depth images in files.

import { EVALUATION_OPTIONS, type EvaluationOptions, readImages } from '../engine/index.js';
import { Checks } from '../image/checks.js';
import type { Image } from '../image/image.js';
import { inRange, where } from '../ops/arithmetic/masks.js';
import { convert } from '../ops/arithmetic/products.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { encodePixels, formatOfPath } from './save.js';
import { writeAtomically } from './write.js';

export const DEPTH_FORMATS = ['png', 'pfm', 'tiff'] as const;

/** In metres: the most millimetres that 16 bits hold. */
export const FARTHEST_IN_PNG = 65.535;

/**
 * Computes depths in metres and writes them. A `.png` has 16-bit millimetres, as ROS and Open3D read them, with 0 where
 * the depth is unknown or beyond 65.535 m. A `.pfm` or `.tif` has the floats as they are.
 */
export async function saveDepth(depth: Image, path: FilePath, options?: EvaluationOptions): Promise<void> {
  const check = new Checks('saveDepth');
  check.image('depth', depth, { dtypes: ['f32', 'f64'], channels: [1], single: true });
  const file = checkPath(check, 'path', path);
  const format = formatOfPath(check, 'path', file, DEPTH_FORMATS);
  const evaluation = check.options(options, EVALUATION_OPTIONS);
  const [pixels] = await readImages(check, [storedDepth(depth, format)], evaluation);
  const bytes = await attempt(check, `write '${file}'`, () => encodePixels(pixels, format));
  await writeAtomically(check, [{ path: file, bytes }], evaluation.signal);
}

/** The image that a file of this format holds. */
export function storedDepth(depth: Image, format: (typeof DEPTH_FORMATS)[number]): Image {
  const metres = convert(depth, 'f32');
  if (format !== 'png') return metres;
  return convert(where(inRange(metres, 0, Math.fround(FARTHEST_IN_PNG)), metres, 0), 'u16', { scale: 1000 });
}
