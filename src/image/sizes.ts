// Things that have a size, and so can be given wherever one is asked for.

import { Image } from './image.js';

/** What an image, kept or read, holds besides its width and height. */
const IMAGE_FIELDS = ['dtype', 'channels', 'batch', 'data', 'device'];

/** What a match or a blob does. */
const BOX_FIELDS = ['x', 'y', 'score', 'scale', 'area', 'centroid'];

/**
 * Options that include a size, less the fields of an image or a box that the function has no use for. Any other field stays,
 * so that a misspelling beside `...image` is still found.
 */
export function withLentSize<T>(given: T, known: readonly string[]): T {
  if (typeof given !== 'object' || given === null || !('width' in given && 'height' in given)) return given;
  // A canvas, a bitmap or an ImageData.
  if (Symbol.toStringTag in given) return { width: given.width, height: given.height } as T;
  const isImage = given instanceof Image || ('dtype' in given && ('batch' in given || 'data' in given));
  const isBox = 'x' in given && 'y' in given && ('score' in given || 'area' in given);
  if (!isImage && !isBox) return given;
  // A match's scale describes it, and asks for nothing.
  const isSpare = (key: string): boolean =>
    (isImage ? IMAGE_FIELDS : BOX_FIELDS).includes(key) && (key === 'scale' || !known.includes(key));
  return Object.fromEntries(Object.entries(given).filter(([key]) => !isSpare(key))) as T;
}
