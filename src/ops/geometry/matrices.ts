// A warp's matrices on the host: checked, and turned into maps from output to input.

import { cross, type Matrix3, transposed } from '../../camera/matrix3.js';
import type { Checks } from '../../image/checks.js';

/** A matrix's numbers, row by row: in one list, or in a list for each row. */
export type Matrix =
  readonly number[] | Float32Array | Float64Array | readonly (readonly number[] | Float32Array | Float64Array)[];

/** A determinant this small beside the products it is made of is their rounding error. */
const SINGULAR = 1e-14;

/** An entry this near a whole number is one, so that a quarter turn built from sine and cosine is exact. */
const NEARLY_WHOLE = 1e-12;

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** A homography means the same at any scale. This one suits f32, and leaves an affine matrix as it is. */
function normalised(matrix: Matrix3): Matrix3 {
  const largest = Math.max(...matrix.slice(6).map(Math.abs));
  return matrix.map((entry) => entry / largest);
}

function snapped(matrix: Matrix3): Matrix3 {
  const snap = (entry: number): number =>
    Math.abs(entry - Math.round(entry)) < NEARLY_WHOLE ? Math.round(entry) : entry;
  return matrix.map((entry, at) => (at < 6 ? snap(entry) : entry));
}

function inverseOf(matrix: Matrix3): Matrix3 | undefined {
  const [a, b, c] = [0, 3, 6].map((row) => matrix.slice(row, row + 3));
  const cofactors = [...cross(b, c), ...cross(c, a), ...cross(a, b)];
  let [determinant, magnitude] = [0, 0];
  for (const [at, entry] of a.entries()) {
    const [next, last] = [(at + 1) % 3, (at + 2) % 3];
    determinant += entry * cofactors[at];
    magnitude += Math.abs(entry) * (Math.abs(b[next] * c[last]) + Math.abs(b[last] * c[next]));
  }
  if (!(Math.abs(determinant) > SINGULAR * magnitude)) return undefined;
  return normalised(transposed(cofactors).map((entry) => entry / determinant));
}

/** Two or three rows of three numbers. No whole matrix has three numbers, so this is never a list of matrices. */
function isNested(value: unknown): value is ArrayLike<unknown>[] {
  const isRow = (row: unknown): boolean => isList(row) && row.length === 3 && !isList(row[0]);
  return Array.isArray(value) && isRow(value[0]) && value.every(isRow);
}

/** An affine matrix may come with its third row. */
function checkEntries(check: Checks, name: string, given: unknown, length: 6 | 9): number[] {
  const rows = isNested(given) ? given : [isList(given) ? given : []];
  const entries = rows.flatMap((row) => Array.from(row)) as number[];
  if ((entries.length !== length && entries.length !== 9) || !entries.every(Number.isFinite)) {
    throw check.invalid(name, `${length} finite numbers, row by row`, given);
  }
  if (entries.length > length && (entries[6] !== 0 || entries[7] !== 0)) {
    throw check.invalid(name, 'affine, with a third row of 0, 0, 1 (warpPerspective takes any)', entries);
  }
  return entries;
}

/** Gives `length` numbers for each matrix. */
export function checkMatrices(check: Checks, matrices: unknown, length: 6 | 9, isInverse: boolean): number[][] {
  const isBatch = Array.isArray(matrices) && isList(matrices[0]) && !isNested(matrices);
  return Array.from(isBatch ? matrices : [matrices], (given: unknown, index) => {
    const name = isBatch ? `matrices[${index}]` : 'matrix';
    const entries = checkEntries(check, name, given, length);
    const matrix = normalised([...entries, 0, 0, 1].slice(0, 9));
    const inverse = inverseOf(matrix);
    if (!inverse) throw check.invalid(name, 'invertible, not singular', entries);
    return snapped(isInverse ? matrix : inverse).slice(0, length);
  });
}
