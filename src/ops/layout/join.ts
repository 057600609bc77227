import type { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { describeShape, type Image, type Shape, shapeOf } from '../../image/image.js';

const LENGTHS = ['width', 'height', 'channels', 'batch'] as const;

/** Checks images that are to be laid end to end along one axis. Gives the result's shape, and where each starts. */
export function checkJoin<T extends DType>(
  check: Checks,
  images: readonly Image<T>[],
  joined: 'channels' | 'batch',
): { shape: Shape<T>; starts: number[] } {
  if (!Array.isArray(images) || images.length === 0) throw check.invalid('images', 'an array of images', images);
  const starts: number[] = [];
  let total = 0;
  for (const [index, item] of images.entries()) {
    const name = `images[${index}]`;
    const image = check.image(name, item);
    const first: Shape = images[0];
    if (image.dtype !== first.dtype) throw check.invalid(name, `of dtype ${first.dtype}, as images[0] is`, image);
    if (LENGTHS.some((length) => length !== joined && image[length] !== first[length])) {
      const expected = `the shape of images[0], ${describeShape(first)}, apart from its ${joined}`;
      throw check.invalid(name, expected, image, 'SHAPE_MISMATCH');
    }
    starts.push(total);
    total += image[joined];
  }
  const shape = { ...shapeOf<T>(images[0]), [joined]: total };
  check.withinLimit(shape);
  return { shape, starts };
}

/** Each part is an object on the host, so a split of millions would exhaust its memory. */
const MAX_PARTS = 2 ** 20;

export function checkSplit(check: Checks, image: Image, split: 'channels' | 'batch'): number {
  const count = check.image('image', image)[split];
  if (count <= MAX_PARTS) return count;
  throw check.invalid('image', `one that splits into at most ${MAX_PARTS} parts`, image, 'LIMIT_EXCEEDED');
}
