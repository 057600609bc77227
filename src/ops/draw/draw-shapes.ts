import { routineImage, tableImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { checkPixelColor } from '../../image/color.js';
import { type DType, newArray } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { nextPowerOfTwo } from '../../image/integers.js';
import { checkPoint, checkPoints, type Point } from '../../image/point.js';
import type { PerChannel } from '../arithmetic/formula.js';
import { painting } from './paint.js';
import { drawBox, drawCircle, drawPath, fillRings } from './rasterize.js';
import { MAX_COLORS, Strokes } from './strokes.js';

/** How `drawShapes` draws a shape. */
export interface DrawingStyle {
  /** In the image's units: a number for every channel, or one for each. Three numbers are opaque on RGBA. */
  readonly color: PerChannel;
  /** Of the outline, in whole pixels; 1 by default. */
  readonly thickness?: number;
  /** Fills the shape instead. */
  readonly fill?: boolean;
}

/** A shape for `drawShapes`. A `polygon` may be several rings, of which the inner ones are holes. */
export type Drawing = DrawingStyle &
  (
    | { readonly polygon: readonly Point[] | readonly (readonly Point[])[] }
    | { readonly line: readonly Point[] }
    | { readonly box: Point & { readonly width: number; readonly height: number } }
    | { readonly circle: (Point | { readonly center: Point }) & { readonly radius: number } }
  );

/** Without a thickness, the shape is filled. */
type Draw = (check: Checks, name: string, shape: unknown, strokes: Strokes, thickness?: number) => void;

/** Up to this, products of coordinates are exact enough to tell pixels apart. */
const RANGE = { min: -(2 ** 31), max: 2 ** 31 };
const LENGTHS = { ...RANGE, min: 0 };

function checkRange(check: Checks, name: string, points: readonly Point[]): readonly Point[] {
  for (const { x, y } of points) check.number(name, Math.abs(x) > Math.abs(y) ? x : y, RANGE);
  return points;
}

const KINDS: Readonly<Record<string, Draw>> = {
  polygon(check, name, polygon, strokes, thickness) {
    const hasRings = Array.isArray(polygon) && Array.isArray(polygon[0]) && typeof polygon[0][0] !== 'number';
    const rings = (hasRings ? polygon : [polygon]).map((ring, at) =>
      checkRange(check, `each coordinate of ${name}`, checkPoints(check, hasRings ? `${name}[${at}]` : name, ring)),
    );
    if (thickness === undefined) fillRings(strokes, rings);
    else for (const ring of rings) drawPath(strokes, ring, true, thickness);
  },
  line(check, name, line, strokes, thickness) {
    if (thickness === undefined) throw check.error('INVALID_ARGUMENT', `${name} cannot be filled, but a polygon can`);
    const points = checkRange(check, `each coordinate of ${name}`, checkPoints(check, name, line, 2));
    drawPath(strokes, points, false, thickness);
  },
  box(check, name, box, strokes, thickness) {
    const given: Record<string, unknown> = Object(box);
    const [x, y] = ['x', 'y'].map((field) => check.number(`${name}.${field}`, given[field], RANGE));
    const [width, height] = ['width', 'height'].map((field) => check.number(`${name}.${field}`, given[field], LENGTHS));
    drawBox(strokes, { x, y, width, height }, thickness);
  },
  circle(check, name, circle, strokes, thickness) {
    const { center, radius }: Record<string, unknown> = Object(circle);
    const point = center === undefined ? checkPoint(check, name, circle) : checkPoint(check, `${name}.center`, center);
    drawCircle(strokes, point, check.number(`${name}.radius`, radius, LENGTHS), thickness);
  },
};

const KIND_NAMES = Object.keys(KINDS);
const FIELDS = [...KIND_NAMES, 'color', 'thickness', 'fill'];

function addShape(check: Checks, name: string, shape: Record<string, unknown>, strokes: Strokes): void {
  const kinds = KIND_NAMES.filter((kind) => shape[kind] !== undefined);
  if (kinds.length !== 1) {
    const found = kinds.join(' and ') || 'none';
    throw check.error('INVALID_ARGUMENT', `${name} must have one of ${KIND_NAMES.join(', ')}, but has ${found}`);
  }
  const fill = check.boolean(`${name}.fill`, shape.fill ?? false);
  if (fill && shape.thickness !== undefined) {
    throw check.error('INVALID_ARGUMENT', `${name} must have thickness or fill, but has both`);
  }
  const thickness = fill ? undefined : check.length(`${name}.thickness`, shape.thickness ?? 1);
  KINDS[kinds[0]](check, `${name}.${kinds[0]}`, shape[kinds[0]], strokes, thickness);
}

/**
 * An image of up to four channels with shapes drawn over it in order, on each image of a batch. Pixels take a shape's colour
 * or keep their own, with no blending, so it makes masks too. Whatever lies outside the image is cut off.
 */
export function drawShapes<T extends DType>(image: Image<T>, shapes: readonly Drawing[]): Image<T> {
  const check = new Checks('drawShapes');
  const { dtype, channels } = check.image('image', image, { channels: [1, 2, 3, 4] });
  if (!Array.isArray(shapes)) throw check.invalid('shapes', 'an array', shapes);
  if (shapes.length > MAX_COLORS) throw check.invalid('shapes', `at most ${MAX_COLORS}`, shapes, 'LIMIT_EXCEEDED');
  const strokes = new Strokes(image);
  const colors = newArray(dtype, nextPowerOfTwo(shapes.length) * channels);
  for (const [at, given] of shapes.entries()) {
    const name = `shapes[${at}]`;
    const shape = check.options<Record<string, unknown>>(given, FIELDS, name);
    strokes.color = at;
    addShape(check, name, shape, strokes);
    colors.set(checkPixelColor(check, `${name}.color`, shape.color, image), at * channels);
  }
  const table = strokes.table();
  const row = { height: 1, channels: 1, batch: 1 };
  const inputs = [
    image,
    tableImage({ ...row, dtype: 'i32', width: table.length }, table),
    tableImage({ ...row, dtype, width: colors.length }, colors),
  ];
  return routineImage(painting, { shape: image, inputs });
}
