import {
  type Given,
  isNarrowBatch,
  MAX_UNROLLED_CHANNELS,
  PER_STRIP,
  type PixelFunction,
  pixelImage,
  type Routine,
  type RoutinePlan,
  routineImage,
  type StoredImage,
  Strips,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType } from '../../image/dtype.js';
import { type Image, type Shape, shapeOf } from '../../image/image.js';
import { ceilDivide, clampNumber } from '../../image/integers.js';
import type { Value } from '../../kernel/index.js';
import { premultiplied, unpremultiplied } from './premultiply.js';
import { type AXIS_TAPS, BAND, gpuRunOf, resizeOnCpu, resizeOnGpu, type STAGE } from './resize-kernels.js';
import { type AxisResize, type ResizeInterpolation, tapCount, tapTables } from './resize-taps.js';
import { INTERPOLATIONS, precisionOf } from './weights.js';

/** Options of `resize`: a size, or a scale. An image can serve as the size. */
export interface ResizeOptions {
  /** Given only one of the two, the other keeps the image's proportions. */
  readonly width?: number;
  readonly height?: number;
  /** One factor, or `[x, y]`. The size is rounded, and is at least 1. */
  readonly scale?: number | readonly [number, number];
  /** By default `area` along an axis that shrinks, and `linear` along one that grows. */
  readonly interpolation?: ResizeInterpolation;
  /** Weights colours by alpha, the last of two or four channels, so that transparent pixels do not tint their neighbours. */
  readonly premultiply?: boolean;
}

type Axes = Readonly<Record<'x' | 'y', AxisResize>>;

/** A greater reduction by area goes in stages, which keeps sums short and every thread busy. */
const MAX_REDUCTION = 16;

/** Output rows for one thread, when there are plenty. */
const MAX_GPU_BAND = { enlarging: 16, shrinking: 4 };

const MAX_UNROLLED_TAPS = { gpu: 2, cpu: 4 };

function planStage(plan: RoutinePlan, source: StoredImage, target: StoredImage, axes: Axes, copies: number): void {
  const { schedule, threads } = plan.traits;
  const precision = precisionOf(plan.shape.dtype);
  const tapsAlong = (axis: AxisResize, channels: number, length: number, repeats = 1): Given<typeof AXIS_TAPS> => {
    const { firsts, weights } = tapTables(axis, channels, length, precision, repeats);
    const count = tapCount(axis);
    const unrolled = count <= MAX_UNROLLED_TAPS[schedule] ? count : undefined;
    return { firsts: plan.constant(firsts), weights: plan.constant(weights), count, unrolled };
  };
  const [x, y] = [tapsAlong(axes.x, source.channels, target.pitch, copies), tapsAlong(axes.y, 1, target.height)];
  const rows = target.height * target.batch;
  const stage: Given<typeof STAGE> = { source, target, x, y, byHeight: target.height, rows };
  if (schedule === 'gpu') {
    const runsPerRow = target.pitch / gpuRunOf(target.dtype);
    const most = target.height > source.height ? MAX_GPU_BAND.enlarging : MAX_GPU_BAND.shrinking;
    const bandRows = clampNumber(Math.floor((rows * runsPerRow) / threads), 1, most);
    plan.forEach(resizeOnGpu, undefined, ceilDivide(rows, bandRows) * runsPerRow, { stage, runsPerRow, bandRows });
  } else {
    const bands = ceilDivide(rows, BAND);
    const scratch = plan.temporary(Math.min(bands, threads) * BAND * source.pitch * bytesOf(precision));
    const channels = source.channels <= MAX_UNROLLED_CHANNELS ? source.channels : undefined;
    plan.launch(resizeOnCpu, channels, bands, { stage, scratch, hasSlotPerBand: bands < threads });
  }
}

/** Where the next stage ends. Averaging to a multiple of the size, and then averaging that, is exact. */
function nextLength({ from, to, interpolation }: AxisResize): number {
  return interpolation === 'area' ? to * ceilDivide(from, to * MAX_REDUCTION) : to;
}

/** Each row of the images holds `copies` rows of as many pictures. */
function planStages(plan: RoutinePlan, first: StoredImage, last: StoredImage, axes: Axes, copies = 1): void {
  for (let source = first; source !== last; ) {
    const [x, y] = [
      { ...axes.x, from: source.width / copies },
      { ...axes.y, from: source.height },
    ];
    const isLast = nextLength(x) === x.to && nextLength(y) === y.to;
    // An axis that grows waits for the last stage.
    const [width, height] = [x, y].map((axis) => (isLast || axis.to < axis.from ? nextLength(axis) : axis.from));
    const between = { ...shapeOf(last), width: width * copies, height, dtype: precisionOf(last.dtype) };
    const target = isLast ? last : plan.temporaryImage(between);
    planStage(plan, source, target, { x: { ...x, to: width }, y: { ...y, to: height } }, copies);
    source = target;
  }
}

/** A result that is wider than this outweighs its narrow source. */
const MAX_STRIP_WIDTH = 64;

const resizing: Routine<Axes> = {
  name: 'resize',
  plan(plan, axes) {
    const shapes = [plan.inputShapes[0], plan.shape];
    const [before, after] = shapes.map((shape) => new Strips(plan, shape));
    const [laid, resized] = [before.imageFor(shapes[0]), after.imageFor(shapes[1])];
    if (isNarrowBatch(shapes[0]) && plan.shape.width <= MAX_STRIP_WIDTH && before.fit(laid, resized)) {
      before.lay(plan.inputAsStored(0), laid, 'replicate', 0);
      planStages(plan, laid, resized, axes, PER_STRIP);
      after.take(resized, plan.outputAsStored());
    } else planStages(plan, plan.input(0), plan.output(), axes);
  },
};

function halves({ from, to, interpolation }: AxisResize): boolean {
  return from === 2 * to && (interpolation === 'area' || interpolation === 'linear');
}

/** The step of an image pyramid, for bytes. It gives what `resizing` would, from wide loads and in 16-bit lanes. */
const halving: PixelFunction = {
  name: 'resize',
  reads: 'many',
  // So that a GPU thread takes few pixels, and a warp's loads stay close together.
  cost: 32,
  compute({ at, inputs: [image] }) {
    const corner = (dx: number, dy: number): Value =>
      image.at(at.move({ x: at.x.mul(2).add(dx), y: at.y.mul(2).add(dy) })).to('u16');
    const sum = corner(0, 0).addInRange(corner(1, 0)).addInRange(corner(0, 1)).addInRange(corner(1, 1));
    const towardEven = sum.shr(2).and(1).addInRange(1);
    return sum.addInRange(towardEven).shr(2).fitTo('u8');
  },
};

function checkSize(check: Checks, image: Shape, { width, height, scale }: ResizeOptions): [number, number] {
  const scaled = (length: number, factor: number): number => Math.max(1, Math.round(length * factor));
  if ((scale === undefined) === (width === undefined && height === undefined)) {
    throw check.error('INVALID_ARGUMENT', 'give either a size (width, height or both) or a scale');
  }
  if (scale !== undefined) {
    const factors = Array.isArray(scale) && scale.length === 2 ? scale : [scale, scale];
    return [
      scaled(image.width, check.positive('scale', factors[0])),
      scaled(image.height, check.positive('scale', factors[1])),
    ];
  }
  if (width !== undefined) check.length('width', width);
  if (height !== undefined) check.length('height', height);
  const factor = width === undefined ? (height as number) / image.height : width / image.width;
  return [width ?? scaled(image.width, factor), height ?? scaled(image.height, factor)];
}

/** Scales an image so that its outer edges meet the result's. Pixels beyond an edge repeat it. */
export function resize<T extends DType>(image: Image<T>, options: ResizeOptions): Image<T> {
  const check = new Checks('resize');
  check.image('image', image);
  const {
    interpolation,
    premultiply = false,
    ...size
  } = check.options(options, ['width', 'height', 'scale', 'interpolation', 'premultiply']);
  if (check.boolean('premultiply', premultiply)) check.image('image', image, { channels: [1, 2, 3, 4] });
  if (interpolation !== undefined) check.choice('interpolation', interpolation, [...INTERPOLATIONS, 'area']);
  const [width, height] = checkSize(check, image, size);
  if (width === image.width && height === image.height) return image;
  const axis = (from: number, to: number): AxisResize => ({
    from,
    to,
    interpolation: interpolation ?? (to < from ? 'area' : 'linear'),
  });
  const settings = { x: axis(image.width, width), y: axis(image.height, height) };
  const shape = { ...shapeOf(image), width, height };
  if (premultiply && image.channels % 2 === 0 && interpolation !== 'nearest') {
    const unrounded = { ...shape, dtype: precisionOf(image.dtype) };
    const blended = routineImage(resizing, { shape: unrounded, inputs: [premultiplied(image)], settings });
    return unpremultiplied(blended, image.dtype);
  }
  if (image.dtype === 'u8' && halves(settings.x) && halves(settings.y))
    return pixelImage(halving, { shape, inputs: [image] });
  return routineImage(resizing, { shape, inputs: [image], settings });
}
