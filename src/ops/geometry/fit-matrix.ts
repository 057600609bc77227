// Matrices for the warps, from pairs of points or from an angle.

import { applied, type Matrix3, matrixProduct } from '../../camera/matrix3.js';
import { leastSquares } from '../../camera/solver/linear.js';
import { Checks } from '../../image/checks.js';
import { checkPoint, checkPoints, type Point } from '../../image/point.js';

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
  solve(from: readonly Point[], to: readonly Point[]): Matrix3 | undefined;
}

const MAX_REFINEMENTS = 20;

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

const PERSPECTIVE: Model = {
  fewest: 4,
  needs: 'four points of which no three are on one line',
  solve(from, to) {
    const entries = leastSquares(from.flatMap((point, at) => equationsOf(point, to[at], 1, to[at])));
    return entries && (from.length > 4 && from !== to ? refined([...entries, 1], from, to) : [...entries, 1]);
  },
};

function fit(check: Checks, model: Model, from: readonly Point[], to: readonly Point[]): Matrix3 {
  const [source, target] = Object.entries({ from, to }).map(([name, points]) => {
    const frame = frameOf(checkPoints(check, name, points, model.fewest));
    // Points that settle the map to themselves are in general position.
    if (model.solve(frame.points, frame.points)) return frame;
    throw check.error('INVALID_ARGUMENT', `${name} must have ${model.needs}, but its points repeat or line up`);
  });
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
  const matrix = fit(new Checks('perspectiveMatrix'), PERSPECTIVE, from, to);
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
