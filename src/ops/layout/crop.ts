// Cutting an image down, and extending it.

import {
  type Border,
  type BorderRule,
  checkBorder,
  type PixelFunction,
  pixelImage,
  sampleWithBorder,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';

/** Options of `crop`. */
export interface CropOptions {
  /** The top left corner; 0 by default. */
  readonly x?: number;
  readonly y?: number;
  /** By default, as far as the image goes. */
  readonly width?: number;
  readonly height?: number;
}

const FIELDS = ['x', 'y', 'width', 'height'] as const;

/** Then its other fields, such as a match's score or a blob's area, cannot be misspellings. */
function isWhole(rectangle: CropOptions | undefined): boolean {
  return FIELDS.every((field) => rectangle?.[field] !== undefined);
}

const cropped: PixelFunction = {
  name: 'crop',
  compute: ({ at, inputs: [image], number }) =>
    image.at(at.move({ x: at.x.add(number('x', 'i32')), y: at.y.add(number('y', 'i32')) })),
};

/** A rectangle of an image. It must lie wholly inside. A match or a blob can serve as the rectangle. */
export function crop<T extends DType>(image: Image<T>, rectangle: CropOptions): Image<T> {
  return cropChecked(new Checks('crop'), image, rectangle);
}

/** `crop` on behalf of another function, whose name errors carry, as they do its `name` for the rectangle. */
export function cropChecked<T extends DType>(
  check: Checks,
  image: Image<T>,
  rectangle: CropOptions,
  name?: string,
): Image<T> {
  check.image('image', image);
  const options = isWhole(rectangle) ? rectangle : check.options(rectangle, FIELDS, name);
  const prefix = name ? `${name}.` : '';
  const x = check.integer(`${prefix}x`, options.x ?? 0, { min: 0, max: image.width - 1 });
  const y = check.integer(`${prefix}y`, options.y ?? 0, { min: 0, max: image.height - 1 });
  const width = check.length(`${prefix}width`, options.width ?? image.width - x);
  const height = check.length(`${prefix}height`, options.height ?? image.height - y);
  if (x + width > image.width || y + height > image.height) {
    const expected = `inside the ${image.width}×${image.height} image`;
    throw check.error(
      'INVALID_ARGUMENT',
      `${name ?? 'the rectangle'} must be ${expected}, but got ${width}×${height} at (${x}, ${y})`,
    );
  }
  return pixelImage(cropped, { shape: { ...shapeOf(image), width, height }, inputs: [image], numbers: { x, y } });
}

/** Options of `pad`. */
export interface PadOptions {
  /** Pixels to add on each side; 0 by default. */
  readonly left?: number;
  readonly right?: number;
  readonly top?: number;
  readonly bottom?: number;
  /** What the new pixels hold; 0 by default. */
  readonly border?: Border;
}

const padded: PixelFunction<BorderRule> = {
  name: 'pad',
  reads: 'bordered',
  cost: 8,
  compute({ at, inputs: [image], variant: rule, number }) {
    const source = at.move({ x: at.x.sub(number('left', 'i32')), y: at.y.sub(number('top', 'i32')) });
    return sampleWithBorder(image, source, rule, number('fill', image.dtype));
  },
};

/** Extends an image on each side. The margins may be wider than the image. */
export function pad<T extends DType>(image: Image<T>, margins: PadOptions): Image<T> {
  const check = new Checks('pad');
  check.image('image', image);
  const sides = ['left', 'right', 'top', 'bottom'] as const;
  const options = check.options(margins, [...sides, 'border']);
  const [left, right, top, bottom] = sides.map((side) => check.integer(side, options[side] ?? 0, { min: 0 }));
  const { rule, fill } = checkBorder(check, options.border ?? 0, image.dtype);
  return pixelImage(padded, {
    shape: { ...shapeOf(image), width: left + image.width + right, height: top + image.height + bottom },
    inputs: [image],
    variant: rule,
    numbers: { left, top, fill },
  });
}
