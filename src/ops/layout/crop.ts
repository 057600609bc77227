// Cutting an image down, and extending it.

import {
  type Border,
  type BorderRule,
  checkBorder,
  fillAt,
  type PixelFunction,
  pixelImage,
  sampleWithBorder,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';

/** A rectangle, for `crop`. */
export interface CropOptions {
  /** The top left corner; 0 by default. */
  readonly x?: number;
  readonly y?: number;
  /** By default, as far as the image goes. */
  readonly width?: number;
  readonly height?: number;
}

/** Options of `crop`. */
export interface Region extends CropOptions {
  /** Takes a rectangle that is fractional or overhangs, as a detector's is: every pixel of the image that it touches. */
  readonly clip?: boolean;
}

type Rectangle = Required<CropOptions>;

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

/** A rectangle of an image. It must lie wholly inside, unless it has `clip`. A match or a blob can serve as the rectangle. */
export function crop<T extends DType>(image: Image<T>, rectangle: Region): Image<T> {
  const check = new Checks('crop');
  const { x, y, width, height } = checkRectangle(check, check.image('image', image), rectangle);
  return pixelImage(cropped, { shape: { ...shapeOf(image), width, height }, inputs: [image], numbers: { x, y } });
}

function wholeRectangle(check: Checks, image: Image, given: CropOptions, prefix: string): Rectangle {
  const x = check.integer(`${prefix}x`, given.x ?? 0, { min: 0, max: image.width - 1 });
  const y = check.integer(`${prefix}y`, given.y ?? 0, { min: 0, max: image.height - 1 });
  const width = check.length(`${prefix}width`, given.width ?? image.width - x);
  return { x, y, width, height: check.length(`${prefix}height`, given.height ?? image.height - y) };
}

/** Its sides are 0 or less if it misses the image. */
function clippedRectangle(check: Checks, image: Image, given: CropOptions, prefix: string): Rectangle {
  const along = (place: 'x' | 'y', side: 'width' | 'height'): number[] => {
    const start = check.number(prefix + place, given[place] ?? 0);
    const length = given[side] === undefined ? Infinity : check.positive(prefix + side, given[side]);
    const first = Math.max(Math.floor(start), 0);
    return [first, Math.min(Math.ceil(start + length), image[side]) - first];
  };
  const [[x, width], [y, height]] = [along('x', 'width'), along('y', 'height')];
  return { x, y, width, height };
}

/** The pixels that `crop` would take. `name` is for a rectangle among another function's options. */
export function checkRectangle(check: Checks, image: Image, rectangle: Region, name?: string): Rectangle {
  const given = isWhole(rectangle) ? rectangle : check.options(rectangle, [...FIELDS, 'clip'], name);
  const prefix = name ? `${name}.` : '';
  const clip = check.boolean(`${prefix}clip`, given.clip ?? false);
  const taken = (clip ? clippedRectangle : wholeRectangle)(check, image, given, prefix);
  const { x, y, width, height } = taken;
  if (width > 0 && height > 0 && x + width <= image.width && y + height <= image.height) return taken;
  const expected = `${clip ? 'partly ' : ''}inside the ${image.width}×${image.height} image`;
  const found = `${given.width ?? Math.max(width, 0)}×${given.height ?? Math.max(height, 0)} at (${given.x ?? 0}, ${given.y ?? 0})`;
  const advice = clip ? '' : '; clip: true takes the part that is';
  throw check.error('INVALID_ARGUMENT', `${name ?? 'the rectangle'} must be ${expected}, but got ${found}${advice}`);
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
  compute(context) {
    const { at, inputs, variant: rule, number } = context;
    const source = at.move({ x: at.x.sub(number('left', 'i32')), y: at.y.sub(number('top', 'i32')) });
    return sampleWithBorder(inputs[0], source, rule, fillAt(context));
  },
};

/** Extends an image on each side. The margins may be wider than the image. */
export function pad<T extends DType>(image: Image<T>, margins: PadOptions): Image<T> {
  const check = new Checks('pad');
  check.image('image', image);
  const sides = ['left', 'right', 'top', 'bottom'] as const;
  const options = check.options(margins, [...sides, 'border']);
  const [left, right, top, bottom] = sides.map((side) => check.integer(side, options[side] ?? 0, { min: 0 }));
  const { rule, fill } = checkBorder(check, options.border ?? 0, image);
  return pixelImage(padded, {
    shape: { ...shapeOf(image), width: left + image.width + right, height: top + image.height + bottom },
    inputs: [image],
    variant: rule,
    numbers: { left, top, fill },
  });
}
