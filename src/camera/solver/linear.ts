// Dense systems of equations. Every one in the project is solved here, by ml-matrix.

import { matrices } from '#matrices';

/** A column that keeps less of the longest one's length than this depends on those before it. */
const DEPENDENT = 1e-9;

/**
 * The unknowns that best satisfy some equations, each its coefficients and then its right side. There are none if the
 * equations, which must be at least as many, do not settle them.
 */
export function leastSquares(equations: readonly (readonly number[])[]): number[] | undefined {
  const { Matrix, QrDecomposition } = matrices();
  const factors = new QrDecomposition(equations.map((equation) => equation.slice(0, -1)));
  const lengths = factors.upperTriangularMatrix.diagonal().map(Math.abs);
  if (!(Math.min(...lengths) > DEPENDENT * Math.max(...lengths))) return undefined;
  return factors.solve(Matrix.columnVector(equations.map((equation) => equation[equation.length - 1]))).to1DArray();
}

/** The X for which A·X is B, each as rows. There is none unless A, of which the upper triangle is read, is positive definite. */
export function solveSymmetric(a: readonly number[][], b: number[][]): number[][] | undefined {
  const { CholeskyDecomposition, Matrix } = matrices();
  const mirrored = a.map((line, row) => line.map((value, column) => (column < row ? a[column][row] : value)));
  if (!mirrored.every((line) => line.every(Number.isFinite))) return undefined;
  const factor = new CholeskyDecomposition(mirrored);
  return factor.isPositiveDefinite() ? factor.solve(new Matrix(b)).to2DArray() : undefined;
}
