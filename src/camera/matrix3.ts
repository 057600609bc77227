// 3×3 matrices on the host, as nine numbers row by row.

import { times } from '../image/integers.js';

export type Matrix3 = readonly number[];
export type Vector3 = readonly number[];

export const IDENTITY: Matrix3 = [1, 0, 0, 0, 1, 0, 0, 0, 1];

export function transposed(matrix: Matrix3): Matrix3 {
  return times(9, (at) => matrix[(at % 3) * 3 + Math.floor(at / 3)]);
}

export function applied(matrix: Matrix3, vector: Vector3): Vector3 {
  return [rowTimes(matrix, 0, vector), rowTimes(matrix, 3, vector), rowTimes(matrix, 6, vector)];
}

function rowTimes(matrix: Matrix3, start: number, vector: Vector3): number {
  return matrix[start] * vector[0] + matrix[start + 1] * vector[1] + matrix[start + 2] * vector[2];
}

export function matrixProduct(a: Matrix3, b: Matrix3): Matrix3 {
  return times(9, (at) => {
    const column = at % 3;
    const row = at - column;
    return a[row] * b[column] + a[row + 1] * b[column + 3] + a[row + 2] * b[column + 6];
  });
}

export function cross([ax, ay, az]: Vector3, [bx, by, bz]: Vector3): Vector3 {
  return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
}

export function isNear(a: readonly number[], b: readonly number[], tolerance: number): boolean {
  return a.every((value, at) => Math.abs(value - b[at]) <= tolerance);
}

/** Allows for entries typed with three decimals. */
export function isRotation(matrix: Matrix3): boolean {
  const [first, second, third] = [0, 3, 6].map((row) => matrix.slice(row, row + 3));
  return isNear(matrixProduct(matrix, transposed(matrix)), IDENTITY, 5e-3) && isNear(cross(first, second), third, 0.1);
}

/** The rotation about an axis of any length, by Rodrigues' formula. */
export function rotationAbout(axis: Vector3, angle: number): Matrix3 {
  const length = Math.hypot(...axis);
  if (length === 0) return IDENTITY;
  const [x, y, z] = axis.map((value) => value / length);
  const turn = [0, -z, y, z, 0, -x, -y, x, 0];
  const twice = matrixProduct(turn, turn);
  return IDENTITY.map((one, at) => one + Math.sin(angle) * turn[at] + (1 - Math.cos(angle)) * twice[at]);
}

/** The rotation about the same axis by half the angle. */
export function halfRotation(matrix: Matrix3): Matrix3 {
  const axis = [matrix[7] - matrix[5], matrix[2] - matrix[6], matrix[3] - matrix[1]];
  const angle = Math.atan2(Math.hypot(...axis), matrix[0] + matrix[4] + matrix[8] - 1);
  if (angle < Math.PI - 1e-6) return rotationAbout(axis, angle / 2);
  // Half a turn, as between an upright camera and one upside down, has its axis in each row of R + I.
  const rows = [0, 3, 6].map((row) => times(3, (column) => matrix[row + column] + IDENTITY[row + column]));
  const [longest] = rows.sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  return rotationAbout(longest, Math.PI / 2);
}
