// Disparity maps in the files that data sets use.

import { EVALUATION_OPTIONS, type EvaluationOptions, hostImage, readImages } from '../engine/index.js';
import { DISPARITY_FORMATS, disparityFromStored, disparityToStored } from '../formats/disparity.js';
import { Checks } from '../image/checks.js';
import { bytesOfArray } from '../image/dtype.js';
import type { Image, Pixels } from '../image/image.js';
import { decodeFile, type FileSource } from './decode.js';
import { pixelsOf } from './decoders/decoder.js';
import type { LoadOptions } from './load.js';
import { attempt, checkPath, type FilePath } from './paths.js';
import { encodePixels, formatOfPath } from './save.js';
import { type FileContents, writeAtomically } from './write.js';

/** Options of `loadDisparity`. */
export interface LoadDisparityOptions extends Pick<LoadOptions, 'maxPixels'> {
  /** Stored values are divided by it, so a negative one changes their sign. By default 256 for 16-bit files, as in KITTI, and otherwise 1. */
  readonly scale?: number;
}

/**
 * Reads a disparity map in pixels, with NaN where it is unknown: infinity in a PFM, and 0 in a file of integers such as
 * KITTI's 16-bit PNG.
 */
export async function loadDisparity(source: FileSource, options?: LoadDisparityOptions): Promise<Image<'f32'>> {
  const check = new Checks('loadDisparity');
  const { scale, maxPixels } = check.options(options, ['scale', 'maxPixels']);
  if (scale !== undefined && check.number('scale', scale) === 0) throw check.invalid('scale', 'other than 0', scale);
  return decodeFile(check, source, maxPixels, (decoded) => {
    check.withinLimit({ ...decoded.shape, dtype: 'f32', channels: 1 });
    const disparity = disparityFromStored(pixelsOf(decoded), scale);
    return hostImage(disparity, bytesOfArray(disparity.data), { borrow: true });
  });
}

/**
 * Computes a disparity map and writes it as `.pfm`, where unknown is +∞, or as KITTI's 16-bit `.png`, which holds
 * [0, 256) in steps of 1/256 and refuses anything else. If writing fails, an old file of that name stays whole.
 */
export async function saveDisparity(image: Image, path: FilePath, options?: EvaluationOptions): Promise<void> {
  const check = new Checks('saveDisparity');
  check.image('image', image, { channels: [1], single: true });
  const file = checkPath(check, 'path', path);
  formatOfPath(check, 'path', file, DISPARITY_FORMATS);
  const evaluation = check.options(options, EVALUATION_OPTIONS);
  const [pixels] = await readImages(check, [image], evaluation);
  await writeAtomically(check, [await disparityFile(check, pixels, file)], evaluation.signal);
}

/** What `saveDisparity` writes at this path. */
export async function disparityFile(check: Checks, disparity: Pixels, path: string): Promise<FileContents> {
  const format = formatOfPath(check, 'path', path, DISPARITY_FORMATS);
  const encode = (): Promise<Uint8Array> => encodePixels(disparityToStored(disparity, format), format);
  return { path, bytes: await attempt(check, `write '${path}'`, encode) };
}
