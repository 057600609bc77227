// Matrices for the warps, from pairs of points or from an angle.

import { applied, type Matrix3, matrixProduct } from '../../camera/matrix3.js';
import { leastSquares } from '../../camera/solver/linear.js';
import { Checks } from '../../image/checks.js';
import { checkPoint, checkPoints, type Point } from '../../image/point.js';
import { turnOf } from '../shapes/polygons.js';

/** Options of `rotationMatrix`. */
export interface RotationOptions {
  /** The point that stays where it is. */
  readonly center: Point;
  /** Anticlockwise on the screen. */
  readonly degrees: number;
  /** 1 by default. */
  readonly scale?: number;
}

/** Points moved and scaled to lie about 1 from the origin, where the equations are well conditioned. */
interface Frame {
  readonly points: readonly Point[];
  readonly into: Matrix3;
  readonly back: Matrix3;
}

interface Model {
  readonly fewest: number;
  /** What points need to settle a matrix. */
  readonly needs: string;
  /** By default, whether they settle the map to themselves. */
  isSettledBy?(points: readonly Point[]): boolean;
  solve(from: readonly Point[], to: readonly Point[]): Matrix3 | undefined;
}

const MAX_REFINEMENTS = 20;

/** Twice the area of a triangle in a frame, below which its corners are on one line. */
const FLAT = 1e-9;

function frameOf(points: readonly Point[]): Frame {
  const meanOf = (measure: (point: Point) => number): number =>
    points.reduce((sum, point) => sum + measure(point), 0) / points.length;
  const [x, y] = [meanOf((point) => point.x), meanOf((point) => point.y)];
  const spread = meanOf((point) => Math.hypot(point.x - x, point.y - y));
  return {
    points: points.map((point) => ({ x: (point.x - x) / spread, y: (point.y - y) / spread })),
    into: [1 / spread, 0, -x / spread, 0, 1 / spread, -y / spread, 0, 0, 1],
    back: [spread, 0, x, 0, spread, y, 0, 0, 1],
  };
}

const AFFINE: Model = {
  fewest: 3,
  needs: 'three points that are not on one line',
  solve(from, to) {
    const [first, second] = (['x', 'y'] as const).map((axis) =>
      leastSquares(from.map(({ x, y }, at) => [x, y, 1, to[at][axis]])),
    );
    return first && second && [...first, ...second, 0, 0, 1];
  },
};

/** In the first eight entries of a homography that takes a point near `guess`, with `weight` for its divisor's inverse. */
function equationsOf({ x, y }: Point, guess: Point, weight: number, right: Point): number[][] {
  const [wx, wy] = [weight * x, weight * y];
  return [
    [wx, wy, weight, 0, 0, 0, -guess.x * wx, -guess.x * wy, right.x],
    [0, 0, 0, wx, wy, weight, -guess.y * wx, -guess.y * wy, right.y],
  ];
}

/** Gauss and Newton's steps, from the linear answer to the one with the least squared distances. */
function refined(start: Matrix3, from: readonly Point[], to: readonly Point[]): Matrix3 {
  let [best, matrix, leastError] = [start, start, Infinity];
  for (let round = 0; round < MAX_REFINEMENTS; round++) {
    const equations = from.flatMap((point, at) => {
      const [u, v, w] = applied(matrix, [point.x, point.y, 1]);
      return equationsOf(point, { x: u / w, y: v / w }, 1 / w, { x: to[at].x - u / w, y: to[at].y - v / w });
    });
    const error = equations.reduce((sum, equation) => sum + equation[8] ** 2, 0);
    if (!(error < leastError)) break;
    [best, leastError] = [matrix, error];
    const step = leastSquares(equations) ?? [];
    matrix = best.map((entry, at) => entry + (step[at] ?? 0));
  }
  return best;
}

function hasNoThreeInLine([a, b, c, d]: readonly Point[]): boolean {
  return [turnOf(a, b, c), turnOf(a, b, d), turnOf(a, c, d), turnOf(b, c, d)].every((turn) => Math.abs(turn) > FLAT);
}

/** Takes the three axes to the first three points, and their sum to the fourth. */
function basisOf([a, b, c, d]: readonly Point[]): Matrix3 {
  const [u, v, w] = [turnOf(d, b, c), turnOf(a, d, c), turnOf(a, b, d)];
  return [u * a.x, v * b.x, w * c.x, u * a.y, v * b.y, w * c.y, u, v, w];
}

/** The inverse, but for a factor. */
function adjugateOf([a, b, c, d, e, f, g, h, i]: Matrix3): Matrix3 {
  return [
    e * i - f * h,
    c * h - b * i,
    b * f - c * e,
    f * g - d * i,
    a * i - c * g,
    c * d - a * f,
    d * h - e * g,
    b * g - a * h,
    a * e - b * d,
  ];
}

/** Four pairs are met exactly, with no equations to solve. */
const QUADRILATERAL: Model = {
  fewest: 4,
  needs: 'four points of which no three are on one line',
  isSettledBy: hasNoThreeInLine,
  solve(from, to) {
    const matrix = matrixProduct(basisOf(to), adjugateOf(basisOf(from)));
    // Otherwise the middle of the points goes to the horizon.
    return Math.abs(matrix[8]) > FLAT * (Math.abs(matrix[6]) + Math.abs(matrix[7])) ? matrix : undefined;
  },
};

const PERSPECTIVE: Model = {
  fewest: QUADRILATERAL.fewest,
  needs: QUADRILATERAL.needs,
  solve(from, to) {
    const entries = leastSquares(from.flatMap((point, at) => equationsOf(point, to[at], 1, to[at])));
    return entries && (from !== to ? refined([...entries, 1], from, to) : [...entries, 1]);
  },
};

function checkFrame(check: Checks, model: Model, name: string, given: readonly Point[]): Frame {
  const frame = frameOf(checkPoints(check, name, given, model.fewest));
  const { points } = frame;
  if (model.isSettledBy?.(points) ?? model.solve(points, points)) return frame;
  throw check.error('INVALID_ARGUMENT', `${name} must have ${model.needs}, but its points repeat or line up`);
}

function fit(check: Checks, model: Model, from: readonly Point[], to: readonly Point[]): Matrix3 {
  const [source, target] = [checkFrame(check, model, 'from', from), checkFrame(check, model, 'to', to)];
  if (from.length !== to.length) throw check.invalid('to', `as many points as from, ${from.length}`, to);
  const matrix = model.solve(source.points, target.points);
  if (!matrix) throw check.error('INVALID_ARGUMENT', 'no matrix takes from to to; are their points in the same order?');
  return matrixProduct(target.back, matrixProduct(matrix, source.into));
}

/**
 * The six numbers for `warpAffine` that move three points onto three others. With more pairs, it has the least sum of
 * squared distances. Points that all lie on one line are an error.
 */
export function affineMatrix(from: readonly Point[], to: readonly Point[]): number[] {
  return fit(new Checks('affineMatrix'), AFFINE, from, to).slice(0, 6);
}

/**
 * The nine numbers for `warpPerspective` that move four points onto four others. With more pairs, it has the least sum of
 * squared distances. Points that repeat or line up, so that they do not settle it, are an error.
 */
export function perspectiveMatrix(from: readonly Point[], to: readonly Point[]): number[] {
  const model = from?.length === 4 && to?.length === 4 ? QUADRILATERAL : PERSPECTIVE;
  const matrix = fit(new Checks('perspectiveMatrix'), model, from, to);
  // The last entry is 1 by custom, but is 0 where the origin lies on the horizon.
  return matrix.map((entry) => entry / (matrix[8] || 1));
}

/** The six numbers for `warpAffine` that turn and scale an image about a point. */
export function rotationMatrix(options: RotationOptions): number[] {
  const check = new Checks('rotationMatrix');
  const given = check.options(options, ['center', 'degrees', 'scale']);
  const { x, y } = checkPoint(check, 'center', given.center);
  const radians = ((check.number('degrees', given.degrees) % 360) * Math.PI) / 180;
  const scale = check.positive('scale', given.scale ?? 1);
  const [cosine, sine] = [scale * Math.cos(radians), scale * Math.sin(radians)];
  return [cosine, sine, (1 - cosine) * x - sine * y, -sine, cosine, sine * x + (1 - cosine) * y];
}
