import { EVALUATION_OPTIONS, type EvaluationOptions, readImages } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { maskBytes } from '../blobs/label.js';
import { bitmapOf, bitmapSizeOf } from './bitmap.js';
import { type Contour, listContours } from './borders.js';
import { BorderFollower } from './follower.js';

/** Options of `findContours`. */
export interface FindContoursOptions extends EvaluationOptions {
  /** Also gives the borders of holes, and of whatever lies in them. By default only the outermost are given. */
  readonly holes?: boolean;
  /** Leaves out contours whose `area` is less. */
  readonly minArea?: number;
}

/** So that the number of any bit is an i32. */
const MAX_BITMAP_WORDS = 2 ** 26;

/**
 * The borders of the 8-connected blobs of a one-channel mask, in row order of their first pixels. Any value but 0 is set.
 * The points are those of OpenCV's `CHAIN_APPROX_SIMPLE`.
 */
export async function findContours(mask: Image, options?: FindContoursOptions): Promise<Contour[]> {
  const check = new Checks('findContours');
  check.image('mask', mask, { channels: [1], single: true });
  const known = ['holes', 'minArea', ...EVALUATION_OPTIONS] as const;
  const { holes = false, minArea = 0, ...evaluation } = check.options(options, known);
  check.boolean('holes', holes);
  check.number('minArea', minArea, { min: 0 });
  const { wordsPerRow, words } = bitmapSizeOf(mask);
  if (words > MAX_BITMAP_WORDS) {
    throw check.invalid('mask', 'under 2³¹ pixels, with rows rounded up to 32', mask, 'LIMIT_EXCEEDED');
  }
  const [{ data }] = await readImages(check, [bitmapOf(maskBytes(mask))], evaluation);
  return listContours(new BorderFollower(data, wordsPerRow), holes, minArea);
}
