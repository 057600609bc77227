// Which way surfaces face. A plane in space is a plane in x, y and parallax too, so the fit is a linear one.

import type { RectifiedRig } from '../../../camera/calibration.js';
import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import { Checks } from '../../../image/checks.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { times } from '../../../image/integers.js';
import { addAll, constant, min, select, type Value } from '../../../kernel/index.js';
import { checkCameraFor, isPositiveAndFinite } from '../depth.js';
import { checkMaxStep, type EdgeOptions, MAX_RELATIVE_STEP } from './edges.js';

/** Options of `toNormals`. */
export interface NormalsOptions extends EdgeOptions {
  /** The side of the window that a plane is fitted to; 7 by default. A larger one is smoother. */
  readonly size?: 3 | 5 | 7 | 9;
}

/** 0 where it is unknown, which then joins nothing. */
const parallaxFunction: PixelFunction = {
  name: 'toNormals',
  compute({ at, inputs: [disparity], number }) {
    const parallax = disparity.at(at).to('f32').add(number('offset', 'f32'));
    return select(isPositiveAndFinite(parallax), parallax, 0);
  },
};

interface Neighbour {
  readonly x: number;
  readonly y: number;
  readonly parallax: Value;
  /** 1 if it lies on the centre's surface, and otherwise 0. */
  readonly weight: Value;
}

/** The centre, then the window. A pixel belongs if it joins the next one toward the centre, and that one belongs. */
function windowOf(parallaxAt: (x: number, y: number) => Value, reach: number, maxStep: Value): Neighbour[] {
  const window: Neighbour[] = [];
  const grow = (x: number, y: number, inner?: Neighbour): void => {
    const parallax = parallaxAt(x, y);
    const joins = (other: Value): Value =>
      parallax.absDiff(other).le(min(maxStep, min(parallax, other).mul(MAX_RELATIVE_STEP)));
    const weight = inner
      ? select(joins(inner.parallax), inner.weight, 0)
      : select(parallax.gt(0), constant(1, 'f32'), 0);
    const pixel = { x, y, parallax, weight };
    window.push(pixel);
    // Each of the eight ways outward from an axis or the centre, and only the diagonal from elsewhere.
    const onward = (offset: number): number[] => (offset === 0 ? [-1, 0, 1] : [offset + Math.sign(offset)]);
    for (const nextY of onward(y)) {
      for (const nextX of onward(x)) {
        const distance = Math.max(Math.abs(nextX), Math.abs(nextY));
        if (distance > 0 && distance <= reach) grow(nextX, nextY, pixel);
      }
    }
  };
  grow(0, 0);
  return window;
}

type RowSums = Readonly<Record<'count' | 'x' | 'xx' | 'rise' | 'riseX', Value>> & { readonly y: number };

/** Pixels at x and −x share their products, and a row shares those with y. */
function sumsOfRow(window: readonly Neighbour[], y: number): RowSums {
  const row = window.filter((pixel) => pixel.y === y).sort((a, b) => a.x - b.x);
  const middle = row.length >> 1;
  const weights = row.map(({ weight }) => weight);
  const rises = row.map(({ parallax, weight }) => parallax.sub(window[0].parallax).mul(weight));
  const outward = (term: (x: number) => Value): Value => addAll(times(middle, (at) => term(at + 1)));
  const both = (values: Value[], x: number): Value => values[middle + x].add(values[middle - x]);
  const plain = (values: Value[]): Value => outward((x) => both(values, x)).add(values[middle]);
  const timesX = (values: Value[]): Value => outward((x) => values[middle + x].sub(values[middle - x]).mul(x));
  const xx = outward((x) => both(weights, x).mul(x * x));
  return { y, count: plain(weights), x: timesX(weights), xx, rise: plain(rises), riseX: timesX(rises) };
}

/** Least squares: the parallax's slopes along x and y, and whether the pixels span a plane at all. */
function fitSlopes(window: readonly Neighbour[]): { alongX: Value; alongY: Value; isFitted: Value } {
  const rows = [...new Set(window.map(({ y }) => y))].map((y) => sumsOfRow(window, y));
  const total = (term: (row: RowSums) => Value): Value => addAll(rows.map(term));
  const [count, x, xx, rise, riseX] = (['count', 'x', 'xx', 'rise', 'riseX'] as const).map((name) =>
    total((row) => row[name]),
  );
  const [y, xy, riseY] = (['count', 'x', 'rise'] as const).map((name) => total((row) => row[name].mul(row.y)));
  const yy = total((row) => row.count.mul(row.y ** 2));
  const centred = (product: Value, a: Value, b: Value): Value => product.mul(count).sub(a.mul(b));
  const [spreadX, spreadY, skew] = [centred(xx, x, x), centred(yy, y, y), centred(xy, x, y)];
  const [towardX, towardY] = [centred(riseX, rise, x), centred(riseY, rise, y)];
  const determinant = spreadX.mul(spreadY).sub(skew.mul(skew));
  return {
    alongX: towardX.mul(spreadY).sub(towardY.mul(skew)).div(determinant),
    alongY: towardY.mul(spreadX).sub(towardX.mul(skew)).div(determinant),
    isFitted: determinant.gt(0),
  };
}

/** The variant is how far the window reaches. */
const normalFunction: PixelFunction<number> = {
  name: 'toNormals',
  reads: (reach) => ({
    area: { x: -reach, y: -reach, width: 2 * reach + 1, height: 2 * reach + 1 },
    rule: 'fill',
    fill: 'outside',
  }),
  compute({ at, inputs: [parallax], variant: reach, number }) {
    const window = windowOf((x, y) => parallax.near(at.withChannels([0]), x, y), reach, number('maxStep', 'f32'));
    const { alongX, alongY, isFitted } = fitSlopes(window);
    const [focal, cx, cy] = ['focal', 'cx', 'cy'].map((name) => number(name, 'f32'));
    const onAxis = window[0].parallax.sub(alongX.mul(at.x.to('f32').sub(cx))).sub(alongY.mul(at.y.to('f32').sub(cy)));
    const away = [alongX.mul(focal), alongY.mul(focal), onAxis];
    const squares = addAll(away.map((part) => part.mul(part)));
    const scale = constant(-1, 'f32').div(squares.sqrt());
    return at.pick(away.map((part) => select(isFitted, part.mul(scale), number('unknown', 'f32'))));
  },
};

/**
 * Each pixel's unit normal as x, y and z, in the frame of `toPointCloud`. It faces the camera, so a wall straight ahead
 * has (0, 0, −1). Neighbours across a depth edge are left out. It is NaN where the depth is unknown or too few are left.
 */
export function toNormals(disparity: Image, camera: RectifiedRig, options?: NormalsOptions): Image<'f32'> {
  const check = new Checks('toNormals');
  check.image('disparity', disparity, { channels: [1] });
  const { focal, cx, cy, disparityOffset: offset } = checkCameraFor(check, disparity, camera);
  const { size = 7, maxStep } = check.options(options, ['size', 'maxStep']);
  const shape = { ...shapeOf(disparity), dtype: 'f32', channels: 3 } as const;
  check.withinLimit(shape);
  const parallax = pixelImage(parallaxFunction, {
    shape: { ...shape, channels: 1 },
    inputs: [disparity],
    numbers: { offset },
  });
  return pixelImage(normalFunction, {
    shape,
    inputs: [parallax],
    variant: check.choice('size', size, [3, 5, 7, 9]) >> 1,
    numbers: { focal, cx, cy, maxStep: checkMaxStep(check, maxStep), outside: 0, unknown: Number.NaN },
  });
}
