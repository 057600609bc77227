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
