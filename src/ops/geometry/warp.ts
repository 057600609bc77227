// Warps: each output pixel samples the input at a point that a matrix or a pair of maps gives.

import { fillAt, type PixelContext, pixelImage, slanted, tableImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, newArray } from '../../image/dtype.js';
import { type Image, type Shape, shapeOf } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { constant, min, select, type Value } from '../../kernel/index.js';
import { checkMatrices, type Matrix } from './matrices.js';
import {
  checkSampling,
  FAR,
  type Point,
  type Sampling,
  type SamplingOptions,
  sampleAt,
  samplingCost,
} from './sampling.js';
import { type Precision, precisionOf } from './weights.js';

/** Options of `warpAffine` and `warpPerspective`. */
export interface WarpOptions extends SamplingOptions {
  /** The result's size; by default the input's. */
  readonly width?: number;
  readonly height?: number;
  /** The matrix maps output to input, and is used as it is. */
  readonly inverse?: boolean;
}

interface MapVariant extends Sampling {
  /** Of the coordinates. */
  readonly precision: Precision;
}

interface WarpVariant extends MapVariant {
  readonly entries: 6 | 9;
}

/** Up to this length of an axis, f32 coordinates are good to 1/256 of a pixel. */
const LONGEST_F32_AXIS = 2 ** 15;

function coordinatePrecision(...images: Shape[]): Precision {
  const needsF64 = ({ dtype, width, height }: Shape): boolean =>
    precisionOf(dtype) === 'f64' || Math.max(width, height) > LONGEST_F32_AXIS;
  return images.some(needsF64) ? 'f64' : 'f32';
}

/** One input image serves a whole batch of results. */
function sampleInput(context: PixelContext<MapVariant>, point: Point): Value {
  const { at, inputs, variant } = context;
  const [image] = inputs;
  const source = at.move({ batch: min(at.batch, image.batch.sub(1)) });
  return sampleAt(image, source, point, variant, fillAt(context));
}

function matrixOf({ at, inputs: [, table], variant, numberList }: PixelContext<WarpVariant>): Value[] {
  if (!table) return numberList('matrix', variant.precision);
  const whole = (value: number): Value => constant(value, 'i32');
  const row = at.withChannels([0]).move({ y: at.batch, batch: whole(0) });
  return times(variant.entries, (entry) => table.at(row.move({ x: whole(entry) })));
}

function project(matrix: readonly Value[], x: Value, y: Value): Point {
  // Every step rounds, so that all devices sample at the same point.
  const row = (first: number): Value =>
    x
      .mul(matrix[first])
      .pin()
      .add(
        y
          .mul(matrix[first + 1])
          .pin()
          .add(matrix[first + 2])
          .pin(),
      )
      .pin();
  if (matrix.length === 6) return { x: row(0), y: row(3) };
  const divided = (value: Value): Value => select(row(6).eq(0), -FAR, value.div(row(6))).pin();
  return { x: divided(row(0)), y: divided(row(3)) };
}

const warping = /* @__PURE__ */ slanted<WarpVariant>({
  name: 'warp',
  reads: 'many',
  cost: samplingCost,
  worksInF64: ({ precision }) => precision === 'f64',
  compute(context) {
    const { at, variant } = context;
    return sampleInput(context, project(matrixOf(context), at.x.to(variant.precision), at.y.to(variant.precision)));
  },
});

const remapping = /* @__PURE__ */ slanted<MapVariant>({
  name: 'remap',
  reads: ['many', 'same', 'same'],
  cost: samplingCost,
  worksInF64: ({ precision }) => precision === 'f64',
  compute(context) {
    const { at, inputs, variant } = context;
    const [x, y] = inputs.slice(1).map((map) => map.at(at.withChannels([0])).to(variant.precision));
    return sampleInput(context, { x, y });
  },
});

/** The batch of a result made from several batches, each of which must have that length or 1. */
function commonBatch(check: Checks, counts: Record<string, number>): number {
  const batch = Math.max(...Object.values(counts));
  if (Object.values(counts).every((count) => count === 1 || count === batch)) return batch;
  const found = Object.entries(counts).map(([name, count]) => `${count} of ${name}`);
  throw check.error('SHAPE_MISMATCH', `batches must be equal or 1, but got ${found.join(' and ')}`);
}

function matrixTable(matrices: readonly number[][], dtype: Precision): Image {
  const shape = { dtype, width: matrices[0].length, height: matrices.length, channels: 1, batch: 1 };
  const table = newArray(dtype, shape.width * shape.height);
  table.set(matrices.flat());
  return tableImage(shape, table);
}

function warp<T extends DType>(check: Checks, entries: 6 | 9, image: Image<T>, given: unknown, options?: WarpOptions) {
  check.image('image', image);
  const { width, height, inverse, ...rest } = check.options(options, [
    'width',
    'height',
    'inverse',
    'interpolation',
    'border',
  ]);
  const matrices = checkMatrices(check, given, entries, check.boolean('inverse', inverse ?? false));
  const { sampling, fill } = checkSampling(check, rest, image);
  const shape = {
    ...shapeOf(image),
    width: check.length('width', width ?? image.width),
    height: check.length('height', height ?? image.height),
    batch: commonBatch(check, { image: image.batch, matrices: matrices.length }),
  };
  check.withinLimit(shape);
  const variant = { ...sampling, entries, precision: coordinatePrecision(image, shape) };
  if (matrices.length === 1) {
    return pixelImage(warping, { shape, inputs: [image], variant, numbers: { fill, matrix: matrices[0] } });
  }
  return pixelImage(warping, {
    shape,
    inputs: [image, matrixTable(matrices, variant.precision)],
    variant,
    numbers: { fill },
  });
}

/**
 * Moves the pixel at (x, y) to (m₀x + m₁y + m₂, m₃x + m₄y + m₅). Whole coordinates are pixel centres.
 * A list of matrices gives a batch, from one image or from a batch of as many. A singular matrix is an error.
 */
export function warpAffine<T extends DType>(
  image: Image<T>,
  matrix: Matrix | readonly Matrix[],
  options?: WarpOptions,
): Image<T> {
  return warp(new Checks('warpAffine'), 6, image, matrix, options);
}

/** As `warpAffine`, with a homography of 9 numbers: both coordinates are divided by m₆x + m₇y + m₈. */
export function warpPerspective<T extends DType>(
  image: Image<T>,
  matrix: Matrix | readonly Matrix[],
  options?: WarpOptions,
): Image<T> {
  return warp(new Checks('warpPerspective'), 9, image, matrix, options);
}

/**
 * Samples the image at the point that two one-channel maps give for each pixel. The result has the maps' size.
 * Where a coordinate is NaN it holds the border's number or colour, or 0 under a named border.
 */
export function remap<T extends DType>(image: Image<T>, mapX: Image, mapY: Image, options?: SamplingOptions): Image<T> {
  const check = new Checks('remap');
  check.image('image', image);
  check.image('mapX', mapX, { channels: [1] });
  check.image('mapY', mapY, { channels: [1] });
  check.sameSize('mapY', mapY, 'mapX', mapX);
  const { sampling, fill } = checkSampling(check, check.options(options, ['interpolation', 'border']), image);
  const batch = commonBatch(check, { image: image.batch, maps: mapX.batch });
  const shape = { ...shapeOf(image), width: mapX.width, height: mapX.height, batch };
  const variant = { ...sampling, precision: coordinatePrecision(image, mapX, mapY) };
  return pixelImage(remapping, { shape, inputs: [image, mapX, mapY], variant, numbers: { fill } });
}
