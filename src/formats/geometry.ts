// Point clouds and meshes, as the formats take them.

import type { Checks } from '../image/checks.js';
import { dtypeOfArray } from '../image/dtype.js';

/** Points, with triangles if they are a mesh: what `toPointCloud` or `toMesh` gives. */
export interface Geometry {
  readonly positions: Float32Array;
  readonly colors?: Uint8Array;
  readonly indices?: Uint32Array;
}

/** `maker` names the function that gives such an object. */
export function checkPoints(check: Checks, name: string, points: Geometry, maker: string): Geometry {
  if (typeof points !== 'object' || points === null || !('positions' in points)) {
    throw check.invalid(name, `an object with positions, as ${maker} gives`, points);
  }
  const { positions, colors } = points;
  if (dtypeOfArray(positions) !== 'f32' || positions.length % 3 !== 0) {
    throw check.invalid(`${name}.positions`, 'a Float32Array with 3 numbers for each point', positions);
  }
  if (colors !== undefined && (dtypeOfArray(colors) !== 'u8' || colors.length !== positions.length)) {
    throw check.invalid(`${name}.colors`, `a Uint8Array of ${positions.length}`, colors);
  }
  return { positions, colors };
}

export function checkMesh(check: Checks, name: string, mesh: Geometry): Geometry {
  const points = checkPoints(check, name, mesh, 'toMesh');
  const { positions, indices } = mesh;
  if (!indices || dtypeOfArray(indices) !== 'u32' || indices.length % 3 !== 0) {
    throw check.invalid(`${name}.indices`, 'a Uint32Array with 3 numbers for each triangle', indices);
  }
  const stray = indices.find((index) => 3 * index >= positions.length);
  if (stray !== undefined) throw check.invalid(`${name}.indices`, `below ${positions.length / 3}`, stray);
  const unknown = positions.find((part) => !Number.isFinite(part));
  if (unknown !== undefined) throw check.invalid(`${name}.positions`, 'finite', unknown);
  return { ...points, indices };
}
